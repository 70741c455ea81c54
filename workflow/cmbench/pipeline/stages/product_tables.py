"""A product's tables, from the searches that its run stored."""

from pathlib import Path

from cmbench.pipeline.kinds.product_tables import table_files
from cmbench.pipeline.stages import Files
from cmbench.runs.seal import check_seal


def run(run: Path) -> Files:
    check_seal(run)
    return table_files(run)
