"""A delimited table, checked row by row against its schema."""

import csv
import io
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from cmbench.errors import UserError
from cmbench.inputs.dates import read_dates
from cmbench.inputs.schemas import schema, suggestion, violations
from cmbench.inputs.text import read_text, tidy

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20

_Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    """The non-empty cells of one row. Dates are ISO; everything else stays as typed."""

    where: str
    cells: dict[str, str]

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def day(self, column: str) -> date:
        return date.fromisoformat(self.cells[column])


def iso_date(text: str, order: str | None) -> str:
    readings = sorted(read_dates(text, order))
    if len(readings) > 1:
        raise UserError(
            f"{text!r} could be {readings[0]} or {readings[1]}; set date_order to day-first or "
            "month-first in world.yaml"
        )
    if not readings:
        raise UserError(f"{text!r} is not a {order + ' ' if order else ''}date; write it like 2026-09-07")
    return readings[0].isoformat()


def read_table(path: Path, name: str, date_order: str | None, problems: list[str]) -> list[Row]:
    """The rows that follow the schema called `name`. What is wrong with the others is added to `problems`."""
    columns = schema(name)["properties"]
    header, lines = _split(path, list(columns), schema(name)["required"])
    rows = []
    for number, cells in lines:
        if not any(cells) or [_column(cell) for cell in cells] == header:
            continue
        row = Row(f"{path}, row {number}", {c: v for c, v in zip(header, cells, strict=False) if v and c in columns})
        causes = violations(name, row.cells)
        if any(cells[len(header) :]):
            causes = [f"has {len(cells)} cells under {len(header)} columns; quote any value that holds the separator"]
        else:
            for column in (c for c in row.cells if columns[c].get("format") == "date"):
                try:
                    row.cells[column] = iso_date(row.cells[column], date_order)
                except UserError as error:
                    causes.append(f"{column}: {error}")
        problems.extend(f"{row.where}: {cause}" for cause in causes)
        if not causes:
            rows.append(row)
    return rows


def _column(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tidy(cell))).casefold()


def _split(path: Path, known: list[str], required: list[str]) -> tuple[list[str], list[_Line]]:
    """The header is the early line, under any separator, that names the most known columns."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    found, start, delimiter, header = 0, 0, ",", [""]
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for candidate in _DELIMITERS:
            names = [_column(cell.strip(' "\n')) for cell in line.split(candidate)]
            if len(set(names) & set(known)) > found:
                found, start, delimiter, header = len(set(names) & set(known)), index, candidate, names
    if not found:
        raise UserError(f"{path}: has no header row; it needs the columns {', '.join(required)}")
    _check_header(f"{path}, row {start + 1}", header, known, required)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    body: list[_Line] = []
    try:
        for cells in reader:
            body.append((start + 2 + len(body), [tidy(cell) for cell in cells]))
    except csv.Error as error:
        raise UserError(f"{path}, row {start + 2 + len(body)}: cannot be split; check its quotes ({error})") from None
    return header, body


def _check_header(where: str, header: list[str], known: list[str], required: list[str]) -> None:
    absent = [column for column in known if column not in header]
    for column in filter(None, header):
        if column in known and header.count(column) > 1:
            raise UserError(f"{where}: the column {column} is repeated")
        # Extra columns are the user's own, but a misspelt `release_to` would silently open every record.
        if column not in known and (hint := suggestion(column, absent)):
            raise UserError(f"{where}: unknown column {column!r}{hint}")
    if missing := [column for column in required if column in absent]:
        raise UserError(f"{where}: lacks the column {', '.join(missing)}")
