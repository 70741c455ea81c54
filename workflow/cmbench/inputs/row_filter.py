"""Filters a table's rows by their values in some columns."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from cmbench.errors import UserError
from cmbench.inputs.cells import read_cell
from cmbench.inputs.files import label, tidy
from cmbench.inputs.grid import Line
from cmbench.inputs.markup import plain
from cmbench.inputs.schemas import suggestion


class RowFilter:
    """Keeps the rows that have one of the `keep` values under each header. `setting` is where the user gave it."""

    def __init__(self, keep: Mapping[str, Sequence[str]], names: list[str], setting: str) -> None:
        labels = list(map(label, names))
        self._setting, self._header = setting, names
        self._wanted = [
            (labels.index(label(column)), {_folded(value): value for value in values})
            for column, values in keep.items()
            if label(column) in labels
        ]
        self.faults = [
            f"has the column {column!r} more than once, so {setting} cannot tell which is meant"
            if label(column) in labels
            else f"lacks the column {column!r}{suggestion(column, names)}, which {setting} names"
            for column in keep
            if labels.count(label(column)) != 1
        ]

    def keeps(self, line: Line) -> bool:
        return not self.others(line)

    def others(self, line: Line) -> list[str]:
        """The cells of a line that have none of the chosen values."""
        cells = ((line.cell(place), values) for place, values in self._wanted)
        return [plain(tidy(cell)) for cell, values in cells if _folded(cell) not in values]

    def fault(self, line: Line) -> str:
        """A message if a filtered cell is unreadable, or else "". Otherwise its row would be silently dropped."""
        for place, _ in self._wanted:
            try:
                read_cell(line.cell(place), {}, False, None)
            except UserError as error:
                return f"{self._header[place]}: {error}"
        return ""

    def dropped(self, lines: Sequence[Line]) -> str:
        """List the values for which rows were dropped, so that a misspelt one shows."""
        found = (cell[:80] for line in lines for cell in self.others(line))
        return ", ".join(map(repr, list(dict.fromkeys(found))[:20]))

    def unmatched(self, lines: Sequence[Line]) -> Iterator[tuple[str, bool]]:
        """Each chosen value that no row has, and whether it seems to be a misspelling of one that is left out."""
        for place, values in self._wanted:
            found = {_folded(line.cell(place)): tidy(line.cell(place))[:80] for line in lines}
            has = ", ".join(map(repr, list(found.values())[:10]))
            for folded, typed in values.items():
                if folded not in found:
                    alike = [other for other in found if other not in values and other[:1] == folded[:1]]
                    cause = f"no row has {typed!r} under {self._header[place]!r}, which {self._setting} keeps"
                    yield f"{cause}; it has {has}", bool(get_close_matches(folded, alike, cutoff=0.85))


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", plain(tidy(cell))).casefold().removesuffix(".")
