"""What a lattice shows, and why: cells, other paths, scenes and practice."""
