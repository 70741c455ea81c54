"""A world's contexts, items and checks."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cmbench.collab.arms import ARMS
from cmbench.collab.checks import checked_world
from cmbench.collab.checks.ceiling import ceiling_rows, control_rows, decidable_items
from cmbench.collab.checks.completeness import COMPLETE_ARMS
from cmbench.collab.checks.leaks import dropped_fields
from cmbench.collab.checks.shortcuts import shortcut_rows
from cmbench.collab.checks.world import world_warnings
from cmbench.collab.references import reference
from cmbench.collab.world import World
from cmbench.report.tables import Row, to_csv
from cmbench.runs.instrument import pretty_json
from cmbench.stages import Files

_ITEMS = ("item_id", "family", "question", "reference", "reference_record", "reference_owner")


def run(folder: str, ablations: list[dict[str, Any]]) -> Files:
    world = checked_world(Path(folder))
    decidable = {name: decidable_items(world, arm) for name, arm in ARMS.items()}
    controls, shortcuts = control_rows(world, decidable, ablations), shortcut_rows(world)
    # Without the folder, so that the file is the same wherever the world is kept.
    warnings = [
        text.removeprefix(f"{Path(folder)}/") for text in (*world_warnings(world), *_weaknesses(controls, shortcuts))
    ]
    for warning in warnings:
        print(f"Warning: {folder}: {warning}", file=sys.stderr)
    counts = {name: len(getattr(world, name)) for name in ("teams", "concepts", "records", "items", "restatements")}
    checks = {
        "passed": True,  # a world that fails a check is refused above, and gets no file at all
        "world": {"name": world.name, **counts, "documents": len({record.source for record in world.records})},
        "completeness": {"arms": list(COMPLETE_ARMS), "records_read_back": len(world.records)},
        "leaks": {"fields_changed_without_effect": {name: dropped_fields(arm) for name, arm in ARMS.items()}},
        "controls": controls,
        "warnings": warnings,
    }
    return {
        **{f"contexts/{name}.txt": arm.render(world).text for name, arm in ARMS.items()},
        "items.csv": to_csv(_ITEMS, _item_rows(world)),
        "ceiling.csv": to_csv(("arm", "family", "items", "decidable"), ceiling_rows(world, decidable)),
        "controls.csv": to_csv(("a", "b", "family", "control", "valid"), controls),
        "shortcuts.csv": to_csv(("shortcut", "items", "solved", "chance_allows"), shortcuts),
        "checks.json": pretty_json(checks),
    }


def _item_rows(world: World) -> Iterator[Row]:
    for item in world.items:
        found = reference(world, item)
        cells = (
            item.item_id,
            item.family,
            item.question,
            found.answer,
            found.record and found.record.record_id,
            found.owner,
        )
        yield dict(zip(_ITEMS, cells, strict=True))


def _weaknesses(controls: list[Row], shortcuts: list[Row]) -> Iterator[str]:
    for row in shortcuts:
        if row["solved"] > row["chance_allows"]:
            yield "the shortcut {shortcut} solves {solved} of the {items} CONF items without knowing any owner".format(
                **row
            )
    for row in controls:
        if not row["valid"]:
            yield (
                "{control} is an invalid control for {a} over {b} on {family}: it has no items, or the two "
                "ceilings differ on it"
            ).format(**row)
