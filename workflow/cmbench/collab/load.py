"""A world folder to a `World`, and back."""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from cmbench.collab.items import generate_items, generate_restatements
from cmbench.collab.world import Concept, Document, Item, Record, Restatement, World
from cmbench.errors import UserError, refuse
from cmbench.inputs.schemas import schema, suggestion, violations
from cmbench.inputs.table import Row, iso_date, read_table
from cmbench.inputs.text import read_yaml, tidy

_TABLES = ("concepts", "records", "documents", "items", "restatements")
_REQUIRED = _TABLES[:2]


class _Names:
    """Gives each name its declared spelling, whatever its case, and notes the ones never declared."""

    def __init__(self, kind: str, declared: Iterable[str], problems: list[str]) -> None:
        self._kind, self._problems = kind, problems
        self._spelling: dict[str, str] = {}
        for name in declared:
            self._spelling.setdefault(name.casefold(), name)

    def spelt(self, name: str) -> str:
        return self._spelling.get(name.casefold(), name)

    def known(self, row: Row, name: str) -> str:
        if name and name.casefold() not in self._spelling:
            hint = suggestion(name, list(self._spelling.values()))
            self._problems.append(f"{row.where}: unknown {self._kind} {name!r}{hint}")
        return self.spelt(name)


def load_world(folder: Path) -> World:
    """Read a world, refusing broken rows and unknown names. Its logic is checked by `checks.world`."""
    header = _read_header(folder / "world.yaml")
    problems = _misnamed(folder)
    refuse(problems)
    tables = {
        name: read_table(folder / f"{name}.csv", name, header.get("date_order"), problems)
        for name in _TABLES
        if name in _REQUIRED or (folder / f"{name}.csv").exists()
    }
    refuse(problems)
    refuse([f"{folder / name}.csv: has no rows" for name in (*_REQUIRED, "items") if tables.get(name) == []])
    world = _build(header, tables, problems)
    refuse(problems)
    if "items" not in tables:
        world = replace(world, items=generate_items(world))
    if "restatements" not in tables:
        world = replace(world, restatements=generate_restatements(world))
    return world


def _misnamed(folder: Path) -> list[str]:
    """Items.csv or items.xlsx in place of items.csv would otherwise pass for an absent file, and be generated."""
    return [
        f"{path}: is not read; save it as {path.stem.lower()}.csv"
        for path in sorted(folder.glob("*.*"))
        if path.stem.lower() in _TABLES and not (folder / f"{path.stem.lower()}.csv").exists()
    ]


def _read_header(path: Path) -> dict[str, Any]:
    header = read_yaml(path, typed=False)
    refuse([f"{path}: {cause}" for cause in violations("world", {} if header is None else header)])
    teams = tuple(tidy(team) for team in header["teams"])
    folded = [team.casefold() for team in teams]
    refuse([f"{path}: duplicate team {team!r}" for n, team in enumerate(teams) if folded[n] in folded[:n]])
    try:
        as_of = date.fromisoformat(iso_date(header["as_of"], header.get("date_order")))
    except UserError as error:
        raise UserError(f"{path}: as_of: {error}") from None
    return {**header, "name": tidy(header["name"]), "teams": teams, "as_of": as_of}


def _build(header: dict[str, Any], tables: dict[str, list[Row]], problems: list[str]) -> World:
    teams = _Names("team", header["teams"], problems)
    concepts = _Names("concept", (row.text("concept") for row in tables["concepts"]), problems)
    subjects = _Names("subject", (row.text("subject") for row in tables["records"]), problems)
    sources = _Names("source", (row.text("source") for row in tables["records"]), problems)
    ids = _Names("record", (row.text("record_id") for row in tables["records"]), problems)

    def about(row: Row) -> dict[str, Any]:
        # A GAP item may ask about a concept that the organisation has never heard of.
        gap, concept = row.text("family").upper() == "GAP", row.text("concept")
        return {
            "concept": concepts.spelt(concept) if gap else concepts.known(row, concept),
            "subject": subjects.spelt(row.text("subject")),
            "team": teams.known(row, row.text("team")),
            "where": row.where,
        }

    def concept(row: Row) -> Concept:
        name, owner = concepts.spelt(row.text("concept")), teams.known(row, row.text("owner"))
        return Concept(name, owner, row.text("role"), where=row.where)

    def record(row: Row) -> Record:
        listed = filter(None, map(str.strip, row.text("release_to").split(";")))
        return Record(
            record_id=ids.spelt(row.text("record_id")),
            value=row.text("value"),
            version=int(float(row.text("version").lstrip("vV").replace(",", ".") or 1)),
            valid_from=row.day("valid_from"),
            valid_to=row.day("valid_to") if row.text("valid_to") else None,
            written_on=row.day("written_on" if row.text("written_on") else "valid_from"),
            source=sources.spelt(row.text("source")),
            supersedes=ids.known(row, row.text("supersedes")),
            release_to=tuple(dict.fromkeys(teams.known(row, team) for team in listed)),
            critical=row.text("critical").casefold() in ("yes", "y", "true", "1"),
            **about(row),
        )

    def document(row: Row) -> Document:
        return Document(sources.spelt(row.text("source")), row.text("title"), where=row.where)

    def item(row: Row) -> Item:
        as_of = row.day("as_of") if row.text("as_of") else header["as_of"]
        return Item(
            row.text("item_id"), row.text("family").upper(), as_of=as_of, question=row.text("question"), **about(row)
        )

    def restatement(row: Row) -> Restatement:
        change: dict[str, Any] = {
            "value": row.text("value"),
            "effective": row.day("effective"),
            "source": row.text("source"),
        }
        return Restatement(row.text("scenario_id"), **change, **about(row))

    return World(
        header["name"],
        header["as_of"],
        header["teams"],
        concepts=tuple(map(concept, tables["concepts"])),
        records=tuple(map(record, tables["records"])),
        documents=tuple(map(document, tables.get("documents", []))),
        items=tuple(map(item, tables.get("items", []))),
        restatements=tuple(map(restatement, tables.get("restatements", []))),
    )


def world_files(world: World) -> dict[str, str]:
    """The world as clean files, generated rows included, which load back to an equal world."""
    header = {"name": world.name, "as_of": world.as_of, "teams": list(world.teams)}
    files = {"world.yaml": yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}
    for name in _TABLES:
        columns, text = list(schema(name)["properties"]), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(getattr(row, column)) for column in columns] for row in getattr(world, name))
        files[f"{name}.csv"] = text.getvalue()
    return files


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return ";".join(value)
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)
