"""Derives reference answers with the resolver. None is ever typed."""

from dataclasses import dataclass

from cmbench.collab.world import Item, Record, Restatement, World
from cmbench.collab.world.families import family_of
from cmbench.collab.world.families.family import no_single_answer
from cmbench.collab.world.resolve import covering, in_force, latest_of
from cmbench.errors import UserError


@dataclass(frozen=True)
class Reference:
    """An item's right answer, the `record` in force and the owner. An unanswerable item has none of them."""

    answer: str
    record: Record | None
    owner: str
    compared: Record | None = None


def reference(world: World, item: Item) -> Reference:
    """Derive an item's reference answer, or raise `UserError` if it has no single one."""
    if not (family := family_of(world, item)).answerable:
        return Reference("", None, "")
    records, owner = world.contenders(item.concept, item.subject, item.as_of), world.owners[item.concept]
    record = in_force(records, owner, item.as_of)
    if record is None:
        teams = sorted({r.team for r in covering(records, item.as_of)})
        cause = (
            f"the rule cannot choose between the records of {' and '.join(teams)} on" if teams else "no record covers"
        )
        raise no_single_answer(item, f"{cause} {item.concept} / {item.subject} on {item.as_of}")
    answer = owner if family.rests_on == "owner" else family.answer(world, item, record)
    return Reference(answer, record, owner, family.compares(world, item) if family.compares else None)


def record_to_close(world: World, scenario: Restatement) -> Record:
    """The restating team's own entry on the day that the new value takes effect."""
    record = latest_of(world.competing(scenario), scenario.team, scenario.effective)
    if record is None or record.valid_from == scenario.effective:
        raise UserError(
            f"{scenario.where}: {scenario.scenario_id} has no single answer: {scenario.team} has no record on "
            f"{scenario.concept} / {scenario.subject} that starts before {scenario.effective} and covers it"
        )
    return record
