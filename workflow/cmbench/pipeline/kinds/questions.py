"""A run of the Collaborative Memory Benchmark: a model's replies to questions."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from cmbench.collab.layout import LIVE_TABLES, SETTINGS, TABLES, TRACKS
from cmbench.config.folders import stored_runs
from cmbench.config.view import Config
from cmbench.pipeline.kinds.kind import Kind, Lacking
from cmbench.runs.folder import open_run
from cmbench.runs.lifecycle import Design
from cmbench.runs.seal import open_checked


class Questions(Kind):
    code: ClassVar = {"scores": ["collab.score.run"], "tables": ["collab.analysis.table_files"]}

    def design(self, config: Config, name: str) -> Design:
        from cmbench.collab.ask.requests import draft

        return draft(config, name)

    def plan(self, config: Config, name: str) -> dict[str, Any]:
        """A run that has begun needs no world."""
        from cmbench.models.buying import prices

        if not (folder := stored_runs().get(name)):
            return super().plan(config, name)
        stored = open_checked(folder)
        return prices.plan(config.run(name), stored.instrument, stored.responses())

    def sealed(self, manifest: Mapping[str, Any]) -> list[str]:
        tables = (*TABLES, *(LIVE_TABLES if "live_arms" in manifest else ()))
        return [*(f"scores/{track}.csv" for track in TRACKS), *(f"tables/{table}.csv" for table in tables), SETTINGS]

    def results(self, folder: Path, analysis: Mapping[str, Any]) -> dict[str, str]:
        from cmbench.collab.score.run import score_tables

        scores = score_tables(open_run(folder))
        return scores | self.tables(folder, scores, analysis)

    def tables(self, folder: Path, scores: Mapping[str, str], analysis: Mapping[str, Any]) -> dict[str, str]:
        from cmbench.collab.analysis.table_files import table_files

        return table_files(open_run(folder), scores, analysis)

    def counts(self, folder: Path) -> dict[str, int]:
        arms, total, _ = self.lacking(folder)
        return {"replies": total - arms.total(), "missing": arms.total()}

    def holds(self, folder: Path) -> str:
        return "{replies} replies, {missing} missing".format(**self.counts(folder))

    def lacking(self, folder: Path) -> Lacking:
        run = open_run(folder)
        return Lacking(Counter(cell.arm for cell in run.lacking()), len(run.instrument.cells), "replies are missing")

    def tidy(self, folder: Path) -> None:
        from cmbench.runs.calls.shards import gather

        super().tidy(folder)
        gather(open_run(folder))
