"""A run of Silent Rotation: fleets of agents at work."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from cmbench.config.view import Config
from cmbench.pipeline.kinds.kind import Kind, Lacking
from cmbench.rotation.layout import OUTCOMES, TABLES, TOOLS
from cmbench.runs.lifecycle import Design


class Fleets(Kind):
    code: ClassVar = {"scores": ["rotation.analyse"], "tables": ["rotation.analyse"]}
    journals = (*Kind.journals, TOOLS, OUTCOMES)
    not_checked = ("Merges, tests and replays were not run again: verdicts follow from their stored outcomes.",)

    def design(self, config: Config, name: str) -> Design:
        from cmbench.rotation.design import FleetDesign

        return FleetDesign(config.fleet(name))

    def sealed(self, manifest: Mapping[str, Any]) -> list[str]:
        return [f"{table}.csv" for table in TABLES]

    def results(self, folder: Path, analysis: Mapping[str, Any]) -> dict[str, str]:
        return self.tables(folder, {}, analysis)

    def tables(self, folder: Path, scores: Mapping[str, str], analysis: Mapping[str, Any]) -> dict[str, str]:
        from cmbench.rotation.analyse import table_files
        from cmbench.rotation.run_folder import open_fleet_run

        return table_files(open_fleet_run(folder), scores.get("scores/cells.csv"))

    def holds(self, folder: Path) -> str:
        arms, total, _ = self.lacking(folder)
        return f"{total - arms.total()} of {total} fleets judged"

    def lacking(self, folder: Path) -> Lacking:
        from cmbench.rotation.run_folder import open_fleet_run

        run = open_fleet_run(folder)
        arms = Counter(cell.arm for cell in run.cells if not run.judged(cell))
        return Lacking(arms, len(run.cells), "fleets are not measured")
