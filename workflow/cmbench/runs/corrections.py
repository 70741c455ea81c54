"""Explains differences from a sealed table that a later release may cause, such as a corrected score."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cmbench.report.tables import from_csv

# These say which reply or fleet a row of scores is about, and no scorer decides them.
_ABOUT = ("item_id", "trial", "arm", "replicate", "family", "team", "model", "version", "ingest")


class Correction(NamedTuple):
    """A release's change to what a table makes of the same scores. With `rows`, it may also have dropped some."""

    release: str
    study: str
    table: str
    columns: tuple[str, ...] = ()
    rows: bool = False


_LOSSES = ("wrong", "never_stored", "not_returned", "undecided", "misread")
_FATES = ("kept", "changed", "lost", "untraced", "value_changed")
# CHANGELOG.md gives the reason for each.
CORRECTIONS = (
    Correction("0.2.0", "collab", "tables/arms.csv", ("guess", "ceiling")),
    Correction("0.2.0", "collab", "tables/families.csv", ("ceiling",)),
    Correction("0.2.0", "collab", "tables/retrieval.csv", ("recall", "ceiling", "records")),
    Correction("0.2.0", "collab", "tables/fates.csv", ("fate", "lacks"), rows=True),
    Correction("0.2.0", "collab", "tables/comparisons.csv", ("p_holm",), rows=True),
    Correction("0.2.0", "collab", "tables/fidelity.csv", ("verdict",)),
    Correction("0.2.0", "collab", "tables/losses.csv", ("lost_at", "why"), rows=True),
    Correction("0.2.0", "collab", "tables/memories.csv", (*_LOSSES, *_FATES, "recall_low", "recall_high")),
)


def corrections_since(release: str, study: str) -> list[Correction]:
    """The corrections that a seal made by this release does not have yet."""
    return [c for c in CORRECTIONS if c.study == study and _numbers(c.release) > _numbers(release)]


def _numbers(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", release)]


def without_correction(correction: Correction, sealed: str, now: str) -> tuple[str, str]:
    """Both tables without the columns that a correction changed, and the sealed one without the rows it dropped."""
    (kept, then), (columns, today) = _cells(sealed), _cells(now)
    kept, columns = ([column for column in names if column not in correction.columns] for names in (kept, columns))
    if correction.rows:
        left = {tuple(map(row.get, kept)) for row in today}
        then = [row for row in then if tuple(map(row.get, kept)) in left]
    return _table(kept, then), _table(columns, today)


def _cells(table: str) -> tuple[list[str], list[dict[str, str]]]:
    reader = csv.DictReader(io.StringIO(table))
    return list(reader.fieldnames or ()), list(reader)


def _table(columns: list[str], rows: list[dict[str, str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *([row[column] for column in columns] for row in rows)])
    return text.getvalue()


def added_columns(sealed: str, now: str) -> list[str]:
    return [column for column in _cells(now)[0] if column not in _cells(sealed)[0]]


def in_sealed_columns(sealed: str, now: str) -> str:
    """Today's table without the columns that the sealed one lacks."""
    (kept, _), (columns, rows) = _cells(sealed), _cells(now)
    return _table([column for column in kept if column in columns], rows)


def with_sealed_scores(sealed: str, now: str) -> str:
    """Today's scores, with each that the seal has put back. Tables of other rows are left for the caller to refuse."""
    (_, then), (columns, rows) = _cells(sealed), _cells(now)
    if list(map(_about, then, then)) != list(map(_about, rows, then)) or len(then) != len(rows):
        return now
    return _table(columns, [row | old for old, row in zip(then, rows, strict=True)])


def _about(row: dict[str, str], sealed: dict[str, str]) -> list[str | None]:
    return [row.get(column) for column in _ABOUT if column in sealed]


def moved_scores(name: str, sealed: str, now: str) -> Iterator[dict[str, Any]]:
    """Each score that differs between two tables with the same rows. A fleet's item is its trial."""
    for old, new in zip(from_csv(sealed), from_csv(now), strict=True):
        track, item = ("fleet", old["trial"]) if "trial" in old else (Path(name).stem, old["item_id"])
        cell = {"track": track, "item": item, "arm": old["arm"], "replicate": old.get("replicate")}
        yield from (cell | {"measure": m, "sealed": old[m], "now": new[m]} for m in old if old[m] != new[m])
