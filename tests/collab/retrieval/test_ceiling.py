"""A live arm's ceiling counts an item only if what came back can decide it. The memories run in this process."""

import json
import re
from dataclasses import replace

import pytest

from cmbench.collab.arms import Shape
from cmbench.collab.retrieval import live_arms
from cmbench.collab.retrieval.hit_matching import Reader
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.retrieval.track import needed
from cmbench.collab.world.load import load_world
from cmbench.config.runs import Live
from cmbench.memory.interface import Hit
from cmbench.memory.quoted_records import Tracer
from harness import BAKERY, ROOT, checked_world

WORLD = checked_world(ROOT / "resources/worlds/default")


def undecided(memory, world=WORLD):
    """The items that are outside the ceiling. `memory` words the records on the item's concept, or on every one."""
    given, hits = memos(world, "metadata"), {}
    every, tracer = [memo.columns for memo in given], Tracer(given)
    for item in world.items:
        texts = memory([record for record in every if record["concept"] == item.concept], every)
        hits[item.item_id] = [{"text": text, "from": "", "quotes": tracer.quoted(text)} for text in texts]
    rows = live_arms.measures(Reader(world), Shape.live("mine", "metadata"), hits, Live())
    return {row["item_id"] for row in rows if not row["ceiling"]}


def each(word):
    return lambda own, _: [word(record) for record in own]


def joined(word, between):
    return lambda own, _: [between.join(map(word, own))]


def line(r, **changed):
    r = {**r, **changed}
    return "{concept}, {subject}: {value} ({valid_from} to {valid_to}), by {team} in {source}. Owner: {owner}".format(
        **r
    )


def prose(r):
    end = f" until {r['valid_to']:%b %d, %Y}" if r["valid_to"] else ""
    return "{team} holds that {concept}s are {value}, since {valid_from:%d %B %Y}{end} [{source}]".format(**r, end=end)


def as_json(r):
    return json.dumps(r, default=str)


def reworded(value):
    return re.sub(r"\b(an?|the|that|has) ", "", value).replace(",", "").replace("EUR", "€").replace("%", " per cent")


RIGHT = {
    "lines": each(line),
    "json": each(as_json),
    "repr": each(lambda r: repr({key: str(value) for key, value in r.items() if key != "text"})),
    "capitals": each(lambda r: line(r).upper()),
    "snake case": each(lambda r: line(r, concept=re.sub(r"\W", "_", r["concept"]))),
    "other words": each(lambda r: f"{prose(r)}. Steward: {r['owner']}"),
    "columns": each(lambda r: "\t".join(str(r[key]) for key in r if key not in ("text", "rule", "release_to"))),
    "reworded values": each(lambda r: line(r, value=reworded(r["value"]))),
    "a catalogue": lambda own, _: [*map(prose, own), f"{own[0]['owner']} is responsible for {own[0]['concept']}"],
    "one hit of lines": joined(line, "\n"),
    "one hit of sentences": joined(lambda r: f"{r['text']} The owner is {r['owner']}.", " "),
    "one hit of json": lambda own, _: [as_json(own)],
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_memory_decides_every_item_however_it_words_its_hits(name):
    assert undecided(RIGHT[name]) == undecided(RIGHT[name], checked_world(BAKERY)) == set()


@pytest.mark.parametrize("name", ["lines", "json"])
def test_the_script_of_a_world_makes_no_difference(name, tmp_path):
    tables = {
        "concepts": "concept,owner\n退货期限,财务",
        "items": "item_id,family,concept,subject,question\nCONF-1,CONF,退货期限,华东,请问华东的退货期限是多少",
        "records": "record_id,concept,subject,value,valid_from,team,source\n"
        "R-0,退货期限,华东,100,2026-01-01,财务,DOC-A\n"
        "R-1,退货期限,华东,300,2026-02-01,销售,DOC-B\nR-2,退货期限,华南,101,2026-01-01,财务,DOC-A",
    }
    for table, text in tables.items():
        (tmp_path / f"{table}.csv").write_text(f"{text}\n", "utf-8")
    assert undecided(RIGHT[name], world := load_world(tmp_path)) == set()
    for wrong in (lambda r: line(r, owner=r["team"]), lambda r: line(r, subject=""), lambda r: line(r, concept="")):
        assert undecided(each(wrong), world) == {"CONF-1"}


def of(*families):
    return {item.item_id for item in WORLD.items if item.family in families}


@pytest.mark.parametrize(
    ("memory", "lost", "kept"),
    [
        (each(lambda r: f"{r['value']} (owner: {r['owner']})"), of("AUTH", "CONF", "HIST", "STALE", "PROV"), set()),
        (each(lambda r: line(r, owner=r["team"])), of("AUTH", "CONF", "ROUTE"), of("PROV")),
        (each(lambda r: f"{prose(r)}. Steward: {r['team']}"), of("AUTH", "CONF", "ROUTE"), of("PROV")),
        (each(prose), of("AUTH", "CONF", "ROUTE"), of("PROV")),
        (each(lambda r: as_json(r | {"owner": ""})), of("AUTH", "CONF", "ROUTE"), of("PROV")),
        (each(lambda r: line(r, source="")), of("PROV"), of("AUTH", "CONF", "HIST", "STALE")),
        (each(lambda r: line(r, valid_from="", valid_to="")), of("HIST") | {"CONF-1", "PROV-1"}, {"CONF-4", "PROV-2"}),
        (each(lambda r: line(r, team="")), of("CONF"), of("AUTH", "PROV")),
        (each(lambda r: line(r, value="see the document")), of("CONF", "HIST"), set()),
        (lambda _, every: [" ".join(map(line, every))], {"CONF-3", "CONF-5"}, set()),
        (lambda _, every: ["\n".join(line(r, value=reworded(r["value"])) for r in every)], {"CONF-3"}, set()),
        (lambda *_: ["I do not know."], of("AUTH", "CONF", "HIST", "STALE", "ROUTE", "PROV"), set()),
    ],
    ids=[
        "bare",
        "writer",
        "steward",
        "ownerless",
        "blank",
        "sourceless",
        "undated",
        "unsigned",
        "valueless",
        "store",
        "reworded-store",
        "idle",
    ],
)
def test_a_wrong_memory_loses_the_items_that_need_what_it_lacks(memory, lost, kept):
    missed = undecided(memory)
    assert lost <= missed and not kept & missed


def test_the_model_is_shown_k_records_however_few_hits_hold_them():
    given = memos(WORLD, "metadata")
    texts = [memo.text for memo in given]
    hits = [Hit("", texts[0]), Hit("", " ".join(texts[1:])), Hit("", texts[-1])]
    shown = " ".join(hit.text for hit in Tracer(given).first_records(hits, 4))
    assert [memo.id for memo in given if memo.columns["value"] in shown] == [memo.id for memo in given[:4]]
    assert texts[3] in shown


def test_a_value_that_is_a_teams_name_is_no_second_record():
    first, second = WORLD.records[:2]
    rival = replace(second, concept=first.concept, value=first.team)
    given = memos(replace(WORLD, records=(first, rival)), "metadata")
    hits = [Hit("", memo.text) for memo in given]
    assert Tracer(given).first_records(hits, 2) == hits


def test_an_item_is_asked_by_a_team_that_may_see_its_answer_and_not_by_its_owner():
    teams = {item: live_arms.asking_team(WORLD, item) for item in WORLD.items}
    assert all(record.open_to(team) for item, team in teams.items() for record in needed(WORLD, item))
    assert len({team for item, team in teams.items() if item.family == "AUTH"}) == 1 < len(set(teams.values()))
