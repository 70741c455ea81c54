"""Filling a run with a model's replies: one by one, in batches, in shards or from a file."""
