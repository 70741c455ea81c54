"""Telling a user's own records from the fiction that is shipped or generated. Content decides, never a name."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT, is_published
from cmbench.collab.organisations import read_organisations
from cmbench.collab.world import Record, World
from cmbench.collab.world.load import load_world
from cmbench.collab.world.stored import stored_world
from cmbench.runs.folder import MANIFEST, read_frozen

_SHIPPED = ("worlds/default", "starter")


@cache
def _shipped_records() -> frozenset[Record]:
    """The records of the shipped worlds that nobody has edited in place."""
    folders = [ROOT / "resources" / name for name in _SHIPPED if is_published(f"{name}/records.csv")]
    return frozenset(record for folder in folders for record in load_world(folder).records)


def own_records(world: World) -> list[Record]:
    """The records of a world folder that are not shipped ones."""
    return [record for record in world.records if record not in _shipped_records()]


def own_restricted(world: World) -> list[Record]:
    return [record for record in own_records(world) if record.release_to or record.critical or record.maybe_restricted]


def without_restricted(world: World) -> World:
    """Leave out each subject that has one of the user's restricted records, and whatever only those subjects name.

    The open records on it go too: one may repeat the value, or would pass for the record in force.
    """
    if not (closed := {(record.concept, record.subject) for record in own_restricted(world)}):
        return world
    records = tuple(record for record in world.records if (record.concept, record.subject) not in closed)
    gone = {concept for concept, _ in closed} - {record.concept for record in records}

    def kept(rows: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(row for row in rows if row.concept not in gone and (row.concept, row.subject) not in closed)

    part = world.part(records, world.owners.keys() - gone)
    world = replace(world, items=kept(world.items), restatements=kept(world.restatements))
    return replace(world, records=records, concepts=part.concepts, documents=part.documents)


def is_private_run(folder: Path, worlds: Mapping[str, Any]) -> bool:
    """Whether a stored run froze records that are neither shipped nor what `worlds` generates under their name."""
    if not (folder / "world").is_dir():  # only the generator makes several organisations, and fleets have no world
        return False
    if is_published(f"runs/{folder.name}/{MANIFEST}", folder / MANIFEST):
        return False
    own = set(own_records(stored_world(folder / "world")))
    if own and isinstance(source := worlds.get(read_frozen(folder, ("world",))[0]["world"]), Mapping):
        own -= {record for world in read_organisations(source, most=1).values() for record in world.records}
    return bool(own)
