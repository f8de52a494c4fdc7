"""Model files, built-in examples and table export."""
