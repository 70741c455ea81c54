"""A run's manifest and tables, from which every claim about it is made."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from cmbench.collab.arms import ARMS
from cmbench.collab.pages.run_views import anchor, file_of, view
from cmbench.report.claims import Cell, Claim, cite
from cmbench.report.job_files import Declared
from cmbench.report.pages import Table
from cmbench.report.tables import Row
from cmbench.report.verdicts import beats_guessing
from cmbench.runs.folder import read_frozen

# The tables that claims about a run rest on.
CLAIMED = ("arms", "comparisons", "ablations", "fidelity", "scope", "restatement")


@dataclass(frozen=True)
class RunSummary:
    name: str
    manifest: Mapping[str, Any]
    tables: Mapping[str, list[Row]]

    @classmethod
    def read(cls, folder: Path, results: Declared, tables: Iterable[str]) -> "RunSummary":
        return cls(folder.name, read_frozen(folder, ())[0], results.tables(tables, f"runs/{folder.name}/tables/"))

    @property
    def setting(self) -> str:
        """A few words on what makes this run's figures unlike another run's."""
        count, retrieval = len(self.manifest.get("organisations", [""])), self.manifest.get("retrieval")
        notes = {
            "imported": self.manifest["provider"] == "answers",
            f"{count:,} organisations": count > 1,
            f"{retrieval and retrieval['retriever']} retrieval": retrieval,
            "stored in part": self.missing,
        }
        return ", ".join(note for note, holds in notes.items() if holds)

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name

    @property
    def missing(self) -> int:
        return sum(row["missing"] for table in ("arms", "scope", "restatement") for row in self.tables[table])

    @property
    def at_floor(self) -> bool:
        """Whether no arm's interval clears what guessing would score."""
        return not any(map(beats_guessing, self.tables["arms"]))

    @property
    def strength(self) -> tuple[bool, bool, tuple[int, int], float]:
        """The sort key as evidence on A to F: whole, above guessing, more items or replicates, an abler model."""
        arms = [row for row in self.scored("arms") if row["arm"] in ARMS]
        size = max(((row["items"], row["replies"]) for row in arms), default=(0, 0))
        margin = sum(row["accuracy"] - row["guess"] for row in arms) / len(arms) if arms else -1
        return not self.missing, any(map(beats_guessing, arms)), size, margin

    def scored(self, table: str) -> list[Row]:
        """The rows of a table that rest on at least one item."""
        return [row for row in self.tables[table] if row["items"]]

    def arm(self, arm: str) -> Row | None:
        return next((row for row in self.scored("arms") if row["arm"] == arm), None)

    def planned(self, a: str, b: str, family: str = "") -> Row | None:
        """The row that compares two arms, in either order, on one family or on all answerable items."""
        rows = self.scored("ablations" if family else "comparisons")
        return next((row for row in rows if {row["a"], row["b"]} == {a, b} and row.get("family", "") == family), None)

    @cached_property
    def _view(self) -> Callable[[str], Table]:
        return cache(partial(view, tables=self.tables))

    def cells(self, name: str, rows: Iterable[Row], *columns: str) -> list[Cell]:
        """The cells of the run's report that show these rows and columns, in the view `name`."""
        folder, anchors = f"runs/{self.name}/", (anchor(name, row, column) for row in rows for column in columns)
        return cite(partial(self._view, name), f"{folder}report.html", f"{folder}{file_of(name)}.csv", anchors)

    def claim(self, kind: str, name: str, row: Row, /, *columns: str, **figures: Any) -> Claim:
        """A claim about one row of the view `name`, which cites `columns`. All the row's columns are its figures."""
        return Claim(f"run.{kind}", row | {"row": row} | figures, self.cells(name, [row], *columns))


def strongest_first(runs: Iterable[RunSummary]) -> list[RunSummary]:
    return sorted(runs, key=lambda run: run.strength, reverse=True)
