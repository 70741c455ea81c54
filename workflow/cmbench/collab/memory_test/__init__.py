"""The test of a memory: a seeded history, a driver that plays it to the memory, and a judge of what came back."""
