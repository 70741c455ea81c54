"""Figures that users add to each run's report. Each file here is one, named as its output.

Its docstring is the caption, and it has `draw(tables)`. docs/guides/extending.md has an example.
"""

from cmbench.bundle import import_all

DRAWINGS = import_all(__name__)
