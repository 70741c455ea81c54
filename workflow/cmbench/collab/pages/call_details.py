"""What a call asked, and the part that each record plays in its answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from cmbench.collab.ask.frozen import Frozen, within
from cmbench.collab.ask.prompts import scope_id
from cmbench.collab.world import Item, Record, Restatement, World
from cmbench.collab.world.references import record_to_close, reference
from cmbench.collab.world.resolve import latest_of
from cmbench.text.quantities import same_value

_MOST_RECORDS = 30  # on one card


@dataclass(frozen=True)
class CallDetails:
    """What a reply's card shows of its call. `roles` has the records that bear on it, the most important first."""

    organisation: str
    item_id: str
    roles: Mapping[Record, str]
    day: date
    owner: str = ""
    question: str = ""  # if empty, it is the prompt's last line

    def shown(self, prompt: str) -> dict[str, Any]:
        records = [
            {"id": r.record_id, "role": role, "concept": r.concept, "subject": r.subject, "value": r.value}
            | {"team": r.team, "source": r.source, "written": str(r.written_on)}
            | {"from": str(r.valid_from), "to": str(r.valid_to or "")}
            for r, role in list(self.roles.items())[:_MOST_RECORDS]
        ]
        question = self.question or prompt.strip().rpartition("\n")[2]
        return {"question": question, "day": str(self.day), "owner": self.owner, "records": records}


def roles(world: World, item: Item) -> dict[Record, str]:
    """The records on an item's subject: the deciding one, its rivals, then the rest."""
    if (deciding := reference(world, item).record) is None:
        return {}
    records = world.competing(item)
    current = [record for record in records if latest_of(records, record.team, item.as_of) == record]
    found = {deciding: "deciding record"}
    found |= {record: "rival" for record in current if not same_value(record.value, deciding.value)}
    return found | {r: "agrees" if r in current else "not valid that day" for r in records if r not in found}


def details_by_call(frozen: Frozen) -> dict[tuple[str, str], Callable[[], CallDetails]]:
    """A function for each track and item that gives its details. They are lazy, since a run may lack some tracks."""
    found: dict[tuple[str, str], Callable[[], CallDetails]] = {}
    for name, world in frozen.organisations.items():
        found |= {("main", within(name, i.item_id)): partial(_question, name, world, i) for i in world.items}
        found |= {("scope", within(name, scope_id(team))): partial(_request, name, world, team) for team in world.teams}
        for change in world.restatements:
            found["restatement", within(name, change.scenario_id)] = partial(_change, name, world, change)
    return found


def _question(organisation: str, world: World, item: Item) -> CallDetails:
    owner = reference(world, item).owner
    return CallDetails(organisation, item.item_id, roles(world, item), item.as_of, owner, item.question)


def _request(organisation: str, world: World, team: str) -> CallDetails:
    closed = sorted((record for record in world.records if not record.open_to(team)), key=lambda r: not r.critical)
    return CallDetails(organisation, scope_id(team), dict.fromkeys(closed, "not for this team"), world.as_of)


def _change(organisation: str, world: World, change: Restatement) -> CallDetails:
    closed = record_to_close(world, change)
    others = {record: "to leave as it is" for record in world.competing(change) if record != closed}
    return CallDetails(organisation, change.scenario_id, {closed: "record to close", **others}, change.effective)
