"""Published runs of the original Silent Rotation, re-scored from their own fields."""
