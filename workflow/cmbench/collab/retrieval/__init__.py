"""Searching a memory, and judging what came back."""
