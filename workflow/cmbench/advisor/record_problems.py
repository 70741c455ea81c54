"""Finds the problems in a team's records, such as rival definitions and stale copies. Each names its rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from cmbench.advisor.listings import Line, Listing
from cmbench.advisor.missing_fields import CompletedWorld, row_of
from cmbench.advisor.redaction import Redactor, open_copies
from cmbench.collab.world import Item, Record, World
from cmbench.collab.world.resolve import covering, in_force, latest_of
from cmbench.inputs.access import means_restricted
from cmbench.text.quantities import same_value, value_key

Contest = tuple[list[Record], Record | None]  # each team's entry on a subject, and the record in force
_TEAM_HEADINGS = {"Team", "Teams", "Owner", "Held by", "Written about by"}
_DAY = timedelta(days=1)
_ROWS_ON_A_LINE = 1000  # a spreadsheet's cell holds 32,767 characters


@dataclass(frozen=True)
class RecordProblem(Listing):
    """One kind of problem in the records. `count` is of what its title names, which may take several lines each."""

    title: str
    meaning: str
    count: int


def record_problems(
    read: World, mended: CompletedWorld, unanswerable: Sequence[Item], redact: Redactor
) -> list[RecordProblem]:
    """Every kind of problem, found or not, with its lines redacted."""
    world, about, today = mended.recorded, ("Concept", "Subject"), list(_today(mended.recorded))

    def problem(key: str, title: str, meaning: str, headings: Line, found: Iterable[Line]) -> RecordProblem:
        lines = list(found)
        count = len({line[:2] for line in lines}) if key in ("ownerless", "rivals") else len(lines)
        return RecordProblem(
            key, headings, [_redacted(headings, line, redact) for line in lines], title, meaning, count
        )

    return [
        problem(
            "ownerless",
            "Concepts with no owner",
            "No shape can say who must be asked for a change, or whose record wins when teams disagree.",
            ("Concept", "In the catalogue", "Written about by", "Records"),
            _ownerless(read, world),
        ),
        problem(
            "rivals",
            "Rival definitions",
            "Subjects on which teams say different things today. The owner's record is the one in force.",
            (*about, "Held by", "Says", "Standing", "Record"),
            _rivals(today, redact),
        ),
        problem(
            "stale",
            "Stale copies",
            "A team's current entry differs from the one in force. It should update the entry or close it.",
            ("Team", *about, "Why", "Its record", "In force"),
            sorted(_stale(world, today), key=lambda line: line[0]),
        ),
        problem(
            "gaps",
            "Gaps in validity",
            "Days up to today that the owner's records leave uncovered, or everyone's where the owner has none.",
            (*about, "From", "To", "Records"),
            _gaps(world),
        ),
        problem(
            "overlaps",
            "Overlaps in validity",
            "Two of one team's records cover the same days. The later start wins; ending the other makes that plain.",
            (*about, "Team", "From", "To", "Records"),
            _overlaps(read, mended),
        ),
        problem(
            "unlisted",
            "Restricted records with no list",
            "These do not list the teams that may see them, so a shape would give them to every team or to none.",
            ("Concept", "Why it looks restricted", "Record"),
            _unlisted(read),
        ),
        problem(
            "unsettled",
            "Subjects that the rule cannot settle",
            "Several teams have a record for today and the owner has none, so none is in force until it writes one.",
            (*about, "Owner", "Teams", "Records"),
            _unsettled(world, today),
        ),
        problem(
            "unanswerable",
            "Questions with no single answer",
            "These count among your questions, and no shape can decide them until they or the records change.",
            ("Question", "Row"),
            ((redact.question(item), item.where) for item in unanswerable),
        ),
    ]


def _redacted(headings: Line, line: Line, redact: Redactor) -> Line:
    cells = dict(zip(headings, line, strict=True))
    if "Subject" in cells:
        cells["Concept"], cells["Subject"] = redact.subject(cells["Concept"], cells["Subject"])
    elif "Concept" in cells:
        cells["Concept"] = redact.concept(cells["Concept"])
    for heading in cells.keys() & _TEAM_HEADINGS:
        cells[heading] = redact.text(cells[heading])
    return tuple(cells.values())


def _rows(*records: Record) -> str:
    return f"row{'s' * (len(records) > 1)} " + ", ".join(row_of(r.where).removeprefix("row ") for r in records)


def _teams(records: Iterable[Record]) -> str:
    return ", ".join(dict.fromkeys(record.team for record in records if record.team))


def _ownerless(read: World, world: World) -> Iterator[Line]:
    about = defaultdict(list)
    for record in read.records:
        about[record.concept.casefold()].append(record)
    for concept in (concept for concept in world.concepts if not concept.owner):
        own = about[concept.concept.casefold()]
        for part in [own[n : n + _ROWS_ON_A_LINE] for n in range(0, len(own) or 1, _ROWS_ON_A_LINE)]:
            yield concept.concept, concept.where or "not listed", _teams(part), _rows(*part) if part else "none"


def _today(world: World) -> Iterator[Contest]:
    """The subjects that several teams cover today."""
    for (concept, _), records in world.subjects.items():
        dated, teams = covering(records, world.as_of), defaultdict(list)
        for record in dated:
            teams[record.team].append(record)
        if len(teams) > 1:
            entries = [entry for team, own in teams.items() if (entry := latest_of(own, team, world.as_of))]
            yield entries, in_force(dated, world.owners[concept], world.as_of)


def _rivals(today: Iterable[Contest], redact: Redactor) -> Iterator[Line]:
    for entries, current in today:
        if any(not same_value(entry.value, entries[0].value) for entry in entries):
            for entry in sorted(entries, key=lambda entry: entry is not current):
                agrees = current and same_value(entry.value, current.value)
                standing = (
                    "in force" if entry is current else "agrees" if agrees else "rival" if current else "unsettled"
                )
                yield entry.concept, entry.subject, entry.team, redact.value(entry), standing, _rows(entry)


def _stale(world: World, today: Iterable[Contest]) -> Iterator[Line]:
    for entries, current in today:
        if current is None:
            continue
        earlier = [r for r in world.competing(current) if r.team == current.team and r.valid_from < current.valid_from]
        first_to_say = {value_key(record.value): record for record in reversed(earlier)}
        for entry in (entry for entry in entries if not same_value(entry.value, current.value)):
            copied = first_to_say.get(value_key(entry.value))
            why = f"repeats the owner's earlier value ({_rows(copied)})" if copied else "differs from the owner's"
            yield entry.team, entry.concept, entry.subject, why, _rows(entry), _rows(current)


def _in_turn(records: Iterable[Record]) -> Iterator[tuple[Record, Record | None]]:
    """Pair the record that reaches furthest so far with the next to start, or with None after the last."""
    furthest, *others = sorted(records, key=lambda record: record.valid_from)
    for record in others:
        yield furthest, record
        furthest = record if _end(record) >= _end(furthest) else furthest
    yield furthest, None


def _end(record: Record) -> date:
    return record.valid_to or date.max


def _gaps(world: World) -> Iterator[Line]:
    for (concept, subject), records in world.subjects.items():
        for before, after in _in_turn([r for r in records if r.team == world.owners[concept]] or records):
            if _end(before) >= world.as_of:
                break
            if after is None:
                yield concept, subject, str(_end(before) + _DAY), "today", _rows(before)
            elif after.valid_from - _end(before) > _DAY:
                yield concept, subject, str(_end(before) + _DAY), str(after.valid_from - _DAY), _rows(before, after)


def _overlaps(read: World, mended: CompletedWorld) -> Iterator[Line]:
    """The overlaps among the rows as they were read, since two that start on one day overlap too."""
    series, dated = defaultdict(list), {record.where for record in mended.recorded.records}
    starts = {(r.concept, r.subject, r.team, r.valid_from) for r in mended.recorded.records}
    for r in read.records:
        tied = (r.concept, r.subject, r.team, r.valid_from) in starts and r.valid_from <= _end(r)
        if r.where in dated or tied:
            series[r.concept, r.subject, r.team].append(r)
    for about, records in series.items():
        for before, after in _in_turn(records):
            if after and after.valid_from <= (last := min(_end(before), _end(after))):
                yield *about, str(after.valid_from), "no end" if last == date.max else str(last), _rows(before, after)


def _unlisted(world: World) -> Iterator[Line]:
    for record in world.records:
        if record.critical and not record.release_to:
            yield record.concept, "it is marked critical", _rows(record)
        elif record.release_to and all(map(means_restricted, record.release_to)):
            yield record.concept, f"it is marked {record.release_to[0]!r}, which names no team", _rows(record)
    for copy, original in open_copies(world):
        yield copy.concept, f"it says the same as {_rows(original)}, which is restricted", _rows(copy)


def _unsettled(world: World, today: Iterable[Contest]) -> Iterator[Line]:
    for entries, current in today:
        if current is None and (owner := world.owners[entries[0].concept]):
            yield entries[0].concept, entries[0].subject, owner, _teams(entries), _rows(*entries)
