"""A run that tries memories on corrections, deletions and restrictions. No model reads their hits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from cmbench.collab.retrieval import life_scenarios
from cmbench.config.live_arms import LiveArm
from cmbench.memory.searches.journal import SearchRun
from cmbench.memory.searches.store_driver import check_stores, open_store
from cmbench.report.tables import to_csv
from cmbench.runs.folder import Response, read_extractions
from cmbench.runs.kind import Manifest, NewRun, Texts
from cmbench.runs.lifecycle import changed_files, changed_settings


class Lives(SearchRun):
    code: ClassVar = {"tables": ["collab.retrieval.life_scenarios"]}
    row_name = "scenarios"

    @property
    def _arms(self) -> Sequence[LiveArm]:
        return self._config.live_arms(self._config.lives[self.name])

    def changes(self, manifest: Manifest, files: Texts) -> list[str]:
        now = self.prepare()
        return changed_settings(manifest, now.fields) + changed_files(files, now.files)

    def has_every_search(self) -> bool:
        stored = life_scenarios.stored_scenarios(self.folder)
        return all((arm.name, scenario) in stored for arm in self._arms for scenario in life_scenarios.SCENARIOS)

    def check(self) -> None:
        if not self.is_finished():
            records = life_scenarios.MOST_RECORDS * len(life_scenarios.SCENARIOS)
            check_stores([(arm, records) for arm in self._arms], read_extractions(self.folder))

    def prepare(self) -> NewRun:
        return NewRun(
            {"study": "life", "arms": {arm.name: arm.instrument for arm in self._arms}}, life_scenarios.frozen_files()
        )

    def parts(self) -> Mapping[str, Iterable[Response]]:
        return {arm.name: self._rows(arm) for arm in self._arms}

    def _rows(self, arm: LiveArm) -> Iterator[Response]:
        for scenario in life_scenarios.SCENARIOS:
            with open_store(
                arm, life_scenarios.TODAY, self.folder, owner := {"arm": arm.name, "scenario": scenario}
            ) as store:
                yield owner | life_scenarios.run_scenario(store, arm, scenario)

    @classmethod
    def results(cls, folder: Path, analysis: Mapping[str, Any], scores: Texts | None = None) -> dict[str, str]:
        return {"tables/life.csv": to_csv(life_scenarios.COLUMNS, life_scenarios.rows(folder))}

    @classmethod
    def sealed_paths(cls, manifest: Manifest) -> list[str]:
        return ["tables/life.csv"]
