"""A configured world as its organisations: one for a folder, and any number when generated."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cmbench.collab.arms import ARMS, Arm
from cmbench.collab.arms.checks import check_world
from cmbench.collab.world import World
from cmbench.collab.world.families import FAMILIES, OPTIONAL_FAMILIES
from cmbench.collab.world.families.own import with_own_families
from cmbench.collab.world.generate import generate_organisations, generate_world
from cmbench.collab.world.load import load_world
from cmbench.collab.world.stored import stored_world, world_files

Source = str | Mapping[str, Any]
Addresses = Mapping[str, str] | None  # of the user's own families, by name


def read_organisations(
    source: Source, most: int | None = None, families: Addresses = None, begun: Path | None = None
) -> dict[str, World]:
    """By name. A lone organisation's name is empty. `begun` is a stored run whose questions are to be kept."""
    if isinstance(source, str):
        world = _worded_as(load_world(Path(source)), begun)
        return {"": with_own_families(world, families or {}, world.subjects)}
    options = dict(source["generate"])
    seed, count, records = options.pop("seed", 1), options.pop("organisations", 1), options.pop("records", 30)
    names, organisations = [f"org{n + 1:02}" if count > 1 else "" for n in range(count)][:most], {}
    worlds = begun and _as_begun(begun, names, seed, records, options)
    for name, world in zip(names, worlds or generate_organisations(seed, len(names), records, **options), strict=True):
        # Not the distractors, so that the questions are the same at every number of records.
        subjects = dict.fromkeys((item.concept, item.subject) for item in world.items if world.competing(item))
        organisations[name] = with_own_families(world, families or {}, subjects)
    return organisations


def _as_begun(begun: Path, names: list[str], seed: int, records: int, options: dict[str, bool]) -> list[World]:
    """The organisations that a run froze, if they are a first draw of these settings, and otherwise none.

    A run that a release began keeps its world, although it may be unbalanced by default or fail the audit.
    """
    for balanced in (True, False):
        worlds = []
        for number, name in enumerate(names, start=1):
            world = generate_world(seed, number, records, **{"balanced": balanced, **options})
            frozen = (begun / "organisations" / name if name else begun) / "world" / "records.csv"
            if not frozen.is_file() or frozen.read_bytes() != world_files(world)["records.csv"].encode():
                break
            worlds.append(world)
        else:
            return worlds
    return []


def _worded_as(world: World, begun: Path | None) -> World:
    """Generated questions are ours and not the user's, so another release's may not stop a run from resuming."""
    if not (begun and (begun / "world").is_dir() and all(item.where == "generated" for item in world.items)):
        return world
    frozen = stored_world(begun / "world")
    if (frozen.as_of, frozen.concepts, frozen.records) == (world.as_of, world.concepts, world.records):
        ours = (item for item in frozen.items if item.family in FAMILIES or item.family in OPTIONAL_FAMILIES)
        return replace(world, items=tuple(replace(item, where="generated") for item in ours))
    asked = {replace(item, question=""): item.question for item in frozen.items}
    items = (replace(item, question=asked.get(replace(item, question=""), item.question)) for item in world.items)
    return replace(world, items=tuple(items))


def checked_organisations(
    source: Source, arms: Mapping[str, Arm] = ARMS, families: Addresses = None, begun: Path | None = None
) -> dict[str, World]:
    organisations = read_organisations(source, families=families, begun=begun)
    for world in organisations.values():
        check_world(world, arms)
    return organisations
