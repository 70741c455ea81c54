"""A run of the embedder: its rankings of frozen corpora, stored so that the retrieval claims need no download."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.memory.interface import BackendDown, as_backend_failure
from cmbench.runs import journal
from cmbench.runs.folder import RESPONSES, Response, read_frozen
from cmbench.runs.instrument import pretty_json, sha256
from cmbench.runs.lifecycle import Design


@dataclass(frozen=True)
class Corpus:
    """Texts to rank for each query. Only the best `depth` of a ranking are kept."""

    texts: Sequence[str]
    queries: Sequence[str]
    depth: int

    @property
    def digest(self) -> str:
        return sha256(pretty_json(list(self.texts)))


@dataclass(frozen=True)
class Rankings:
    folder: Path
    manifest: dict[str, Any]
    files: dict[str, str]
    stored: dict[tuple[str, str], list[int]]

    def of(self, corpus: Corpus) -> dict[str, list[int]]:
        """By query, positions in the corpus, best first."""
        digest = corpus.digest
        if lacking := [query for query in corpus.queries if (digest, query) not in self.stored]:
            raise UserError(f"{self.folder / RESPONSES}: has no ranking of these texts for {lacking[0]!r}")
        return {query: self.stored[digest, query] for query in corpus.queries}


def open_rankings(folder: Path) -> Rankings:
    if not folder.is_dir():
        raise UserError(f"{folder}: is not a stored run. Make it with --config collect={folder.name}")
    manifest, files = read_frozen(folder, ("claim", "model"))
    stored = {}
    for row, entry in journal.read(folder / RESPONSES):
        if not isinstance(entry.get("ranking"), list):
            raise UserError(f"{folder / RESPONSES}, row {row}: has no valid ranking")
        stored[str(entry.get("corpus")), str(entry.get("query"))] = entry["ranking"]
    return Rankings(folder, manifest, files, stored)


class RankingsDesign(Design):
    """`files` are what the corpora were made from. The embedder is local and free, so the run is made in one go."""

    def __init__(self, name: str, claim: str, files: Mapping[str, str], corpora: Sequence[Corpus]) -> None:
        self._name, self._claim, self._files, self._corpora = name, claim, files, corpora

    @property
    def name(self) -> str:
        return self._name

    def fixed(self) -> dict[str, Any]:
        return {"study": "rankings", "claim": self._claim}

    def frozen(self) -> Mapping[str, str]:
        return self._files

    def opening(self) -> tuple[dict[str, Any], list[Response]]:
        from cmbench.memory.dense import dense, embedder

        entries = []
        try:
            with as_backend_failure():
                for corpus in self._corpora:
                    rank, digest, depth = dense(corpus.texts), corpus.digest, corpus.depth
                    entries += [{"corpus": digest, "query": q, "ranking": rank(q)[:depth]} for q in corpus.queries]
        except BackendDown as down:
            raise UserError(f"{self.name}: {down}") from None
        return self.fixed() | embedder().provenance, entries

    def finished(self) -> bool:
        return self.begun

    def add_what_it_lacks(self) -> str:
        return ""
