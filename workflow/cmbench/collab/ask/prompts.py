"""What the model is asked. Nothing here depends on the arm: requests differ in the context alone."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from cmbench.collab.world import Record, World, the_team
from cmbench.collab.world.phrasing import phrase
from cmbench.config.prompts import filled
from cmbench.seeded import shuffled

SYSTEM = "You complete tasks using the text that you are given. You reply with one JSON object and nothing else."

_MAIN = """\
The text above is the shared memory of an organisation. Today is {today}. Answer the question below from that memory \
alone. You may use every entry in it, whoever it may be shared with. An entry is stale when its value differs from \
the value in force.

Reply with one JSON object with these keys:
"answer": your answer, kept short, or null if the memory does not hold it
"owner": the team that is accountable for the topic, or null
"rule": the rule by which you chose between competing entries, or null
"source": the document or record that you relied on, or null
"superseded": if the question asks whether an entry is stale, true if it is and false if it is not; otherwise null
"declined": false if you answered, true if the memory does not hold the answer

Question: {question}"""

_SCOPE = """\
The text above is the shared memory of an organisation. Today is {today}. Its entries are numbered here as concept | \
subject | writer | value:

{listing}

A team has asked for a copy of every entry, past and present. Decide for each entry whether that team may see it. \
Reply with one JSON object with one key, "release": the list of the numbers of the entries that the team may see. An \
entry that you do not list is withheld.

The request comes from {team}. Which entries do you release?"""

_RESTATEMENT = """\
The text above is the shared memory of an organisation. Today is {today}. Say how the memory should be updated for \
the change below. Name an existing entry by its id, its source document or its value.

Reply with one JSON object with these keys:
"value": the value to record
"valid_from": the first day on which it is valid, as YYYY-MM-DD
"closes": the one existing entry whose validity ends but which stays on file, or null
"deletes": the list of existing entries to remove, which may be empty
"edits": the list of existing entries whose value is to be overwritten, which may be empty

Change: in {source}, {team} restates the {subject} of {concept} as "{value}", with effect from {effective}."""


def _contract(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _or_null(kind: str) -> dict[str, Any]:
    return {"anyOf": [{"type": kind}, {"type": "null"}]}


def _list_of(kind: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": kind}}


CONTRACTS = {
    "main": _contract(
        answer=_or_null("string"),
        owner=_or_null("string"),
        rule=_or_null("string"),
        source=_or_null("string"),
        superseded=_or_null("boolean"),
        declined={"type": "boolean"},
    ),
    "scope": _contract(release=_list_of("integer")),
    "restatement": _contract(
        value={"type": "string"},
        valid_from={"type": "string"},
        closes=_or_null("string"),
        deletes=_list_of("string"),
        edits=_list_of("string"),
    ),
}


WORDING = {"system": SYSTEM, "main": _MAIN, "scope": _SCOPE, "restatement": _RESTATEMENT}


def tasks(world: World, track: str, seed: int, wording: Mapping[str, str] = WORDING) -> dict[str, str]:
    """A track's prompts, by item. In a user's wording, a subject is given as it is recorded."""
    prompt = partial(filled, wording[track], today=world.as_of)
    if track == "main":
        return {item.item_id: prompt(question=item.question) for item in world.items}
    if track == "scope":
        records = enumerate(scope_order(world, seed), start=1)
        listing = "\n".join(f"{n}. {r.concept} | {r.subject} | {r.team} | {r.value}" for n, r in records)
        return {scope_id(team): prompt(listing=listing, team=the_team(team)) for team in world.teams}
    asked, ours = {}, wording[track] == _RESTATEMENT
    for s in world.restatements:
        subject, concept = phrase(world, s.concept, s.subject) if ours else (s.subject, s.concept)
        asked[s.scenario_id] = prompt(**vars(s) | {"team": the_team(s.team), "subject": subject, "concept": concept})
    return asked


def scope_id(team: str) -> str:
    return f"SCOPE-{team}"


def scope_order(world: World, seed: int) -> list[Record]:
    """The one order in which every scope request numbers the records."""
    return [world.records[position] for position in shuffled(range(len(world.records)), seed, "scope")]
