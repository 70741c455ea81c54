"""What the workflow needs from each kind of run."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from cmbench.config.view import Config
from cmbench.runs import journal
from cmbench.runs.folder import EXTRACTIONS, RESPONSES
from cmbench.runs.lifecycle import Design


class Lacking(NamedTuple):
    """How many of a run's `total` are not there, by arm, and the words for that."""

    arms: Counter[str]
    total: int
    words: str


class Kind(ABC):
    # The modules that make a run's `scores` and its `tables`. A seal records their digests.
    code: ClassVar[Mapping[str, Sequence[str]]]
    journals: ClassVar[Sequence[str]] = (RESPONSES, EXTRACTIONS)
    not_checked: ClassVar[Sequence[str]] = ()

    @abstractmethod
    def design(self, config: Config, name: str) -> Design: ...

    @abstractmethod
    def sealed(self, manifest: Mapping[str, Any]) -> list[str]:
        """The results that its seal expects, by path under `expected/`."""

    @abstractmethod
    def results(self, folder: Path, analysis: Mapping[str, Any]) -> dict[str, str]:
        """Its scores and tables by path, from its folder alone."""

    def tables(self, folder: Path, scores: Mapping[str, str], analysis: Mapping[str, Any]) -> dict[str, str]:
        """The tables that today's code makes of any scores. A kind that has no scores has nothing to vary."""
        return self.results(folder, analysis)

    def shown_under(self, folder: Path, manifest: Mapping[str, Any], rankings: Mapping[str, str]) -> str | None:
        """What precedes a sealed result's path under results/, or None if the workflow does not show this run."""
        return f"runs/{folder.name}/"

    def plan(self, config: Config, name: str) -> dict[str, Any]:
        return self.design(config, name).plan()

    def counts(self, folder: Path) -> dict[str, int]:
        return {"replies": sum(1 for _ in journal.read(folder / RESPONSES))}

    @abstractmethod
    def holds(self, folder: Path) -> str:
        """What it holds, in words."""

    def lacking(self, folder: Path) -> Lacking | None:
        return None

    def tidy(self, folder: Path) -> None:
        """Under the run's lock, before its first seal."""
        for name in self.journals:
            journal.Journal(folder / name).mend()
