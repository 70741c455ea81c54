"""Splits CSV and TSV text into lines of cells, by whichever separator the header uses."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from cmbench.inputs.grid import Fit, Line, bounded
from cmbench.inputs.limits import HEADER_WITHIN, MEGABYTE, TABLE_BYTES

_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Dialect:
    """A delimited file's dialect. It is `spaced` if a space usually follows its separators."""

    separator: str
    spaced: bool
    ends_its_line: bool


def delimited_lines(path: Path, text: str, fit: Fit, most_rows: int) -> tuple[list[Line], Dialect]:
    csv.field_size_limit(TABLE_BYTES)  # a long cell is judged later, and only if its column is read
    top = "\n".join(text[:MEGABYTE].split("\n", HEADER_WITHIN)[:HEADER_WITHIN])

    def best_fit(separator: str) -> int:
        return max((fit(line.cells) for line in islice(_lines(top, separator), HEADER_WITHIN)), default=0)

    # Not by csv.Sniffer, which gives up on a title or uneven rows, and is misled by commas between semicolons.
    separator = max(_SEPARATORS, key=best_fit)
    dialect = Dialect(separator, 2 * top.count(f"{separator} ") > top.count(separator), text.rstrip(" ").endswith("\n"))
    return bounded(path, _lines(text, separator), most_rows), dialect


def _lines(text: str, separator: str) -> Iterator[Line]:
    # Strict, or a quote that is never closed would silently swallow the rows after it.
    source = io.StringIO(_regular_quotes(text, separator))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    for number in count(1):
        try:
            yield Line(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            yield Line(number, [], f"cannot be split; check its quotes ({error})")


def _regular_quotes(text: str, separator: str) -> str:
    """Rewrite what people type and the strict reader refuses: `"a" ,b` and `"Active" means paid,b`."""

    def regular(match: re.Match[str]) -> str:
        quoted, bare = match.groups()
        if quoted or bare.count('"') % 2:
            return quoted or bare
        return '"' + bare.replace('"', '""') + '"'

    if '"' not in text:
        return text
    ends = re.escape(separator) + r"\n"
    spaces = r"[ \xa0]*+" if separator == "\t" else r"[ \xa0\t]*+"
    cell = rf'(?<![^{ends}]){spaces}(?:("(?:[^"]++|"")*+"){spaces}(?![^{ends}])|("[^{ends}]*))'
    return re.sub(cell, regular, text)
