"""Worlds, keys and tables of replies for the scorer's tests."""

import csv
import json
from functools import cache
from pathlib import Path

from cmbench.collab.arms import ARMS
from cmbench.collab.score.key import Key
from cmbench.collab.score.run import judge, scorers
from cmbench.collab.world.load import load_world

DATA = Path(__file__).parent / "data"
WORLDS = {
    "bakery": DATA / "bakery",
    "harbour": DATA / "harbour",
    "bank": DATA / "bank",  # a generated world, kept as files so that its replies outlive the generator
    "default": Path(__file__).parents[1] / "resources" / "worlds" / "default",
}


@cache
def handles(world):
    loaded = load_world(WORLDS[world])
    ids = [record.record_id for record in loaded.records]
    shown = {name: arm.render(loaded).handles for name, arm in ARMS.items()}
    return {arm: {handle: [ids[n] for n in places] for handle, places in shown[arm].items()} for arm in shown}


@cache
def key(world):
    """The scope track numbers the records in table order."""
    loaded = load_world(WORLDS[world])
    contexts = {name: arm.render(loaded).text for name, arm in ARMS.items()}
    return Key(loaded, [record.record_id for record in loaded.records], handles(world), contexts)


@cache
def _scorers(world, track):
    return scorers(key(world), track)


def marks(world, item_id, reply, arm="E"):
    """The status and measures of a reply, given as its text or as its fields."""
    track = {"REST": "restatement", "SCOPE": "scope"}.get(item_id.partition("-")[0], "main")
    text = json.dumps(reply) if isinstance(reply, dict) else reply
    status, found = judge(_scorers(world, track)[item_id], track, None if text is None else {"reply": text}, arm)
    return {"status": status} | {name: mark.value for name, mark in found.items()}


def rows(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def whole_replies(name):
    """Cases with an item_id, an arm, a reply and its expected scores, and a world unless it is the default."""
    return [{"world": "default"} | json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


def expected(row):
    return {name: int(value) for name, value in (pair.split("=") for pair in row["expect"].split())}


def reply_of(row):
    """A reply with the row's text in the row's field. A restatement's other fields are right."""
    reply = {}
    for scenario in key(row["world"]).world.restatements:
        if scenario.scenario_id == row["item_id"]:
            closes = _scorers(row["world"], "restatement")[scenario.scenario_id].reference.split()[-1]
            reply = {"value": scenario.value, "valid_from": str(scenario.effective), "closes": closes}
    return reply | {row["field"]: [row["text"]] if row["field"] in ("deletes", "edits") else row["text"]}
