"""cmbench: benchmarks for a memory that several teams or agents write into."""

__version__ = "0.2.0"
