"""Detects CSV rows that parse without error but are damaged: extra separators, stray quotes or a cut-off end."""

import re

from cmbench.inputs.cells import date_range
from cmbench.inputs.delimited import Dialect
from cmbench.inputs.files import tidy
from cmbench.inputs.grid import Line
from cmbench.text.dates import is_date


def overflow(line: Line, header: Line, faulty: bool) -> str:
    """A message if a row has more cells than the header, as after an unquoted separator, or else ""."""
    extra = line.cells[len(header.cells) :]
    if any(map(tidy, extra)) or (extra and faulty):
        return (
            f"has {len(line.cells)} cells under {len(header.cells)} columns; quote any value that holds the separator"
        )
    return ""


def stray_quotes(line: Line, header: Line, dialect: Dialect, fewest: int, dated: int | None, faulty: bool) -> str:
    """A message if two stray quotes have joined several rows into one cell, or else "".

    A row has at least `fewest` cells, and a date in `dated`.

    It differs from a cell with a real line break in that each of its lines would be a whole row without the quotes.
    """
    columns = len(header.cells)
    # Where a row reads well as it stands, commas in a list or a formula are too little to refuse it.
    least = columns if dated is not None and not faulty and len(line.cells) == columns else max(fewest, 2)
    for place, cell in enumerate(line.cells):
        if cell == dialect.separator and len(line.cells) < columns:
            return 'has two lone quotes (") that join two cells; write out what each stands for'
        if "\n" not in cell:
            continue
        # A comma before a space is prose, unless the whole file is typed that way.
        boundary = re.escape(dialect.separator) + ("" if dialect.spaced or dialect.separator == "\t" else "(?! )")
        as_wide = all(least <= len(row) <= max(columns, len(line.cells)) for row in _unquoted(line, place, boundary))
        as_dated = dated is not None and all(
            # Separators within the cells before it push the date along.
            len(row) >= fewest and any(_has_date(text) for text in row[dated : dated + 1 + max(0, len(row) - columns)])
            for row in _unquoted(line, place, re.escape(dialect.separator))
        )
        if as_wide or as_dated:
            last = line.number + cell.count("\n")
            return (
                f'has a stray quote (") in cell {place + 1}, which joins it to the rows up to row {last}; '
                "remove the quotes, or write out what they stand for"
            )
    return ""


def _unquoted(line: Line, place: int, boundary: str) -> tuple[list[str], list[str]]:
    """The first and the last of the rows that there would be without the quotes round one cell."""
    first, *_, last = (re.split(boundary, piece) for piece in line.cells[place].split("\n"))
    return line.cells[:place] + first, last + line.cells[place + 1 :]


def _has_date(cell: str) -> bool:
    return is_date(date_range(cell)[0])


def short_ending(lines: list[Line], header: Line, dialect: Dialect) -> tuple[str, bool]:
    """Why the last row seems cut short, if it does, and whether that is sure enough to refuse it.

    Some programs leave out every row's empty last cells, so the earlier rows say what a whole one looks like.
    """
    width = max((place + 1 for place, name in enumerate(header.cells) if tidy(name)), default=0)
    earlier = [line.cells for line in lines[:-1] if not line.fault and any(map(tidy, line.cells))]
    if not earlier or lines[-1].fault or not any(map(tidy, last := lines[-1].cells)) or len(last) >= width:
        return "", False
    short = sum(len(cells) < width for cells in earlier)
    padded = sum(len(cells) >= width and not cells[width - 1] for cells in earlier)
    # Where no row ends in an empty cell, one that does was cut just after a separator.
    unlike = len(last) < min(map(len, earlier)) or (not last[-1] and all(cells[-1] for cells in earlier))
    if short and not unlike and (dialect.ends_its_line or short >= padded):
        return "", False
    cause = (
        f"has only {len(last)} of {width} cells, so the file seems cut short; export it again, or add "
        f"{dialect.separator * (width - len(last))!r} to the row if the rest is meant to be empty"
    )
    return cause, bool(padded and not short) or not dialect.ends_its_line
