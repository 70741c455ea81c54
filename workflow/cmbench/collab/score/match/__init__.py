"""Matching an answer to a world's values, names and documents."""
