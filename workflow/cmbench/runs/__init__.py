"""Run folders: beginning, appending to, sealing and verifying them."""
