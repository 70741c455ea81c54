"""Buying model calls: prices, the spend cap, retries and truncated requests."""
