"""The Collaborative Memory Benchmark."""
