"""A run's figures, from its tables."""

from functools import partial

from cmbench.collab.layout import FIGURES, TABLES
from cmbench.collab.pages.run_figures import draw
from cmbench.pipeline.stages import Declared, Files
from cmbench.report.figures import in_both_formats


def run(tables: Declared) -> Files:
    rows, files = tables.tables(TABLES), dict[str, bytes]()
    for name in FIGURES:
        files |= in_both_formats(f"figures/{name}", partial(draw, name, rows))
    return files
