"""Models turn sentences into a lattice, and can explain any score in it."""
