"""Writes CSV in which a spreadsheet runs no cell as a formula, and which reads back as the same values."""

import csv
import io
import re
from collections.abc import Iterable

# Apostrophes before the sign count, so that a value which looks guarded already still reads back as itself.
_FORMULA = re.compile(r"'*(\s*[-=+@－＝＋＠]|[\t\r])")
_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]\d+)?")


def guarded(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """Undo `guarded`. Any other apostrophe is part of the value."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """The rows as CSV, with every cell guarded."""
    lines = []
    for row in rows:
        # Before Python 3.11.8 a cell's carriage return is quoted only if the line ending has one.
        csv.writer(line := io.StringIO(), lineterminator="\r\n").writerow(map(guarded, row))
        lines.append(f"{line.getvalue()[:-2]}\n")
    return "".join(lines)


def guarded_again(text: str) -> str:
    """Rewrite CSV with every cell guarded, for comparison. Earlier releases froze their tables unguarded."""
    return csv_text(map(unguarded, row) for row in csv.reader(io.StringIO(text, newline="")))
