"""A run of the embedder, which ranks the corpora of one retrieval claim. It is free, so it is made in one go."""

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

from cmbench.collab.arms import ARMS
from cmbench.collab.retrieval import recall_by_size
from cmbench.config.live_arms import LiveArm
from cmbench.errors import UserError
from cmbench.memory.dense import embedder
from cmbench.memory.interface import BackendDown, Memo
from cmbench.memory.searches.rankings import Corpus, open_rankings
from cmbench.memory.searches.steps import Add, Search
from cmbench.memory.searches.store_driver import open_store
from cmbench.report.tables import to_csv
from cmbench.rotation import retrieval
from cmbench.runs.folder import Response
from cmbench.runs.kind import Manifest, NewRun, RunKind, Texts
from cmbench.runs.lifecycle import changed_files, changed_settings

_TABLES = {"rotation": "rotation/baselines.csv", "records": "retrieval/retrieval.csv"}  # by claim


class EmbedderRankings(RunKind):
    code: ClassVar = {"tables": ["rotation.retrieval", "collab.retrieval.recall_by_size", "report.tables"]}
    row_name = "rankings"

    def _materials(self) -> tuple[dict[str, str], Texts, list[Corpus]]:
        """Its manifest's fields, the files that it freezes, and the corpora that are made from those."""
        if self.name == self._config.rankings["rotation"]:
            return (
                {"study": "rankings", "claim": "rotation"},
                (files := retrieval.materials()),
                retrieval.corpora(files),
            )
        return {"study": "rankings", "claim": "records"}, *recall_by_size.materials()

    def changes(self, manifest: Manifest, files: Texts) -> list[str]:
        fields, now, _ = self._materials()
        return changed_settings(manifest, fields) + changed_files(files, now)

    def is_finished(self) -> bool:
        return True

    def prepare(self) -> NewRun:
        fields, files, corpora = self._materials()
        try:
            rows = [row for corpus in corpora for row in _rows(corpus)]
        except BackendDown as down:
            raise UserError(f"{self.name}: {down}") from None
        return NewRun(fields | embedder().provenance, files, rows)

    def collect_missing(self) -> str:
        return ""

    @classmethod
    def results(cls, folder: Path, analysis: Mapping[str, Any], scores: Texts | None = None) -> dict[str, str]:
        if (stored := open_rankings(folder)).manifest["claim"] == "rotation":
            return {_TABLES["rotation"]: to_csv(retrieval.COLUMNS, retrieval.rows(stored))}
        return {_TABLES["records"]: to_csv(recall_by_size.COLUMNS, recall_by_size.rows(stored, ARMS))}

    @classmethod
    def sealed_paths(cls, manifest: Manifest) -> list[str]:
        return [_TABLES[manifest["claim"]]]

    @classmethod
    def results_prefix(cls, folder: Path, manifest: Manifest, rankings: Texts) -> str | None:
        return "" if rankings[manifest["claim"]] == folder.name else None


def _rows(corpus: Corpus) -> Iterator[Response]:
    digest = corpus.digest
    with open_store(LiveArm("dense", None), date.min) as store:
        store.do(Add([Memo(str(place), text, date.min) for place, text in enumerate(corpus.texts)]))
        for query in corpus.queries:
            hits = store.do(Search(query, corpus.depth)).hits
            yield {"corpus": digest, "query": query, "ranking": [int(hit.id) for hit in hits]}
