"""The prices and retries of model calls. What needs a run's folder is in runs/calls/."""
