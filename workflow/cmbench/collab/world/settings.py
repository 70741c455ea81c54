"""Reads world.yaml, in which every key is optional."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from cmbench.collab.world.folder import TABLES
from cmbench.errors import UserError
from cmbench.inputs.cells import read_cell
from cmbench.inputs.files import label, parse_yaml, read_bytes, read_text, tidy
from cmbench.inputs.limits import YAML_BYTES
from cmbench.inputs.markup import plain
from cmbench.inputs.schemas import schema, suggestion, violations
from cmbench.inputs.table import Options
from cmbench.text.dates import iso_date


@dataclass(frozen=True)
class Settings:
    """The settings of world.yaml. `valid` is false when part of the file was refused, and `parsed` when all was."""

    name: str = ""
    as_of: date | None = None
    teams: tuple[str, ...] = ()
    date_order: str | None = None
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    defaults: dict[str, dict[str, str]] = field(default_factory=dict)
    keep: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    encoding: str | None = None
    valid: bool = True
    scoped: bool = False
    open_to_all: dict[str, list[str]] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    format: str | None = None
    skip_undefined: bool = False
    restrict_unknown: bool = False
    private_records: Sequence[str] = ()
    parsed: bool = True

    def of(self, table: str) -> Options:
        columns, defaults = self.columns.get(table, {}), self.defaults.get(table, {})
        options = Options(
            columns, defaults, self.keep.get(table, {}), self.date_order, self.encoding, ignore=self.ignore
        )
        if table != "records":
            return options
        options = replace(options, open_to_all=self.open_to_all, restrict_unknown=self.restrict_unknown)
        return replace(options, format=self.format, skip_undefined=self.skip_undefined)


def read_settings(path: Path, problems: list[str]) -> Settings:
    """Read every valid key, and add the others to `problems`, so that one mistake does not hide the rest."""
    if not os.path.lexists(path):
        return Settings()
    try:
        text = read_text(path, limit=YAML_BYTES, encoding=_own_encoding(path), settable=True)
        typed = parse_yaml(path, text, typed=False) or {}
        if not isinstance(typed, dict):
            raise UserError(f"{path}: must hold lines such as `as_of: 2026-09-07`")
    except UserError as error:
        problems.append(str(error))
        return Settings(valid=False, parsed=False)
    causes: list[str] = []
    given: dict[str, Any] = {}
    for key, value in _respelt(typed, list(schema("world")["properties"]), "", causes).items():
        if value not in ("", "~", "null"):
            value = label(value).replace("first", "-first") if key == "date_order" and isinstance(value, str) else value
            causes += (wrong := violations("world", {key: value}))
            given |= {} if wrong else {key: value}
    as_of, order = None, given.get("date_order")
    try:
        as_of = date.fromisoformat(iso_date(tidy(given["as_of"]), order)) if "as_of" in given else None
    except UserError as error:
        causes.append(f"as_of: {error}")
    if (encoding := given.get("encoding")) and (fault := encoding_fault(encoding)):
        causes.append(f"encoding: {fault}")
        encoding = None
    teams, columns = _teams(given.get("teams", []), causes), _by_column(given, "columns", causes)
    defaults, keep = _defaults(given, order, causes), _keep(given, causes)
    problems += [f"{path}: {cause}" for cause in causes]
    name, scoped = tidy(given.get("name", "")), given.get("subjects") == "scopes"
    access = {column: _listed(values) for column, values in given.get("open_to_all", {}).items()}
    ignore = _listed(given.get("ignore", []))
    read = Settings(name, as_of, teams, order, columns, defaults, keep, encoding, not causes, scoped, access, ignore)
    private = [*map(tidy, _listed(given.get("private_records", [])))]
    read = replace(read, restrict_unknown=given.get("unknown_columns") == "restrict", private_records=private)
    return replace(read, format=given.get("format"), skip_undefined=given.get("undefined") == "skip")


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def encoding_fault(name: str) -> str:
    try:
        b"a\xe9".decode(name, "replace")
    except (LookupError, ValueError):
        return f"{name!r} is not a known encoding; some are cp1250, cp1251, mac_roman and shift_jis"
    return ""


def _own_encoding(path: Path) -> str | None:
    """The encoding that world.yaml names, which the file may itself be saved in."""
    found = re.search(rb"(?im)^encoding *: *[\"']?([\w-]+)", read_bytes(path, YAML_BYTES))
    return found[1].decode() if found and not encoding_fault(found[1].decode()) else None


def _respelt(typed: dict[str, Any], known: list[str], prefix: str, causes: list[str]) -> dict[str, Any]:
    """The known keys of a mapping, matched as leniently as headers are."""
    spellings, found = {label(key): key for key in known}, {}
    for key, value in typed.items():
        if (name := spellings.get(label(key))) is None:
            hint = suggestion(key, known) or f" (the keys are {', '.join(known)})"
            causes.append(f"unknown key {prefix}{key}{hint}")
        elif name in found:
            causes.append(f"the key {prefix}{name} is repeated")
        else:
            found[name] = value
    return found


def _teams(typed: list[str], causes: list[str]) -> tuple[str, ...]:
    teams: dict[str, str] = {}
    for team in map(tidy, typed):
        if team.casefold() in teams:
            causes.append(f"duplicate team {team!r}")
        teams.setdefault(team.casefold(), team)
    return tuple({name.casefold(): name for name in map(plain, teams.values())}.values())


def _by_column(given: dict[str, Any], key: str, causes: list[str]) -> dict[str, dict[str, str]]:
    def known(table: str) -> list[str]:
        # No record has these: `init` drafts the catalogue from the owner, and the parent tells namesakes apart.
        return [*schema(table)["properties"], *["owner", "parent"] * (table == "records")]

    return {
        table: _respelt(mapping, known(table), f"{key}.{table}.", causes)
        for table, mapping in _respelt(given.get(key, {}), list(TABLES), f"{key}.", causes).items()
    }


def _defaults(given: dict[str, Any], order: str | None, causes: list[str]) -> dict[str, dict[str, str]]:
    """Read and check the default cells. Checked later, a mistake in one would be blamed on every row."""
    defaults: dict[str, dict[str, str]] = {}
    for table, typed in _by_column(given, "defaults", causes).items():
        for column, cell in typed.items():
            try:
                if text := read_cell(cell, schema(table)["properties"].get(column, {}), True, order):
                    defaults.setdefault(table, {})[column] = text
            except UserError as error:
                causes.append(f"defaults.{table}.{column}: {error}")
    return defaults


def _keep(given: dict[str, Any], causes: list[str]) -> dict[str, dict[str, list[str]]]:
    return {
        table: {column: _listed(values) for column, values in typed.items()}
        for table, typed in _respelt(given.get("keep", {}), list(TABLES), "keep.", causes).items()
    }
