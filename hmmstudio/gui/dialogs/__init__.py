"""Dialogs that more than one part of the window opens."""
