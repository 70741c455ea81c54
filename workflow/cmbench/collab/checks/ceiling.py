"""Each arm's ceiling: the items that a perfect reader could decide from what the arm carries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from cmbench.collab.arms import Shape
from cmbench.collab.arms.projection import Entry, FieldClass, project
from cmbench.collab.families import Family, families_of
from cmbench.collab.score.quantities import same_value
from cmbench.collab.world import Item, World
from cmbench.collab.world.resolve import covering, in_force


def decidable_items(world: World, arm: Shape) -> set[str]:
    asked = dict.fromkeys(record for item in world.items for record in world.competing(item))
    memory = project(world.part(tuple(asked), world.owners), arm.classes)
    entries = defaultdict(list)
    for entry in memory.entries:
        entries[entry.concept, entry.subject].append(entry)
    owners = {name: concept.owner for name, concept in memory.concepts.items()}
    families = {
        name: family
        for name, family in families_of(world).items()
        if all(FieldClass[needed.upper()] in arm.classes for needed in family.classes)
    }
    items = (item for item in world.items if item.family in families)
    return {i.item_id for i in items if _decidable(families[i.family], i, entries[i.concept, i.subject], owners)}


def _decidable(family: Family, item: Item, entries: list[Entry], owners: Mapping[str, str]) -> bool:
    owner = owners.get(item.concept)
    if not family.answerable:
        return True
    if family.rests_on == "owner":
        return owner is not None
    if owner is not None:
        possible = [in_force(entries, owner, item.as_of)]
    else:  # any writer might be the owner, so every record that covers the date might count against the answer
        dated = covering(entries, item.as_of)
        teams = {entry.team for entry in dated}
        possible = [*dated] if len(teams) > 1 else [in_force(entries, None, item.as_of)]
    first = possible[0]
    if first is None:
        return False
    if family.rests_on == "record":
        return len(possible) == 1
    return all(entry and same_value(entry.value, first.value) for entry in possible)


def ceiling_rows(world: World, decidable: Mapping[str, set[str]]) -> list[dict[str, Any]]:
    families = {family: ids for family in families_of(world) if (ids := _ids(world, family))}
    return [
        {"arm": arm, "family": family, "items": len(ids), "decidable": len(ids & decided)}
        for arm, decided in decidable.items()
        for family, ids in families.items()
    ]


def control_is_valid(world: World, decidable: Mapping[str, set[str]], ablation: Mapping[str, str]) -> bool:
    """A control is valid when it has items and both arms' ceilings agree on them."""
    ids = _ids(world, ablation["control"])
    return bool(ids) and ids & decidable[ablation["a"]] == ids & decidable[ablation["b"]]


def control_rows(
    world: World, decidable: Mapping[str, set[str]], ablations: Iterable[Mapping[str, str]]
) -> list[dict[str, Any]]:
    return [{**ablation, "valid": control_is_valid(world, decidable, ablation)} for ablation in ablations]


def _ids(world: World, family: str) -> set[str]:
    return {item.item_id for item in world.items if item.family == family}
