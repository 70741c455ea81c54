"""Reading a run's tables back from results/."""

from pathlib import Path

from cmbench.collab.layout import TABLES
from cmbench.report.tables import Row, read_csv


def read_tables(results: Path) -> dict[str, list[Row]]:
    return {name: read_csv(results / "tables" / f"{name}.csv") for name in TABLES}
