"""One table as CSV, Markdown and LaTeX. In each, text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "'")
_TEXT_COLUMNS = frozenset(
    {"item_id", "team", "reason", "question", "reference", "reference_record", "reference_owner", "label", "query"}
    | {"instrument", "a", "b", "model", "model_a", "model_b", "file", "published", "recomputed"}
    | {"version", "retriever", "reader", "record_id", "ours", "theirs", "world", "run"}
)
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
    # A spreadsheet would run such a cell as a formula. A leading apostrophe makes it text.
    return f"'{value}" if str(value).startswith(_FORMULA_START) and not _NUMBER.fullmatch(str(value)) else str(value)


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _value(column: str, cell: str) -> Any:
    if column in _TEXT_COLUMNS or not _NUMBER.fullmatch(cell):
        return cell.removeprefix("'") or None
    return int(cell) if cell.lstrip("-").isdigit() else float(cell)


def from_csv(text: str) -> list[Row]:
    return [{column: _value(column, cell) for column, cell in row.items()} for row in csv.DictReader(io.StringIO(text))]


def read_csv(path: Path) -> list[Row]:
    return from_csv(path.read_bytes().decode())


def _grid(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], escape: Callable[[str], str]) -> list[list[str]]:
    def shown(value: Any) -> str:
        if isinstance(value, str):
            return escape(" ".join(value.split()))
        return f"{value + 0.0:.3g}" if isinstance(value, float) and abs(value) < 100 else _cell(value)

    return [[escape(column) for column in columns], *([shown(row.get(column)) for column in columns] for row in rows)]


def markdown_text(text: str) -> str:
    return re.sub(r"[&<>\\`*\[\]|$~]|(?<![a-z0-9])_|_(?![a-z0-9])", lambda m: _ENTITIES.get(m[0], f"\\{m[0]}"), text)


def to_markdown(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    header, *body = _grid(columns, rows, markdown_text)
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *body))


def to_latex(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    header, *body = (" & ".join(line) + r" \\" for line in _grid(columns, rows, lambda text: text.translate(_LATEX)))
    lines = [
        rf"\begin{{tabular}}{{{'l' * len(columns)}}}",
        r"\hline",
        header,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def in_every_format(name: str, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    return {
        f"{name}.{suffix}": write(columns, rows)
        for suffix, write in (("csv", to_csv), ("md", to_markdown), ("tex", to_latex))
    }
