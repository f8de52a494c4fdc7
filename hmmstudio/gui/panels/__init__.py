"""The five panels. They talk only to the workspace."""
