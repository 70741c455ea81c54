"""Comparing one record's fields as arm B or C renders them with those that the real product returned."""

import json
from collections.abc import Iterator
from typing import Any

from cmbench.bundle import ROOT
from cmbench.collab.arms import ARMS
from cmbench.collab.world.stored import stored_world
from cmbench.inputs.files import read_yaml
from cmbench.memory.searches.product_format import PRODUCT, ProductRun
from cmbench.report.tables import Row

COLUMNS = ("arm", "run", "record_id", "field", "ours", "theirs", "same", "difference")


def rows(run: ProductRun) -> Iterator[Row]:
    """A row for each field, and none for a product that no arm is modelled on."""
    if not (
        known := read_yaml(ROOT / "resources" / "products" / "fields.yaml", typed=False).get(run.manifest["product"])
    ):
        return
    world = stored_world(run.folder / "world")
    searches = [entry for entry in run.stored.values() if (entry["by"], entry["corpus"]) == (PRODUCT, "records")]
    returned = {
        name: fields for entry in searches for name, fields in zip(entry["ids"], entry["records"], strict=False)
    }
    places = [place for place, record in enumerate(world.records) if record.record_id in returned]
    if not places:
        return
    place = max(places, key=lambda n: world.records[n].valid_to is not None)  # an ended record fills the most fields
    lines = ARMS[known["arm"]].render(world).text.splitlines()[-len(world.records) :]
    record_id = world.records[place].record_id
    ours, theirs = json.loads(lines[place]), returned[record_id]
    for name in ours | theirs:
        same = name in ours and name in theirs and ours[name] == theirs[name]
        why = None if same else known["fields"].get(name, "Not explained.")
        values = (known["arm"], run.folder.resolve().name, record_id, name, _shown(ours, name), _shown(theirs, name))
        yield dict(zip(COLUMNS, (*values, same, why), strict=True))


def _shown(fields: dict[str, Any], name: str) -> str | None:
    return json.dumps(fields[name], ensure_ascii=False) if name in fields else None
