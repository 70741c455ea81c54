"""Reading what a field of a reply asserts, as against what it only mentions."""
