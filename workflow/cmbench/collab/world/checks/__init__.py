"""Checks of a world's own rows: their consistency, and the shortcut audit."""
