"""The journal of a run that holds nothing but searches: a product's own run, or the lives of memories.

A memory may change between two collections, so each makes every search anew, and the run's results are those of the
latest. Collections are numbered from 0, and each later one starts with a line that has its number.
"""

import sys
from abc import abstractmethod
from pathlib import Path

from cmbench.runs import journal
from cmbench.runs.lifecycle import Design
from cmbench.runs.store import CHECKSUMS, RESPONSES, Response


def read_searches(folder: Path, collection: int | None = None) -> tuple[int, list[tuple[int, Response]]]:
    """A collection's number, and its entries with their rows. It is the latest, unless another is named."""
    number, entries = 0, list[tuple[int, Response]]()
    for row, entry in journal.read(folder / RESPONSES):
        if "collection" not in entry:
            entries.append((row, entry))
        elif number == collection:
            break
        else:
            number, entries = number + 1, []
    return number, entries


class SearchWriter:
    """Writes one collection's searches. Hold the run's lock while using it."""

    def __init__(self, folder: Path) -> None:
        number, entries = read_searches(folder)
        self._journal = journal.Journal(folder / RESPONSES)
        self._start = [{"collection": number + 1, "time": journal.now()}] if entries else []

    def begin(self) -> None:
        """Set the earlier searches aside. The first new search does so, and so must a failure of the memory."""
        if self._start:
            self._journal.append(self._start.pop())

    def append(self, entry: Response) -> None:
        self.begin()
        self._journal.append(entry | {"time": journal.now()})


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
