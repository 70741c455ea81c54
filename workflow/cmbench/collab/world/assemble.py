"""Builds a world's concepts, records and items from table rows, with every name in its declared spelling."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from cmbench.collab.world import Concept, Document, Item, Record, Restatement
from cmbench.collab.world.families import is_answerable
from cmbench.collab.world.names import Names, narrowed, release_list
from cmbench.inputs.cells import NOTHING
from cmbench.inputs.table import Row, Table


class RowBuilder:
    """Builds an object from each row, even a faulty one, so that its logic can be checked.

    `flawed` has the faulty rows' places.

    Where such a row lacks a cell it gets a stand-in that is unlike any other row's, and so causes no second problem.
    """

    def __init__(self, tables: Mapping[str, Table], teams: Names, as_of: date, private: Sequence[str]) -> None:
        self.problems: list[str] = []
        self.flawed = {row.where for table in tables.values() for row in table.rows if not row.valid}
        self._teams, self._as_of, self._marked = teams, as_of, tables["records"].guessed_places()

        def names(kind: str, table: str, column: str, advice: str = "") -> Names:
            found = [row.text(column) for row in tables[table].rows]
            whole = tables[table].whole and bool(found)
            return Names(kind, found, whole=whole, advice=advice, listed=kind != "subject")

        self._concepts = names("concept", "concepts", "concept", "; give it an owner in the concepts table")
        self._subjects = names("subject", "records", "subject")
        self._sources = names("source", "records", "source")
        self._ids = names("record", "records", "record_id")
        # An approved record may well supersede an archived one that the row filter leaves out.
        self._left_out = Names("record", (row.text("record_id") for row in tables["records"].left_out))
        self._private = set(map(self._ids.spelt, private))
        self.unknown_private = [*filter(None, (self._ids.fault(n) for n in private if n not in self._left_out))]

    def concept(self, row: Row) -> Concept:
        owner = self._known(self._teams, row, row.text("owner"))
        return Concept(self._concepts.spelt(_needed(row, "concept")), owner, row.text("role"), where=row.where)

    def record(self, row: Row) -> Record:
        start, earlier = _needed_day(row, "valid_from"), row.text("supersedes")
        if (earlier.casefold() in NOTHING or earlier in self._left_out) and earlier not in self._ids:
            earlier = ""
        listed = [self._known(self._teams, row, team) for team in release_list(row.text("release_to"), self._teams)]
        readers = narrowed(listed, row.marks, self._teams.spelt(row.text("team")), self._teams)
        record_id = self._ids.spelt(_needed(row, "record_id"))
        return Record(
            record_id=record_id,
            value=row.text("value"),
            version=int(float(row.text("version").lstrip("vV").replace(",", ".") or 1)),
            valid_from=start,
            valid_to=row.day("valid_to"),
            written_on=row.day("written_on") or start,
            source=self._sources.spelt(row.text("source")),
            **self._about(row),
            supersedes=self._known(self._ids, row, earlier),
            release_to=tuple(dict.fromkeys(readers)),
            critical=row.text("critical").casefold() in ("yes", "y", "true", "1", "1.0", "x", "t"),
            defaulted=row.defaulted,
            maybe_restricted=row.where in self._marked or record_id in self._private,
        )

    def document(self, row: Row) -> Document:
        return Document(self._sources.spelt(_needed(row, "source")), row.text("title"), where=row.where)

    def item(self, row: Row) -> Item:
        return Item(
            item_id=_needed(row, "item_id"),
            family=row.text("family").upper(),
            as_of=row.day("as_of") or self._as_of,
            question=row.text("question"),
            **self._about(row),
        )

    def restatement(self, row: Row) -> Restatement:
        return Restatement(
            scenario_id=_needed(row, "scenario_id"),
            value=row.text("value"),
            effective=_needed_day(row, "effective"),
            source=row.text("source"),
            **self._about(row),
        )

    def _about(self, row: Row) -> dict[str, Any]:
        # A GAP item may ask about a concept that the organisation has never heard of.
        gap, concept = not is_answerable(row.text("family").upper()), row.text("concept")
        return {
            "concept": self._concepts.spelt(concept) if gap else self._known(self._concepts, row, concept),
            "subject": self._subjects.spelt(row.text("subject")),
            "team": self._known(self._teams, row, row.text("team")),
            "where": row.where,
        }

    def _known(self, names: Names, row: Row, name: str) -> str:
        if fault := names.fault(name):
            self.problems.append(f"{row.where}: {fault}")
            self.flawed.add(row.where)
        return names.spelt(name)


def _needed(row: Row, column: str) -> str:
    return row.text(column) or f"row {row.number}"


def _needed_day(row: Row, column: str) -> date:
    return row.day(column) or date.min + timedelta(days=row.number % 500_000)
