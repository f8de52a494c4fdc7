"""Figures paint core data, on screen and into every export."""
