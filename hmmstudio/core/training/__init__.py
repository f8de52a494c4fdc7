"""Counting, Baum-Welch and the other ways to get a model from a corpus."""
