"""Run folders: freezing an instrument, collecting replies into it, and proving it untouched."""
