"""Replies that another system gave, read from a file by runs/calls/answer_files.py. No model is called."""

from cmbench.config.providers import Provider

PROVIDER = Provider(origin="from a file", free=True)
