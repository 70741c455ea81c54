"""Measures what advice depends on: how much of an export was read, which fields it lacks, and how often it changes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from cmbench.advisor.missing_fields import CompletedWorld
from cmbench.advisor.redaction import is_restricted
from cmbench.collab.world import UNRECORDED, World
from cmbench.collab.world.load import Reading
from cmbench.inputs.files import name_key, words
from cmbench.inputs.status import RETIRED
from cmbench.inputs.table import Row, Table

_OPTIONAL = {"version", "written_on", "supersedes", "release_to", "critical"}
_YEAR = 365
_OFTEN = 0.05  # of the concepts in a year, or of the records


@dataclass(frozen=True)
class Profile:
    """Counts of a team's records.

    `usable` of the export's `rows` are current or past records with nothing amiss, and `faults` counts why the others
    are not, by field or setting. `lacking` has the share of records without each field. `revised` and `moved` count the
    concepts whose value or owner changed in the last year, and `history` says whether any change is on record at all.
    """

    rows: int
    usable: int
    faults: Counter[str]
    lacking: Mapping[str, float]
    records: int
    restricted: int
    concepts: int
    history: bool
    revised: int
    moved: int
    marked: int  # records that an unread column marks, or that are under `private_records`

    @property
    def too_little(self) -> bool:
        """Whether most rows are faulty or have no value, or nine in ten are that or left out by status."""
        return 2 * self.usable < self.rows - self.faults["keep"] or 10 * self.usable < self.rows

    @property
    def often_restricted(self) -> bool:
        return self.restricted >= max(1, _OFTEN * self.records)

    @property
    def moves_often(self) -> bool:
        return self.moved >= max(1, _OFTEN * self.concepts)

    @property
    def revises_often(self) -> bool:
        return self.revised >= max(1, _OFTEN * self.concepts)


def profile(reading: Reading, mended: CompletedWorld, causes: Mapping[str, Sequence[str]]) -> Profile:
    world, table, records = mended.recorded, reading.records, reading.world.records
    retired = [row for row in table.left_out if all(RETIRED.fullmatch(words(mark)) for mark in row.marks)]
    faults = Counter(keep=len(table.left_out) - len(retired), undefined=len(table.undefined), lost=table.lost)
    faults["subject"] = len(mended.oversized)
    for flaw in (flaw for flaw in mended.flaws if flaw.kind == "row"):
        tied = any(" is tied with " in cause for cause in causes.get(flaw.where, ()))
        faults.update("tied" if tied and name == "valid_from" else name for name in flaw.assumed if name != "source")
    # A row may have all that a record needs, and still be refused for another of its cells.
    refused = [{cause.partition(":")[0] for cause in causes.get(r.where, ())} & _OPTIONAL for r in world.records]
    faults.update(name for names in refused for name in sorted(names))
    without = {
        "owner": sum(world.owners.get(r.concept, "") in ("", UNRECORDED) for r in records),
        "valid_from": sum("valid_from" in r.defaulted for r in records),
        "source": sum("source" in r.defaulted or not r.source for r in records),
    }
    revisions, moves = list(_revisions(world, table, retired)), list(_moves(world, table))

    def lately(changes: Sequence[tuple[str, date]]) -> int:
        return len({concept for concept, day in changes if 0 <= (world.as_of - day).days < _YEAR})

    return Profile(
        len(records) + faults["keep"] + faults["undefined"] + table.lost,
        len(world.records) - sum(map(bool, refused)),
        +faults,
        {name: count / len(records) for name, count in without.items()},
        len(records),
        sum(is_restricted(r) and r.where not in table.closed_by_guess for r in records),
        len(world.concepts),
        bool(revisions or moves),
        lately(revisions),
        lately(moves),
        sum(record.maybe_restricted for record in records),
    )


def _revisions(world: World, table: Table, retired: Sequence[Row]) -> Iterator[tuple[str, date]]:
    """Each day on which a team gave a subject another value. Earlier versions count though `keep` leaves them out."""

    def term(row: Row) -> tuple[str, ...]:
        return name_key(row.text("name") or row.text("concept")), row.text("parent"), row.text("subject")

    series = defaultdict(list)
    for r in world.records:
        series[r.concept, r.subject, r.team].append((r.valid_from, r.value))
    earlier = [row for row in retired if not re.match("reject|declin|cancel|abgelehnt", words(" ".join(row.marks)))]
    keys = {r.where: (r.concept, r.subject, r.team) for r in world.records} if earlier else {}
    current = {term(row): keys[row.where] for row in table.rows if row.where in keys}
    for row in earlier:
        if (key := current.get(term(row))) and (day := row.day("valid_from")) and "valid_from" not in row.defaulted:
            series[key].append((day, row.text("value")))
    for (concept, *_), versions in series.items():
        yield from ((concept, day) for (_, old), (day, new) in pairwise(sorted(versions)) if old != new)


def _moves(world: World, table: Table) -> Iterator[tuple[str, date]]:
    """Each day on which a concept changed hands: its rows name a new owner, or the owner took it over."""
    named = {row.where: name_key(row.text("owner")) for row in table.rows if row.text("owner")}
    for (concept, _), records in world.subjects.items():
        in_order = sorted(records, key=lambda record: record.valid_from)
        first = next((record for record in in_order if record.team == world.owners[concept]), None)
        for before, after in pairwise(in_order):
            ended = after.supersedes == before.record_id or (before.valid_to or date.max) <= after.valid_from
            renamed = {before.where, after.where} <= named.keys() and named[before.where] != named[after.where]
            if (ended and after is first) or (renamed and before.valid_from < after.valid_from):
                yield concept, after.valid_from
