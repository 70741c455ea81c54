"""Reads and writes responses.jsonl for the runs that search a memory and call no model.

A memory may change between two collections, so each makes every search anew, and the run's results are those of the
latest. Collections are numbered from 0, and each row of a later one has its number.
"""

import sys
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path

from cmbench.errors import UserError
from cmbench.memory.interface import BackendDown
from cmbench.runs import journal
from cmbench.runs.folder import CHECKSUMS, RESPONSES, Response
from cmbench.runs.kind import RunKind


def read_searches(folder: Path, collection: int | None = None) -> tuple[int, list[tuple[int, Response]]]:
    """A collection's number, and its entries with their rows. It is the latest, unless another is named."""
    rows = list(journal.read(folder / RESPONSES))
    number = (rows[-1][1].get("collection", 0) if rows else 0) if collection is None else collection
    return number, [(row, e) for row, e in rows if e.get("collection", 0) == number and "not_measured" not in e]


def write_searches(folder: Path, parts: Mapping[str, Iterable[Response]]) -> dict[str, str]:
    """Journal each part's rows as they are made, as a new collection. Return why each part that failed did."""
    number, earlier = read_searches(folder)
    collection = {"collection": number + 1} if number or earlier else {}
    file, causes, written = journal.Journal(folder / RESPONSES), {}, False
    for name, rows in parts.items():
        try:
            for row in rows:
                file.append({**row, **collection, "time": journal.now()})
                written = True
        except BackendDown as down:
            causes[name] = str(down)
    if collection and not written:  # or an earlier collection's searches would stand for this one's
        file.append({"not_measured": list(causes.values()), **collection, "time": journal.now()})
    return causes


class SearchRun(RunKind):
    """A kind of run that every collection searches anew, until it is sealed."""

    @abstractmethod
    def parts(self) -> Mapping[str, Iterable[Response]]:
        """Its rows, made as they are read, by the name of each part that can fail alone."""

    @abstractmethod
    def has_every_search(self) -> bool:
        """Whether its latest collection made every search."""

    def is_finished(self) -> bool:
        return (self.folder / CHECKSUMS).exists() and self.has_every_search()

    def collect_missing(self) -> str:
        causes = write_searches(self.folder, self.parts())
        if not self.begun:
            raise UserError(f"{self.name}: nothing was measured: {'; '.join(dict.fromkeys(causes.values()))}")
        for part, why in causes.items():
            print(f"{self.name}: not all of {part} is measured: {why}. Collect again.", file=sys.stderr)
        return ""

    @classmethod
    def counts(cls, folder: Path) -> dict[str, int]:
        return {"replies": len(read_searches(folder)[1])}
