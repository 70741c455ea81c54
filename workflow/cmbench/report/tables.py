"""One table as CSV, Markdown and LaTeX. In each, text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.report.columns import column_types
from cmbench.text.spreadsheet import csv_text

Row = dict[str, Any]

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, float):
        return f"{value + 0.0:.9g}"  # short of the last digits, in which numerical libraries differ
    return str(value)


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    return csv_text([columns, *([_cell(row.get(column)) for column in columns] for row in rows)])


def from_csv(text: str, name: str = "a table of results") -> list[Row]:
    """A table that `to_csv` wrote, with the types that `report.columns` declares."""
    lines = csv.reader(io.StringIO(text), strict=True)
    types = column_types(name, next(lines, []))
    try:
        return [
            {column: read(cell) if cell else None for (column, read), cell in zip(types.items(), cells, strict=True)}
            for cells in lines
        ]
    except (ValueError, csv.Error) as error:
        raise UserError(f"{name}, line {lines.line_num}: has been edited ({error}). Build it again.") from None


def read_csv(path: Path) -> list[Row]:
    return from_csv(path.read_bytes().decode(), str(path))


def _printed(
    columns: Sequence[str], rows: Iterable[Mapping[str, Any]], escape: Callable[[str], str], **lines: Any
) -> str:
    """`lines` are those of tabulate's `TableFormat`. Its own formats pad, and a sealed table keeps its bytes."""
    from tabulate import DataRow, simple_separated_format, tabulate  # slow to import, and scoring writes CSV alone

    def shown(value: Any) -> str:
        if isinstance(value, str):
            return escape(" ".join(value.split()))
        return f"{value + 0.0:.3g}" if isinstance(value, float) and abs(value) < 100 else _cell(value)

    row_form = DataRow(*lines.pop("row"))
    form = simple_separated_format("")._replace(headerrow=row_form, datarow=row_form, **lines)
    cells = [[shown(row.get(column)) for column in columns] for row in rows]
    return f"{tabulate(cells, list(map(escape, columns)), form, stralign=None, disable_numparse=True)}\n"


def markdown_text(text: str) -> str:
    return re.sub(r"[&<>\\`*\[\]|$~]|(?<![a-z0-9])_|_(?![a-z0-9])", lambda m: _ENTITIES.get(m[0], f"\\{m[0]}"), text)


def to_markdown(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    rule = "|" + " --- |" * len(columns)
    return _printed(columns, rows, markdown_text, row=("| ", " | ", " |"), linebelowheader=lambda *_: rule)


def to_latex(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    rules = {
        "lineabove": lambda *_: f"\\begin{{tabular}}{{{'l' * len(columns)}}}\n\\hline",
        "linebelowheader": lambda *_: "\\hline",
        "linebelow": lambda *_: "\\hline\n\\end{tabular}",
    }
    return _printed(columns, rows, lambda text: text.translate(_LATEX), row=("", " & ", r" \\"), **rules)


def in_every_format(name: str, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    return {
        f"{name}.{suffix}": write(columns, rows)
        for suffix, write in (("csv", to_csv), ("md", to_markdown), ("tex", to_latex))
    }
