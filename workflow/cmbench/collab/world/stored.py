"""Writes a world as the files that a run freezes, and reads them back.

Nothing here is lenient, and nothing comes from the importer, so that no change to it can change a sealed run.
"""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from cmbench.collab.world import Change, Concept, Document, Item, Record, Restatement, World
from cmbench.errors import UserError
from cmbench.text.spreadsheet import csv_text, unguarded

_TABLES: dict[str, tuple[type, str]] = {
    "concepts": (Concept, "concept owner role"),
    "records": (
        Record,
        "record_id concept subject value version valid_from valid_to written_on team source supersedes release_to "
        "critical",
    ),
    "documents": (Document, "source title"),
    "items": (Item, "item_id family concept subject as_of team question"),
    "restatements": (Restatement, "scenario_id concept subject team value effective source"),
    "changes": (Change, "concept former_owner former_role former_reader"),
}
_OPTIONAL = "changes"  # it has a file only if it has rows
# Any other column is text.
_TYPES: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("valid_from", "written_on", "as_of", "effective"), date.fromisoformat),
    "valid_to": lambda cell: date.fromisoformat(cell) if cell else None,
    "version": int,
    "release_to": lambda cell: tuple(cell.split(";")) if cell else (),
    "critical": {"yes": True, "": False}.__getitem__,
}


def world_files(world: World) -> dict[str, str]:
    """A world's files by name, with generated rows included. They read back to an equal world."""
    header = {"name": world.name, "as_of": world.as_of, "teams": list(world.teams)}
    header |= {"subjects": "scopes"} if world.scoped else {}
    if private := [record.record_id for record in world.records if record.maybe_restricted]:
        header["private_records"] = private  # the column that marked them is not written
    files = {"world.yaml": yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}
    for name in (name for name in _TABLES if name != _OPTIONAL or world.changes):
        columns = _TABLES[name][1].split()
        rows = ([_cell(getattr(row, column)) for column in columns] for row in getattr(world, name))
        files[f"{name}.csv"] = csv_text([columns, *rows])
    return files


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return ";".join(value)
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)


def stored_world(folder: Path) -> World:
    path = folder / "world.yaml"
    try:
        header = yaml.load(path.read_bytes(), yaml.BaseLoader)
        name, as_of, teams = header["name"], date.fromisoformat(header["as_of"]), tuple(header["teams"])
        private = set(header.get("private_records", ()))
    except (OSError, yaml.YAMLError, ValueError, LookupError, TypeError):
        raise _altered(str(path)) from None
    present = (table for table in _TABLES if table != _OPTIONAL or (folder / f"{table}.csv").exists())
    tables: dict[str, Any] = {table: tuple(_rows(folder / f"{table}.csv", *_TABLES[table])) for table in present}
    tables["records"] = tuple(
        replace(r, maybe_restricted=True) if r.record_id in private else r for r in tables["records"]
    )
    return World(name, as_of, teams, **tables, scoped=header.get("subjects") == "scopes")


def _rows(path: Path, kind: type, spelt: str) -> Iterator[Any]:
    columns, where = spelt.split(), str(path)
    try:
        header, *rows = csv.reader(io.StringIO(path.read_bytes().decode()), strict=True)
        if header != columns:
            raise _altered(f"{path}, row 1")
        for number, row in enumerate(rows, start=2):
            where = f"{path}, row {number}"
            cells = zip(columns, map(unguarded, row), strict=True)
            yield kind(**{column: _TYPES.get(column, str)(cell) for column, cell in cells}, where=where)
    except (OSError, csv.Error, ValueError, KeyError):
        raise _altered(where) from None


def _altered(where: str) -> UserError:
    return UserError(f"{where}: is not as the run froze it; restore the file from a copy")
