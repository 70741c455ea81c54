"""Formats the decision's long lists: the start of each for the page, and all of them as one CSV file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from markupsafe import escape

from cmbench.report.pages import MOST_ROWS
from cmbench.text.spreadsheet import csv_text

Line = tuple[str, ...]

# The CSV's columns, each with the page's headings that fill it. Any other cell goes under `detail`, with its heading.
_COLUMNS = {
    "concept": ("Concept",),
    "subject": ("Subject",),
    "team": ("Team", "Teams", "Held by", "Written about by"),
    "value": ("Says",),
    "from": ("From",),
    "to": ("To",),
    "rows": ("Record", "Records", "Its record", "Row"),
}
_COLUMN_OF = {heading: column for column, headings in _COLUMNS.items() for heading in headings}
CSV_HEADER = ("list", *_COLUMNS, "detail")
# A page has at most 16 lists, so these keep it under 5 MB.
_MOST_BYTES, _LONGEST_CELL, _MARKUP_BYTES = 200_000, 1000, 40


@dataclass(frozen=True)
class Listing:
    """A redacted table. `key` names it in the CSV file."""

    key: str
    headings: Line
    lines: Sequence[Line]

    @property
    def shown(self) -> list[Line]:
        """As many of the first lines as a page has room for, with any very long cell cut."""
        lines, size = list[Line](), 0
        for line in self.lines[:MOST_ROWS]:
            lines.append(tuple(map(shortened, line)))
            size += sum(len(escape(cell).encode(errors="backslashreplace")) + _MARKUP_BYTES for cell in lines[-1])
            if size > _MOST_BYTES:
                break
        return lines


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def listings_csv(listings: Iterable[Listing]) -> str:
    return csv_text([CSV_HEADER, *(row for listing in listings for row in _rows(listing))])


def _rows(listing: Listing) -> Iterator[Line]:
    places = {_COLUMN_OF[heading]: n for n, heading in enumerate(listing.headings) if heading in _COLUMN_OF}
    others = [(n, heading) for n, heading in enumerate(listing.headings) if heading not in _COLUMN_OF]
    for line in listing.lines:
        detail = "; ".join(line[n] if len(others) == 1 else f"{heading}: {line[n]}" for n, heading in others)
        yield listing.key, *(line[places[column]] if column in places else "" for column in _COLUMNS), detail
