"""Arrays in, signals out. Widgets know nothing of the workspace."""
