"""The window around the panels: its menus, files, lessons and status bar."""
