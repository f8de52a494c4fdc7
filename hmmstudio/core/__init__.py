"""Everything that computes: no Qt, no terminal."""
