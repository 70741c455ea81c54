"""A fleet run's verdicts and tables, from its journals alone."""

from pathlib import Path

from cmbench.pipeline.stages import Files
from cmbench.rotation.analyse import table_files
from cmbench.rotation.run_folder import open_fleet_run
from cmbench.runs.seal import check_seal


def run(run: Path) -> Files:
    check_seal(run)
    return table_files(open_fleet_run(run))
