"""A world's page: one record in all six shapes, then its ceilings, audit and items."""

import json
from dataclasses import replace
from pathlib import Path

from cmbench.collab.arms import ARMS
from cmbench.collab.load import load_world
from cmbench.report.pages import Cell, Table, plain, render_page
from cmbench.report.tables import Row, read_csv
from cmbench.stages import Files


def run(folder: str, results: str) -> Files:
    world, out = load_world(Path(folder)), Path(results)
    # A restricted record shows the most fields. A critical one is not put on display while there is any other.
    record = max(world.records, key=lambda record: (not record.critical, bool(record.release_to), record.version))
    alone = replace(world, records=(record,), concepts=tuple(c for c in world.concepts if c.concept == record.concept))
    items, shortcuts = read_csv(out / "items.csv"), read_csv(out / "shortcuts.csv")
    page = render_page(
        "world.html",
        root="../../",
        name=out.name,
        checks=json.loads((out / "checks.json").read_bytes()),
        record=record,
        shapes=[(arm, arm.render(alone).text) for arm in ARMS.values()],
        ceiling=_ceiling(read_csv(out / "ceiling.csv")),
        shortcuts=_listing("CONF items solved without knowing any owner", shortcuts),
        items=_listing("Items, with the references that the resolver derives", items),
    )
    return {"report.html": page}


def _ceiling(rows: list[Row]) -> Table:
    cells = {
        arm: [
            Cell("{decidable} of {items}".format(**row), anchor="ceiling-{arm}-{family}".format(**row), number=True)
            for row in rows
            if row["arm"] == arm
        ]
        for arm in ARMS
    }
    families = dict.fromkeys(row["family"] for row in rows)
    body = [[Cell(f"{arm} {ARMS[arm].label}"), *line] for arm, line in cells.items()]
    return Table("Items that a perfect reader could decide from each arm", ["Arm", *families], body)


def _listing(caption: str, rows: list[Row]) -> Table:
    headings = [column.replace("_", " ").capitalize() for column in rows[0]]
    return Table(caption, headings, [[Cell(plain(v), number=isinstance(v, int)) for v in row.values()] for row in rows])
