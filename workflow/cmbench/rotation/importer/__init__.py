"""Imports published runs of the original Silent Rotation, and re-scores them from their own fields."""
