"""Finds the problems in a team's own records, and chooses a shape of memory for them. No model is asked."""
