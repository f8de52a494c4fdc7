"""Reading and writing corpus files: a module per format, and what they share."""
