"""The one lattice that serves every model, and the recurrences over it."""
