"""Reads a table in any format, and checks each row against its schema."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.inputs import damage
from cmbench.inputs.access import AccessColumn, access_column, means_everyone, possibly_closed
from cmbench.inputs.cells import date_range, means_no_end, means_nobody, read_cell, ticked
from cmbench.inputs.export_formats import FORMATS, decoded
from cmbench.inputs.files import label, name_key, tidy, words
from cmbench.inputs.grid import Line
from cmbench.inputs.header import Columns, some_of
from cmbench.inputs.limits import ITEM_ROWS, ROWS
from cmbench.inputs.markup import plain
from cmbench.inputs.row_filter import RowFilter
from cmbench.inputs.schemas import schema
from cmbench.inputs.sheet import Sheet, read_sheet
from cmbench.inputs.status import (
    UNREVIEWED,
    VOCABULARY,
    StatusColumn,
    Values,
    column_values,
    rows_in_words,
    status_column,
)

# Columns that a table of records has only where world.yaml maps them.
_NAMES = {"owner": {"format": "name"}, "parent": {"format": "name"}}


@dataclass(frozen=True)
class Options:
    """The settings of world.yaml for one table, under the same names."""

    columns: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)
    date_order: str | None = None
    encoding: str | None = None
    open_to_all: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    format: str | None = None
    skip_undefined: bool = False
    restrict_unknown: bool = False


@dataclass(frozen=True)
class Row:
    """The usable, non-empty cells of one row. Dates are ISO, and names have no markup; the rest stays as typed.

    `defaulted` names the cells that came from the defaults. `marks` has the cells that `open_to_all` does not list,
    or for which `keep` leaves the row out.
    """

    where: str
    number: int
    cells: dict[str, str]
    valid: bool
    defaulted: frozenset[str] = frozenset()
    marks: tuple[str, ...] = ()

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def day(self, column: str) -> date | None:
        return date.fromisoformat(self.cells[column]) if column in self.cells else None


@dataclass
class Table:
    """A table's rows and problems.

    `whole` is false when rows or columns were lost, so that a name's absence proves nothing.

    `left_out` has the rows that the filter did not keep, which are not judged. `statuses` and `access_columns` have the
    columns for which world.yaml lacks a setting. `unreadable` says that the file gave no text, or that its header lacks
    a column that world.yaml names. `guessed` has the rows that each unread column would restrict if it were access
    control. `undefined` has the terms that were skipped for having no value.
    """

    rows: list[Row] = field(default_factory=list)
    whole: bool = True
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: list[Row] = field(default_factory=list)
    statuses: list[StatusColumn] = field(default_factory=list)
    access_columns: list[AccessColumn] = field(default_factory=list)
    unreadable: bool = False
    guessed: dict[str, list[int]] = field(default_factory=dict)
    undefined: list[Row] = field(default_factory=list)
    lost: int = 0  # rows that could not be split into their cells
    headers: dict[str, str] = field(default_factory=dict)  # by field
    unread: list[str] = field(default_factory=list)
    closed_by_guess: set[str] = field(default_factory=set)  # the places of the rows that nothing else restricts

    def guessed_places(self) -> set[str]:
        numbers = {number for marked in self.guessed.values() for number in marked}
        return {row.where for row in (*self.rows, *self.undefined) if row.number in numbers}


def read_table(path: Path, name: str, options: Options) -> Table:
    """Read as much as possible of the table whose schema is called `name`, and collect its problems."""
    made_ids = ["record_id"] if options.columns.get("record_id") == "" else []
    configured = [*options.keep, *options.open_to_all, *options.ignore]
    columns = Columns(name, options.columns, supplied=[*options.defaults, *made_ids], filtered=configured)
    try:
        sheet = read_sheet(path, columns.fit, ITEM_ROWS if name == "items" else ROWS, options.encoding)
    except UserError as error:
        return Table(whole=False, problems=[str(error)], unreadable=True)
    sheet = decoded(sheet, options.format) if options.format else sheet
    table, header = Table(), sheet.header
    if path.suffix.lower() == ".jsonl" and not header.cells:
        table.problems = [f"{path}, row {line.number}: {line.fault}" for line in sheet.lines if line.fault]
    elif not columns.fit(header.cells):
        cause = f"has no header row with the columns {columns.expected()}; map other names under columns.{name}"
        table.problems = [f"{path}: {cause} in world.yaml, or let `cmbench init` propose them"]
    else:
        _read_rows(table, path, name, sheet, columns, options)
        return table
    table.whole = not table.problems
    return table


def _read_rows(table: Table, path: Path, name: str, sheet: Sheet, columns: Columns, options: Options) -> None:
    header, dialect, names = sheet.header, sheet.dialect, sheet.names
    keep = RowFilter(options.keep, names, f"keep.{name} in world.yaml")
    access = RowFilter(options.open_to_all, names, "open_to_all in world.yaml")
    causes = [*columns.faults(header.cells), *keep.faults, *access.faults]
    faults = [f"{path}, row {header.number or 1}: {cause}" for cause in causes]
    table.whole, table.problems, table.unreadable = not faults, [*faults], bool(keep.faults or access.faults)
    places, rules = columns.places(header.cells), _NAMES | schema(name)["properties"]
    required = [column for column in columns.required if column in places]
    fewest = max((places[column] + 1 for column in required), default=0)
    dated = next((places[column] for column in required if rules[column].get("format") == "date"), None)
    heading, kept = {column: header.cells[place] for column, place in places.items()}, list[Line]()
    owning = [column for column, place in places.items() if place == places.get("owner")]  # it may be `team` too
    ending, cut = damage.short_ending(sheet.lines, header, dialect) if dialect else ("", False)
    lone = _lone_terms(sheet.lines, places) if options.skip_undefined else set()
    seen, repeated = set[object](), list[int]()
    for line in sheet.lines:
        typed = {column: line.cell(place) for column, place in places.items()}
        if not line.fault and (typed == heading or not any(map(tidy, line.cells))):
            continue
        where = f"{path}, row {line.number}"
        if name == "records" and owning and means_nobody(typed["owner"]):
            typed |= dict.fromkeys(owning, "")
        defaults = {column: text for column, text in options.defaults.items() if not tidy(typed.get(column, ""))}
        typed |= defaults
        if options.columns.get("record_id") == "":
            typed["record_id"] = f"R-{line.number}"  # so that an id leads to its row, whatever the filter keeps
        cells, causes = _checked(typed, rules, required, options.date_order)
        fault = line.fault
        if dialect and not fault:
            if options.format != "jira":  # each of its comments starts with a date, as a row might
                # With no date to go by, any definition of two lines would pass for two short rows.
                sound = name == "records" and dated is None and not causes and len(line.cells) == len(header.cells)
                least = len(header.cells) if sound else fewest
                fault = damage.stray_quotes(line, header, dialect, least, dated, bool(causes))
            fault = fault or damage.overflow(line, header, bool(causes))
            fault = fault or (ending if cut and line is sheet.lines[-1] else "")
        if fault := fault or keep.fault(line):
            table.whole, table.lost, causes = False, table.lost + 1, [fault]
        elif keep.keeps(line):
            kept.append(line)
            row = Row(
                where, line.number, cells, not causes and not faults, frozenset(defaults), (*access.others(line),)
            )
            if line.number in lone and not tidy(typed.get("value", "")):
                table.undefined.append(row)
                continue
            if options.columns.get("record_id") == "":  # with no ids, a row that repeats another says nothing new
                if (whole := tuple(map(tidy, line.cells))) in seen:
                    repeated.append(kept.pop().number)
                    continue
                seen.add(whole)
            table.rows.append(row)
        else:
            table.left_out.append(
                Row(where, line.number, cells, not causes, frozenset(defaults), (*keep.others(line),))
            )
            continue
        table.problems += [f"{where}: {cause}" for cause in causes]

    if ending and not cut:
        table.warnings.append(f"{path}, row {sheet.lines[-1].number}: {ending}")
    for cause, misspelt in keep.unmatched(sheet.lines):
        (table.problems if misspelt or not kept else table.warnings).append(f"{path}: {cause}")
    if table.left_out:
        numbers = {row.number for row in table.left_out}
        values = keep.dropped([line for line in sheet.lines if line.number in numbers])
        table.notes.append(f"{path}: keep.{name} leaves out {rows_in_words(sorted(numbers))}, with {values}")
    table.warnings += [
        f"{path}: only rows with {some_of(map(repr, values))} under {column!r} are read, and they count as in force"
        for column, values in options.keep.items()
        if any(values) and all(UNREVIEWED.fullmatch(words(value)) for value in values)
    ]
    if repeated:
        table.notes.append(f"{path}: a row that repeats another is read once: {rows_in_words(repeated)}")
    if skipped := [row.number for row in table.undefined]:
        table.notes.append(f"{path}: a term with no value is left out: {rows_in_words(skipped)}")
    table.headers, table.unread = heading, columns.unread(header.cells)
    if table.unread:
        table.notes.append(f"{path}: these columns are not read: {some_of(map(repr, table.unread))}")
    if marked := [row.number for row in table.rows if row.marks]:
        table.notes.append(f"{path}: open_to_all restricts {rows_in_words(marked)}")
    _add_parents(table, path)
    _find_unconfigured(table, name, column_values(names, kept, _unmapped(table, names, places)), options)
    if options.restrict_unknown:
        _restrict_guessed(table)
    effect = "only the writer may see {}" if options.restrict_unknown else "cmbench treats {} as private"
    table.warnings += [
        f"{path}: the column {column!r} may say who can see a row, so {effect.format(rows_in_words(marked))}. "
        "If it says no such thing, name it under ignore in world.yaml. "
        "If it does, list its open values under open_to_all."
        for column, marked in table.guessed.items()
    ]


def _lone_terms(lines: Sequence[Line], places: Mapping[str, int]) -> set[int]:
    """The rows of the terms to which no row gives a value. Among versions, an empty one may be a withdrawal."""
    if not {"concept", "value"} <= places.keys():
        return set()
    named = [places[column] for column in ("concept", "parent") if column in places]
    keys = {line.number: tuple(name_key(plain(tidy(line.cell(n)))) for n in named) for line in lines}
    defined = {keys[line.number] for line in lines if tidy(line.cell(places["value"]))}
    return {number for number, key in keys.items() if key[0] and key not in defined}


def _restrict_guessed(table: Table) -> None:
    places = table.guessed_places()
    plain_rows = (
        row for row in table.rows if not (row.marks or row.text("release_to") or ticked(row.text("critical")))
    )
    table.closed_by_guess = places & {row.where for row in plain_rows}
    for rows in (table.rows, table.undefined):
        rows[:] = [replace(row, marks=(*row.marks, "Restricted")) if row.where in places else row for row in rows]


def _unmapped(table: Table, names: Sequence[str], places: Mapping[str, int]) -> set[str]:
    """The columns that are not read, and that of `critical` if a row that it marks is open to every team."""
    lists = (row.text("release_to") for row in table.rows if ticked(row.text("critical")))
    exposed = any(not listed or means_everyone(listed) for listed in lists)
    read = {place for column, place in places.items() if not (column == "critical" and exposed)}
    return {column for place, column in enumerate(names) if place not in read}


def _find_unconfigured(table: Table, name: str, columns: Iterable[tuple[str, Values]], options: Options) -> None:
    """Record the status and access columns for which world.yaml has no setting. A list of tags may be both."""
    counts = Counter(name_key(row.text("concept")) for row in table.rows)
    rivalled = {row.number for row in table.rows if name == "records" and counts[name_key(row.text("concept"))] > 1}
    successors = _successors(table.rows) if name == "records" else {}
    known = set(map(label, [*options.keep, options.columns.get("critical", "critical")]))
    for column, values in columns:
        if describes(column, options.format):
            continue
        if label(column) not in map(label, [*options.keep, *options.ignore]):
            table.statuses += filter(None, [status_column(column, values, rivalled, successors)])
        if name == "records" and label(column) not in map(label, [*options.open_to_all, *options.ignore]):
            if access := access_column(column, values):
                table.access_columns.append(access)
            elif label(column) not in known and (numbers := possibly_closed(column, values)):
                table.guessed[column] = numbers


def describes(column: str, export_format: str | None) -> bool:
    """Whether a header is known to be neither a status nor access control, whatever stands under it."""
    return bool(VOCABULARY.search(name := words(column)) or (export_format and FORMATS[export_format].describing(name)))


def _successors(rows: Sequence[Row]) -> dict[int, int]:
    """Map the number of each row that has no end to that of its writer's next row on the same subject."""
    keyed = [([name_key(row.text(column)) for column in ("concept", "subject", "team")], row) for row in rows]
    keyed.sort(key=lambda pair: (pair[0], pair[1].text("valid_from")))
    return {a.number: b.number for (key, a), (other, b) in pairwise(keyed) if key == other and not a.text("valid_to")}


