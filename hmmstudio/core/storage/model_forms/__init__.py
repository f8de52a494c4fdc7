"""The readable forms that a small model comes in. docs/formats.md describes them."""
