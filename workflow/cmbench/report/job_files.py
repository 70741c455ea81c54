"""The files that a job is given, and those that it returns."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path

from cmbench.errors import UserError
from cmbench.report.tables import Row, read_csv

Files = Mapping[str, str | bytes]
# False in a job that declares no PDF, since a figure takes longer as a PDF than as an SVG.
WANTS_PDF = ContextVar("WANTS_PDF", default=True)


class Declared:
    """The files that a rule declares, looked up by the end of their paths. A stage can reach no other."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self._by_name: dict[str, list[Path]] = {}
        for path in map(Path, paths):
            self._by_name.setdefault(path.name, []).append(path)

    def every(self, ending: str) -> list[Path]:
        """Every file whose path has this ending, in the rule's order."""
        parts = Path(ending).parts
        return [path for path in self._by_name.get(parts[-1], ()) if path.parts[-len(parts) :] == parts]

    def rows(self, ending: str) -> list[Row]:
        return read_csv(self[ending])

    def tables(self, names: Iterable[str], under: str = "") -> dict[str, list[Row]]:
        return {name: self.rows(f"{under}{name}.csv") for name in names}

    def __getitem__(self, ending: str) -> Path:
        if not (found := self.every(ending)):
            raise UserError(f"{ending}: is not among the files that this command names")
        return min(found, key=lambda path: len(path.parts))
