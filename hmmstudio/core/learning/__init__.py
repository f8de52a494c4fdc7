"""Baum-Welch: where a run starts, how it goes on and when it stops."""
