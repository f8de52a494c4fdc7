"""Corpora as flat arrays, and the ways in and out of them."""
