"""A published Silent Rotation folder, re-scored: its cells, its disagreements, and each model's arms."""

from pathlib import Path

from cmbench.pipeline.stages import Files
from cmbench.report.tables import in_every_format
from cmbench.rotation.importer.cells import find_cells
from cmbench.rotation.importer.rows import (
    ARM_COLUMNS,
    CELL_COLUMNS,
    DISAGREEMENT_COLUMNS,
    arm_rows,
    cell_row,
    disagreement_rows,
)


def run(folder: Path) -> Files:
    cells = find_cells(folder)
    rows = [cell_row(cell) for cell in cells]
    return (
        in_every_format("cells", CELL_COLUMNS, rows)
        | in_every_format("disagreements", DISAGREEMENT_COLUMNS, disagreement_rows(cells))
        | in_every_format("arms", ARM_COLUMNS, arm_rows(rows))
    )
