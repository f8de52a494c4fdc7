"""MaxEnt, the MEMM and the CRF."""
