"""Reads a table's file, in any format, as a header and the lines under it."""

from dataclasses import dataclass
from pathlib import Path

from cmbench.inputs.delimited import Dialect, delimited_lines
from cmbench.inputs.files import label, read_text, tidy
from cmbench.inputs.grid import Fit, Line, unix_lines
from cmbench.inputs.json_lines import json_lines
from cmbench.inputs.limits import HEADER_WITHIN, TABLE_BYTES
from cmbench.inputs.workbook import workbook_lines

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")


@dataclass(frozen=True)
class Sheet:
    """A table's header and lines. Only delimited text has a `dialect`."""

    header: Line
    lines: list[Line]
    dialect: Dialect | None = None

    @property
    def names(self) -> list[str]:
        """Each column's header. One that has none is called `column 3`, so that world.yaml can name it."""
        width = max(len(line.cells) for line in (self.header, *self.lines))
        return [tidy(name) if label(name := self.header.cell(n)) else f"column {n + 1}" for n in range(width)]


def read_sheet(path: Path, fit: Fit, most_rows: int, encoding: str | None) -> Sheet:
    """Read a table's file. Its header is the line near the top that fits best."""
    dialect, suffix = None, path.suffix.lower()
    if suffix == ".xlsx":
        lines = workbook_lines(path, fit, most_rows)
    else:
        text = read_text(path, limit=TABLE_BYTES, encoding=encoding, settable=True)
        if suffix == ".jsonl":
            header, *lines = json_lines(path, unix_lines(path, text), most_rows)
            return Sheet(header, lines)
        lines, dialect = delimited_lines(path, unix_lines(path, text), fit, most_rows)
    top = [line for line in lines[:HEADER_WITHIN] if line.number <= HEADER_WITHIN]
    header = max(top, key=lambda line: fit(line.cells), default=Line(0, []))
    return Sheet(header, [line for line in lines if line.number > header.number], dialect)
