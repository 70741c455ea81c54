"""Computes each arm's ceiling: the items that a perfect reader could decide from what the arm carries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cmbench.collab.arms import Shape
from cmbench.collab.arms.projection import Entry, FieldClass, project
from cmbench.collab.world import AnswerRules, Item, World
from cmbench.collab.world.families import families_of
from cmbench.collab.world.resolve import Timeline, covering, in_force
from cmbench.text.quantities import same_value


def decidable_items(world: World, arm: Shape) -> set[str]:
    asked = dict.fromkeys((item.concept, item.subject) for item in world.items)
    records = tuple(record for subject in asked for record in world.subjects.get(subject, ()))
    memory = project(world.part(records, world.owners), arm.classes)
    entries = defaultdict(list)
    for entry in memory.entries:
        entries[entry.concept, entry.subject].append(entry)
    timelines = {subject: Timeline(entries[subject]) for subject in asked}
    owners = {name: concept.owner for name, concept in memory.concepts.items()}
    families = {
        name: family
        for name, family in families_of(world).items()
        if all(FieldClass[needed.upper()] in arm.classes for needed in family.classes)
    }
    items = (item for item in world.items if item.family in families)
    return {i.item_id for i in items if _decidable(families[i.family], i, timelines[i.concept, i.subject], owners)}


def _decidable(family: AnswerRules, item: Item, timeline: Timeline[Entry], owners: Mapping[str, str]) -> bool:
    owner = owners.get(item.concept)
    if not family.answerable:
        return True
    if family.rests_on == "owner":
        return owner is not None
    contenders = timeline.contenders(item.as_of)
    if in_force(contenders, owner, item.as_of) is not None:
        return True
    dated = covering(contenders, item.as_of)
    if owner is not None or family.rests_on == "record" or len({entry.team for entry in dated}) < 2:
        return False
    # Any writer might be the owner, so every record that covers the date might count against the answer.
    return _agree(dated) and _agree(covering(timeline.records, item.as_of))


def _agree(entries: Sequence[Entry]) -> bool:
    return all(same_value(entry.value, entries[0].value) for entry in entries)


def ceiling_rows(world: World, decidable: Mapping[str, set[str]]) -> list[dict[str, Any]]:
    families = {family: ids for family in families_of(world) if (ids := _ids(world, family))}
    return [
        {"arm": arm, "family": family, "items": len(ids), "decidable": len(ids & decided)}
        for arm, decided in decidable.items()
        for family, ids in families.items()
    ]


def control_is_valid(world: World, decidable: Mapping[str, set[str]], ablation: Mapping[str, str]) -> bool:
    """Whether an ablation's control family has items, and both arms' ceilings agree on them."""
    ids = _ids(world, ablation["control"])
    return bool(ids) and ids & decidable[ablation["a"]] == ids & decidable[ablation["b"]]


def control_rows(
    world: World, decidable: Mapping[str, set[str]], ablations: Iterable[Mapping[str, str]]
) -> list[dict[str, Any]]:
    return [{**ablation, "valid": control_is_valid(world, decidable, ablation)} for ablation in ablations]


def _ids(world: World, family: str) -> set[str]:
    return {item.item_id for item in world.items if item.family == family}
