"""M1 to M13: deterministic scoring of stored replies, with no model as judge."""
