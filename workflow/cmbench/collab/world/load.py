"""Reads a user's world folder into a `World`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from cmbench.collab.world import Item, Restatement, World
from cmbench.collab.world.assemble import RowBuilder
from cmbench.collab.world.folder import REQUIRED, SETTINGS, TABLES, find_tables
from cmbench.collab.world.items import generate_items, generate_restatements
from cmbench.collab.world.names import Names, derive_teams
from cmbench.collab.world.required_settings import missing_settings
from cmbench.collab.world.settings import Settings, read_settings
from cmbench.collab.world.stored import stored_world
from cmbench.errors import refuse
from cmbench.inputs.cells import means_nobody
from cmbench.inputs.limits import RECORDS_ON_A_SUBJECT, TEAMS, beyond
from cmbench.inputs.table import Row, Table, read_table

# Not the folder's name: contexts show the name, and must stay the same when a folder is moved.
UNNAMED = "Organisation"


@dataclass(frozen=True)
class Reading:
    """The result of reading a world: as much as could be built, and its problems.

    Use the world only if there are none.

    `doubtful` has the places of the items and scenarios whose answers depend on a row that has a problem. `flawed` has
    the places of the rows that were built despite a problem, with stand-ins for what they lack. `blocking` has the
    problems that put every row in doubt, so that nothing may be concluded from any. `records` is the table as it was
    read, with the rows that did not become records. `has_settings` is false if world.yaml could not be parsed.
    """

    world: World
    problems: list[str]
    doubtful: frozenset[str]
    flawed: frozenset[str] = frozenset()
    blocking: Sequence[str] = ()
    records: Table = field(default_factory=Table)
    has_settings: bool = True


def load_world(folder: Path) -> World:
    """Read a world, refusing broken rows and unknown names. `checks.consistency` checks its logic."""
    reading = read_world(folder)
    refuse(reading.problems)
    return reading.world


def read_world(folder: Path) -> Reading:
    """Read as much of a world as possible, and collect its problems instead of raising them."""
    # A run's frozen world is read as the run reads it, so no later rule of the importer's can refuse or change it.
    if folder.name == "world" and folder.is_dir() and (folder.parent / "key.json").is_file():
        return Reading(stored_world(folder), [], frozenset())
    problems, notes = list[str](), list[str]()
    paths = find_tables(folder, problems)
    blocking = list[str]()
    settings = read_settings(folder / SETTINGS, blocking)
    tables = {name: _table(name, path, settings, notes) for name, path in paths.items()}
    if settings.encoding:
        _recode(tables["concepts"], tables["records"], settings.encoding)
    _settle_owners(tables["concepts"], tables["records"], settings)
    for table in tables.values():
        (blocking if table.unreadable else problems).extend(table.problems)
    if not blocking:  # or the ruling may be there, and only be unread
        blocking += missing_settings(folder / SETTINGS, settings, tables)
    rows = {name: tables[name].rows if name in tables else [] for name in TABLES}

    teams = settings.teams or derive_teams(rows["concepts"], rows["records"], notes)
    as_of = settings.as_of or _last_day(tables["records"], notes)
    if not settings.name:
        notes.append(f"world.yaml sets no name, so the contexts are headed {UNNAMED!r}")
    whole = bool(settings.teams) or tables["records"].whole
    advice = f"; add it to teams in {SETTINGS}" if settings.teams else ", which has no record"
    known = Names("team", teams, whole=whole, advice=advice, listed=True)
    build = RowBuilder(tables, known, as_of, settings.private_records)
    blocking += (f"{folder / SETTINGS}: private_records: {fault}" for fault in build.unknown_private)
    world = World(
        settings.name or UNNAMED,
        as_of,
        teams,
        concepts=tuple(map(build.concept, rows["concepts"])),
        records=tuple(map(build.record, rows["records"])),
        documents=tuple(map(build.document, rows["documents"])),
        items=tuple(map(build.item, rows["items"])),
        restatements=tuple(map(build.restatement, rows["restatements"])),
        scoped=settings.scoped,
        notes=tuple(notes),
        warnings=tuple(warning for table in tables.values() for warning in table.warnings),
    )
    oversized = _oversized(folder, world)
    if problems := [*blocking, *problems, *build.problems, *oversized]:
        if not settings.valid and not settings.as_of:
            build.flawed.update(row.where for row in rows["items"] if not row.text("as_of"))
        judged = not oversized and all(tables[name].whole and rows[name] for name in REQUIRED)
        asked = (*world.items, *world.restatements)
        doubtful = _affected_by(world, build.flawed) if judged else frozenset(question.where for question in asked)
        return Reading(world, problems, doubtful, frozenset(build.flawed), blocking, tables["records"], settings.parsed)
    if "items" not in tables:
        world = replace(world, items=generate_items(world))
    if "restatements" not in tables:
        world = replace(world, restatements=generate_restatements(world))
    return Reading(world, [], frozenset(), records=tables["records"])


def _table(name: str, path: Path | None, settings: Settings, notes: list[str]) -> Table:
    if path is None:
        return Table(whole=False)
    table = read_table(path, name, settings.of(name))
    if name in (*REQUIRED, "items") and not table.rows and not table.problems:
        advice = "; delete it to have items generated" if name == "items" else ""
        cause = f" that keep.{name} in {SETTINGS} keeps" if table.left_out else advice
        table.problems.append(f"{path}: has no rows{cause}")
    notes += table.notes
    return table


def _recode(concepts: Table, records: Table, encoding: str) -> None:
    """Migrate a catalogue that an earlier release drafted from an export which it took for Windows-1252."""
    names = {row.text(column) for row in records.rows for column in ("concept", "owner")}
    meant = {name.encode(encoding, "replace").decode("cp1252", "replace"): name for name in names}
    meant = {garbled: name for garbled, name in meant.items() if garbled not in names}
    for row in concepts.rows:
        row.cells.update({column: meant[cell] for column, cell in row.cells.items() if cell in meant})


def _settle_owners(concepts: Table, records: Table, settings: Settings) -> None:
    """Blank each owner that is no one team, unless world.yaml lists it as one, and drop rows that repeat another."""
    listed, writers = Names("team", settings.teams), Names("team", (row.text("team") for row in records.rows))
    rows = list[Row]()
    for row in concepts.rows:
        if (owner := row.text("owner")) and owner not in listed and (cause := _no_team(owner, writers)):
            concepts.problems.append(
                f"{row.where}: owner is missing, since {owner!r} {cause}. Name the one team that owns the concept. "
                f"If that is a team's name, list it with the others under teams in {SETTINGS}."
            )
            row = replace(row, cells=row.cells | {"owner": ""}, valid=False)
        rows.append(row)
    concepts.rows = list(
        {(r.text("concept") or r.where, r.text("owner"), r.text("role")): r for r in rows[::-1]}.values()
    )
    concepts.rows.sort(key=lambda row: row.number)


def _no_team(owner: str, writers: Names) -> str:
    """Why an owner's cell does not name one team, or "" if it does."""
    # NA is an empty cell as R writes it, unless a team of that name writes records.
    if means_nobody(owner) or (owner == "NA" and owner not in writers):
        return "only holds its place"
    if owner not in writers and all(part.strip() in writers for part in re.split(r"[;,/|]| or ", owner.rstrip("?"))):
        return "does not settle on one team"
    return ""


