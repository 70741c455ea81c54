"""A run's figures, from its tables."""

from functools import partial
from pathlib import Path

from cmbench.collab.layout import FIGURES
from cmbench.collab.present.figures import draw
from cmbench.collab.present.results import read_tables
from cmbench.report.figures import in_both_formats
from cmbench.stages import Files


def run(results: str) -> Files:
    tables, files = read_tables(Path(results)), dict[str, bytes]()
    for name in FIGURES:
        files |= in_both_formats(f"figures/{name}", partial(draw, name, tables))
    return files
