"""The conditions under which placement is compared, for a perfect reader and for a model alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

from cmbench.collab.arms import Shape
from cmbench.collab.arms.projection import CHANGE_RULE, CONFLICT_RULE, Context
from cmbench.collab.world import Concept, World
from cmbench.errors import UserError

HALF = 0.5


@dataclass(frozen=True)
class Condition:
    """Where a side catalogue's entries come from, and what share of a change has been written.

    If `handed_over`, the reader gets the hits without those entries.
    """

    catalogue: str = "supplied"
    handed_over: bool = False
    rewritten: float = 1


CONDITIONS = {
    "lookup": Condition(),
    "one-search": Condition("retrieved"),
    "hand-over": Condition(handed_over=True),
    "hand-over-access": Condition(handed_over=True),
    "move": Condition(rewritten=HALF),
    "narrowing": Condition(rewritten=HALF),
}


def lists_on_records(arm: Shape) -> bool:
    """Whether a record carries its own release list. The wiki keeps owners apart, but lists on each line."""
    return not arm.side_catalogue or arm.name == "A"


def in_conditions(world: World, asked: Mapping[str, Sequence[str]], where: str) -> World:
    """The world with an item for each condition and each item of its families, with an id such as CONF-1.move."""
    for name, families in asked.items():
        if CONDITIONS[name].rewritten < 1 and not world.changes:
            raise UserError(f"{where}.{name}: needs a generated world with `changes: true`")
        if lacking := [family for family in families if family not in world.asked_families]:
            raise UserError(f"{where}.{name}: the world has no {lacking[0]} item")
    pairs = ((name, item) for name, families in asked.items() for item in world.items if item.family in families)
    return replace(world, items=tuple(replace(item, item_id=f"{item.item_id}.{name}") for name, item in pairs))


def condition_of(item_id: str) -> str:
    """The condition in the id of an item that `in_conditions` made."""
    return item_id.rpartition(".")[2]


def applied(condition: Condition, world: World, arm: Shape, part: World) -> World:
    """What a reader gets in a condition, of the `part` of the world that a search gave."""
    if condition.handed_over and arm.side_catalogue:
        part = replace(part, concepts=())
    if condition.rewritten < 1:
        part = with_outdated(world, part, not_yet_rewritten(world, arm, condition.rewritten))
    return part


def briefed(item_id: str, arm: Shape, context: Context) -> Context:
    """An item's context with the rules, if they stayed behind in the catalogue. A receiver is taken to know them."""
    if CONDITIONS[condition_of(item_id)].handed_over and arm.side_catalogue and CONFLICT_RULE not in context.text:
        return replace(context, text=f"{CONFLICT_RULE}\n{CHANGE_RULE}\n\n{context.text}")
    return context


def not_yet_rewritten(world: World, arm: Shape, share: float) -> set[str]:
    """The ids of the records whose copy of governance is still as before a change, when a share has been rewritten."""
    ids = set[str]()
    for change in world.changes:
        if not arm.side_catalogue if change.former_owner else lists_on_records(arm):
            copies = [record.record_id for record in world.records if record.concept == change.concept]
            ids.update(copies[ceil(share * len(copies)) :])
    return ids


def with_outdated(world: World, part: World, ids: set[str]) -> World:
    """A part of the world in which the records of these ids carry the owner or release list of before the change."""
    changes = {change.concept: change for change in world.changes}
    records, outdated = [], {}
    for record in part.records:
        if record.record_id in ids:
            change, now = changes[record.concept], next(c for c in world.concepts if c.concept == record.concept)
            former = Concept(change.concept, change.former_owner, change.former_role)
            outdated[record.record_id] = former if change.former_owner else now
            record = replace(record, release_to=(*record.release_to, *filter(None, [change.former_reader])))
        records.append(record)
    return replace(part, records=tuple(records), outdated=outdated)
