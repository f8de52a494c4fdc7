"""Feature templates, and the index that turns a text into feature ids."""