def _add_parents(table: Table, path: Path) -> None:
    """Add the parent to each name that stands under several, since those are different concepts."""
    parents: dict[str, set[str]] = {}
    for row in table.rows:
        parents.setdefault(name_key(row.text("concept")), set()).add(name_key(row.text("parent")))
    numbers = []
    for place, row in enumerate(table.rows):
        if (concept := row.text("concept")) and row.text("parent") and len(parents[name_key(concept)]) > 1:
            parent = re.sub("^https?://", "", row.text("parent"))  # or the catalogue would read it as a link's markup
            table.rows[place] = replace(
                row, cells=row.cells | {"concept": plain(f"{concept} ({parent})"), "name": concept}
            )
            numbers.append(row.number)
    if numbers:
        table.notes.append(
            f"{path}: one name has several parents, so each is its own concept: {rows_in_words(numbers)}"
        )


def _checked(
    typed: dict[str, str], rules: dict[str, Any], required: list[str], date_order: str | None
) -> tuple[dict[str, str], list[str]]:
    """Validate a row, and return its clean cells and its faults.

    A row's schema is flat, so this is many times faster than the general validator.
    """
    cells, faults = dict[str, str](), dict[str, str]()
    start, end = date_range(typed.get("valid_from", ""))
    parts = [*(typed | {"valid_from": start} if start else typed).items(), ("valid_to", end)]
    for column, cell in parts:
        if column == "valid_to" and means_no_end(cell):
            continue
        try:
            text = cell and read_cell(cell, rules.get(column, {}), column in required, date_order)
            if text and cells.setdefault(column, text) != text:
                raise UserError(f"is {cells[column]}, but the range in valid_from ends on {text}")
        except UserError as error:
            faults[column] = f"{column}: {error}"
    missing = [column for column in required if column not in cells and column not in faults]
    absence = [f"{', '.join(missing)} {'is' if len(missing) == 1 else 'are'} missing"] if missing else []
    return cells, [*absence, *faults.values()]