def _last_day(records: Table, notes: list[str]) -> date:
    """The latest start or write date, used as today when none is set. The clock would not be reproducible."""
    days = [day for row in records.rows for column in ("valid_from", "written_on") if (day := row.day(column))]
    if days:
        notes.append(f"world.yaml sets no as_of, so today is {max(days)}, the latest valid_from or written_on")
    return max(days, default=date.min)


def _oversized(folder: Path, world: World) -> list[str]:
    problems = [
        f"{records[RECORDS_ON_A_SUBJECT].where}: {concept} / {subject} {beyond(RECORDS_ON_A_SUBJECT, 'records')}"
        for (concept, subject), records in world.subjects.items()
        if concept and subject and len(records) > RECORDS_ON_A_SUBJECT
    ]
    return problems + ([f"{folder}: {beyond(TEAMS, 'teams')}"] if len(world.teams) > TEAMS else [])


def _affected_by(world: World, flawed: set[str]) -> frozenset[str]:
    """The places of the items and scenarios whose answers depend on a row with a problem."""
    # An empty name stands for any: a record with an unknown concept might belong to each one.
    shaky = {(r.concept if r.concept in world.owners else "", r.subject) for r in world.records if r.where in flawed}
    shaky |= {(concept.concept, "") for concept in world.concepts if concept.where in flawed}
    questions: list[Item | Restatement] = [*world.items, *world.restatements]
    return frozenset(
        asked.where
        for asked in questions
        if asked.where in flawed
        or any((concept, subject) in shaky for concept in (asked.concept, "") for subject in (asked.subject, ""))
    )
