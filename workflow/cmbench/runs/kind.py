"""The base class of every kind of run."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from cmbench.bundle import modules, reached_from
from cmbench.config.folders import is_stored_run, run_folder
from cmbench.config.view import Config
from cmbench.runs import journal
from cmbench.runs.folder import EXTRACTIONS, RESPONSES, Response
from cmbench.runs.instrument import sha256

Manifest = Mapping[str, Any]
Texts = Mapping[str, str]


class NewRun(NamedTuple):
    """What a run's folder begins with: its manifest's fields, its frozen files by path, and its first rows."""

    fields: Manifest
    files: Texts
    rows: Iterable[Response] = ()


class Lacking(NamedTuple):
    """How many of a run's `total` are missing, by arm, and the words for that."""

    arms: Counter[str]
    total: int
    words: str


class RunKind(ABC):
    """A kind of run. An instance collects one declared run, and the class methods read a stored run's folder."""

    # The modules that make a run's `scores` and its `tables`. A seal records their digests.
    code: ClassVar[Mapping[str, Sequence[str]]]
    journals: ClassVar[Sequence[str]] = (RESPONSES, EXTRACTIONS)
    row_name: ClassVar[str]  # what the rows of responses.jsonl are, in the plural
    settings_path: ClassVar[str] = ""  # the result, if any, that holds the settings of its analysis
    not_checked: ClassVar[Sequence[str]] = ()  # by verification

    def __init__(self, config: Config, name: str) -> None:
        self.name, self._config = name, config

    @property
    def folder(self) -> Path:
        return run_folder(self.name)

    @property
    def begun(self) -> bool:
        return is_stored_run(self.name)

    @property
    def remedy(self) -> str:
        """The advice for a run that is sealed or has changed."""
        return "declare a run under another name."

    # Collecting, in the order in which `lifecycle` calls these

    @abstractmethod
    def changes(self, manifest: Manifest, files: Texts) -> list[str]:
        """The settings and files in which the run as it is declared now differs from the one that was frozen."""

    @abstractmethod
    def is_finished(self) -> bool:
        """Whether a run that has begun has nothing left to collect."""

    def check(self) -> None:  # noqa: B027
        """Raise whatever else would stop the first call. Writes nothing and sends nothing."""

    def plan(self) -> dict[str, Any]:
        """The estimated cost of its calls to a model."""
        return {"run": self.name, "calls": 0, "usd": 0}

    @abstractmethod
    def prepare(self) -> NewRun:
        """Make what a new run freezes. This may start a model, and search a memory."""

    @abstractmethod
    def collect_missing(self) -> str:
        """Add what the frozen run lacks, under its lock. Return why anything is still missing."""

    # Reading a stored run

    @classmethod
    @abstractmethod
    def results(cls, folder: Path, analysis: Mapping[str, Any], scores: Texts | None = None) -> dict[str, str]:
        """Its scores and tables by path, from its folder alone. With `scores`, the tables are made of those."""

    @classmethod
    @abstractmethod
    def sealed_paths(cls, manifest: Manifest) -> list[str]:
        """The results that its seal keeps, by path under `expected/`."""

    @classmethod
    def results_prefix(cls, folder: Path, manifest: Manifest, rankings: Texts) -> str | None:
        """What precedes a sealed result's path under results/, or None if the workflow does not show this run."""
        return f"runs/{folder.name}/"

    @classmethod
    def code_identity(cls) -> dict[str, str]:
        """Digests of the source that makes its results, since a version number does not change with an edit."""

        def digest(roots: Sequence[str]) -> str:
            names = sorted(set().union(*(reached_from(f"cmbench.{root}") for root in roots)))
            return sha256("".join(f"{name} {sha256(modules()[name].read_bytes())}\n" for name in names))

        return {part: digest(roots) for part, roots in cls.code.items()}

    @classmethod
    def counts(cls, folder: Path) -> dict[str, int]:
        return {"replies": sum(1 for _ in journal.read(folder / RESPONSES))}

    @classmethod
    def summary(cls, folder: Path) -> str:
        """How much it holds, in words."""
        return f"{cls.counts(folder)['replies']} {cls.row_name}"

    @classmethod
    def lacking(cls, folder: Path) -> Lacking | None:
        return None

    @classmethod
    def tidy(cls, folder: Path) -> None:
        """Mend its journals before its first seal, under its lock."""
        for name in cls.journals:
            journal.Journal(folder / name).mend()
