"""Asking a memory, and storing what it returned."""
