"""The stored format of the embedder's rankings, with which the retrieval claims need no download."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.runs import journal
from cmbench.runs.folder import RESPONSES, read_frozen
from cmbench.runs.instrument import pretty_json, sha256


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
