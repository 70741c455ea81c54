"""Finds the settings that world.yaml must have before its rows can be read, and suggests the line to add."""

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from cmbench.collab.world.settings import Settings
from cmbench.inputs.status import values_in_words
from cmbench.inputs.table import Table


def missing_settings(path: Path, settings: Settings, tables: Mapping[str, Table]) -> Iterator[str]:
    """Yield a problem for each of `keep`, `open_to_all` and `as_of` that is needed and missing."""
    statuses = {name: table.statuses for name, table in tables.items() if table.statuses}
    if statuses:
        found = "; ".join(f"the column {s.column!r} of {name} has {s}" for name, own in statuses.items() for s in own)
        keep = {name: {s.column: s.possible or [*s.doubted] for s in own} for name, own in statuses.items()}
        yield (
            f"{path}: does not say which statuses are in force, and {found}. Name the column under ignore if it is no "
            f"status. Otherwise, with only the values that are in force, {_line('keep', keep, bool(settings.keep))}"
        )
    if access := tables["records"].access_columns:
        found = "; ".join(f"the column {c.column!r} has {values_in_words(c.closed)}" for c in access)
        line = _line("open_to_all", {c.column: c.open for c in access}, bool(settings.open_to_all))
        yield (
            f"{path}: does not say who may see each row, and {found}. Name the column under ignore if it is no access "
            f"control. Otherwise, with only the values that restrict nothing, {line}"
        )
    dated = [(day, row) for row in tables["records"].rows for c in ("valid_from", "written_on") if (day := row.day(c))]
    last, row = max(dated, key=lambda pair: pair[0], default=(date.min, None))
    if row and not settings.as_of and last > date.today():
        yield (
            f"{path}: sets no as_of, and the latest date cannot stand for today, since {last} in row {row.number} of "
            f"records is still to come. To say which day is today, {_line('as_of', date.today(), False)}"
        )


def _line(key: str, value: Any, present: bool) -> str:
    text = yaml.safe_dump({key: value}, default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**9)
    return f"{f'merge this into the {key} that is there' if present else 'add this line'}: `{text.strip()[1:-1]}`"
