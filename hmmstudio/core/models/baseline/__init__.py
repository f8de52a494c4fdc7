"""The most-frequent-tag baseline."""
