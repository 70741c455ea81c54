"""The journal of a run that holds nothing but searches: a product's own run, or the lives of memories.

A memory may change between two collections, so each makes every search anew, and the run's results are those of the
latest. Collections are numbered from 0, and each row of a later one has its number.
"""

import sys
from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path

from cmbench.runs import journal
from cmbench.runs.folder import CHECKSUMS, RESPONSES, Response
from cmbench.runs.lifecycle import Design


def read_searches(folder: Path, collection: int | None = None) -> tuple[int, list[tuple[int, Response]]]:
    """A collection's number, and its entries with their rows. It is the latest, unless another is named."""
    rows = list(journal.read(folder / RESPONSES))
    number = (rows[-1][1].get("collection", 0) if rows else 0) if collection is None else collection
    return number, [(row, e) for row, e in rows if e.get("collection", 0) == number and "not_measured" not in e]


class SearchWriter:
    """Writes one collection's searches. Hold the run's lock while using it."""

    def __init__(self, folder: Path) -> None:
        number, entries = read_searches(folder)
        self._journal, self._is_empty = journal.Journal(folder / RESPONSES), True
        self._number = {"collection": number + 1} if number or entries else {}

    def append(self, entry: Response) -> None:
        self._journal.append({**entry, **self._number, "time": journal.now()})
        self._is_empty = False

    def note_failures(self, causes: Collection[str]) -> None:
        """Record a later collection that measured nothing, so that an earlier one's searches do not stand for it."""
        if self._number and self._is_empty:
            self.append({"not_measured": list(causes)})


class SearchesDesign(Design):
    """A run that every collection searches anew, until it is sealed."""

    @abstractmethod
    def is_complete(self) -> bool:
        """Whether its latest collection made every search."""

    def ready(self) -> Design:
        if self.finished():
            print(f"{self.name}: is sealed, so nothing is searched. For new searches, {self.remedy}", file=sys.stderr)
        return self

    def finished(self) -> bool:
        return (self.folder / CHECKSUMS).exists() and self.is_complete()
