"""Reads one sheet of an xlsx workbook as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.inputs.files import label, read_bytes
from cmbench.inputs.grid import Fit, Line, Unreadable, bounded
from cmbench.inputs.limits import HEADER_WITHIN, LINES, MEGABYTE, TABLE_BYTES, UNPACKED_BYTES, beyond
from cmbench.inputs.number_formats import shown

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")


def workbook_lines(path: Path, fit: Fit, most_rows: int) -> list[Line]:
    data = read_bytes(path, TABLE_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES:
                raise UserError(f"{path}: {beyond(UNPACKED_BYTES // MEGABYTE, 'MB when unpacked')}")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheet = _choose(path, _sheets(data, formulas=False), fit)
            return bounded(path, _lines(path, data, sheet, most_rows), most_rows)
    except UserError:
        raise
    except Exception:  # openpyxl has no exception family: a damaged file raises whatever it trips over
        raise UserError(
            f"{path}: is not a readable xlsx workbook. Save it again as .xlsx or .csv, without a password."
        ) from None


def _sheets(data: bytes, *, formulas: bool) -> dict[str, Any]:
    from openpyxl import load_workbook  # slow to import, and most worlds have no workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some exporters state a size that would cut the table short
    return {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _choose(path: Path, sheets: dict[str, Any], fit: Fit) -> Any:
    """The sheet with the file's name, or else the one whose header fits best."""
    fits = {}
    for title, sheet in sheets.items():
        top = islice(sheet.iter_rows(), HEADER_WITHIN)
        fits[title] = max((fit([_text(cell) for cell in row]) for row in top), default=0)
        if fits[title] and label(title) == label(path.stem):
            return sheet
    most = max(fits.values())
    best = [title for title in fits if fits[title] == most]
    if most and len(best) > 1:
        raise UserError(
            f"{path}: the sheets {' and '.join(map(repr, best))} could each be the table; "
            f"name the right one {path.stem.lower()!r}"
        )
    return sheets[best[0]]


def _markup(data: bytes, title: str) -> bytes:
    """A sheet's XML. The streaming reader tells of neither merged cells nor the true size."""
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    return bytes(reader.archive.read(next(part.target for s, part in reader.parser.find_sheets() if s.name == title)))


def _lines(path: Path, data: bytes, sheet: Any, most_rows: int) -> Iterator[Line]:
    from openpyxl.utils import range_boundaries

    markup = _markup(data, sheet.title)
    if markup.count(b"</c></row>") > most_rows + HEADER_WITHIN:
        raise UserError(f"{path}: {beyond(most_rows, 'rows')}")
    merged: dict[int, list[tuple[int, int]]] = {}
    for cell_range in _MERGED.findall(markup):
        left, top, _, bottom = range_boundaries(cell_range.decode())
        merged.setdefault(top, []).append((left - 1, bottom))
    written = _sheets(data, formulas=True)[sheet.title].iter_rows() if _FORMULA.search(markup) else repeat(())
    above: dict[int, tuple[str, int]] = {}
    for number, (row, formulas) in enumerate(zip(sheet.iter_rows(), written, strict=False), start=1):
        if number > LINES:
            raise UserError(f"{path}: {beyond(LINES, 'lines')}")
        cells = [_text(cell) for cell in row]
        for place, (cell, formula) in enumerate(zip(row, formulas, strict=False)):
            if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
                cells[place] = Unreadable("is a formula with no stored result; open the workbook and save it")
        # A cell that is merged downwards holds for each of its rows.
        for place, (text, bottom) in above.items() if any(cells) else ():
            if number <= bottom:
                cells += [""] * (place + 1 - len(cells))
                cells[place] = text
        above |= {place: (cells[place], bottom) for place, bottom in merged.get(number, ()) if place < len(cells)}
        yield Line(number, cells)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unreadable(f"holds the spreadsheet error {value}")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown(value, cell.number_format or "")
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, time) and not value.second:
        return value.isoformat("minutes")
    return str(value).replace("_x000D_", " ")  # how a carriage return is stored
