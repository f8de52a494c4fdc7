"""Tables, documents and reports, as files for other programs."""
