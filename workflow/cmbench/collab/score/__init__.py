"""Scores stored replies on the paper's measures, M1 to M13, by fixed rules and with no model as judge."""
