"""The HMM that emits its symbols on arcs."""
