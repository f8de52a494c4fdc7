"""Homework: sheets to hand out, and their keys. `homework.py` is the way in."""
