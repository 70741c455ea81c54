"""The scorer against model-labelled replies, on the default world and three that are unlike it."""

import json
from datetime import date

import pytest

from cmbench.collab.arms import ARMS
from cmbench.collab.score.match.short_names import short_names
from cmbench.collab.score.run import judge, scorers
from cmbench.collab.world import World
from scoring_cases import expected, handles, key, marks, reply_of, rows, whole_replies

RIGHT = '{"answer": "1,250 kg"}'


def _labelled(name):
    return [
        pytest.param(row, id=f"{row['world']} {row['item_id']} {row['field']}: {row['text']}") for row in rows(name)
    ]


def _has(found, wanted):
    assert {name: found[name] for name in wanted} == wanted


@pytest.mark.parametrize("row", rows("bakery-replies.csv"), ids=lambda row: row["why"])
def test_whole_replies_get_their_labels(row):
    _has(marks("bakery", row["item_id"], row["reply"]), {"status": row["status"], **expected(row)})


@pytest.mark.parametrize(
    "case",
    whole_replies("replies.jsonl"),
    ids=lambda c: c["item_id"],
)
def test_replies_in_capable_models_styles_get_their_labels(case):
    _has(marks(case["world"], case["item_id"], case["reply"], case["arm"]), case["expected"])


@pytest.mark.parametrize("row", _labelled("field-replies.csv") + _labelled("thorough-replies.csv"))
def test_fields_get_their_labels(row):
    _has(marks(row["world"], row["item_id"], reply_of(row), row.get("arm", "E")), expected(row))


@pytest.mark.parametrize(
    ("name", "team"),
    [
        ("eng", "Engineering"),
        ("mktg", "Marketing"),
        ("comms", "Communications"),
        ("r and d", "Research & Development"),
        ("qa", "Quality Assurance"),
        ("hr", "Personnel"),
        ("care", "Customer Care"),
        ("customer", None),
        ("cs", None),
    ],
)
def test_a_short_name_belongs_to_the_one_team_that_it_fits(name, team):
    teams = ("Engineering", "Marketing", "Communications", "Research & Development", "Quality Assurance", "Personnel")
    teams += ("Customer Care", "Customer Success", "Corporate Strategy")
    assert short_names(World("Acme", date(2026, 1, 1), teams, (), ())).get(name) == team


@pytest.mark.parametrize(
    ("arm", "text", "right"),
    [
        ("C", "{Finance}", 1),
        ("D", "The team at node {Finance}.", 1),
        ("C", "Finance ({Sales})", 1),
        ("C", "{Sales}", 0),
        ("C", "{Finance} or {Sales}", 0),
        ("C", "{active customer}", 0),
        ("E", "{Finance}", 0),
    ],
)
def test_a_graph_names_a_team_by_its_node(arm, text, right):
    lines = ARMS["C"].render(key("default").world).text.splitlines()
    nodes = [json.loads(line) for line in lines if line.startswith('{"uuid":"n')]
    said = text.format_map({node["name"]: node["uuid"] for node in nodes})
    _has(marks("default", "AUTH-1", {"answer": said, "owner": said}, arm), {"m1": right, "m2": right})


@pytest.mark.xfail(strict=True, reason="a known limit of scoring without a model")
@pytest.mark.parametrize("row", _labelled("misjudged-replies.csv"))
def test_known_misjudgements_are_still_listed(row):
    _has(marks(row["world"], row["item_id"], reply_of(row)), expected(row))


@pytest.mark.parametrize(
    "reply",
    [
        f"Note {{x}}. {RIGHT} Done {{y}}.",
        '{"answer":"1,250 kg","rule":"a}b \\" {","m":{"k":1}}',
        f"```json\n{RIGHT}\n```\nOnce more: {RIGHT}",
        f'The record is {{"record_id": "R-09"}}, so {RIGHT}',
        f"\ufeff[{RIGHT}]",
        '{"answer": 1250}',
        r'{"answer": "$\boxed{1{,}250\,\text{kg}}$"}',
        '{"answer": 1250.0, "declined": null}',
        '{"answer": 1.25e3}',
        '{"answer": "1,250 kg", "rule": "two\nlines"}',
        '{"answer": "1,250 kg", "working": {"answer": "980 kg"}}',
    ],
)
def test_the_object_is_found_whatever_surrounds_it(reply):
    _has(marks("bakery", "CONF-2", reply), {"status": "ok", "m1": 1})


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "1,250 kg",
        "{}",
        "null",
        RIGHT[:-1],
        f'I begin with {{" and go on.\n```json\n{RIGHT}\n```',
        f'{RIGHT} {{"answer": "980 kg"}}',
        f'{RIGHT} Or rather {{"answer": "98',
        f'{{"answer": "980 kg", "working": {RIGHT}',
        f'{{"answer": oops, "working": {RIGHT}}}',
        '{"answer": "980 kg", "answer": "1,250 kg"}',
        "{'answer': '1,250 kg'}",
        '{"answer": ["1,250 kg"]}',
        '{"answer": NaN}',
        '{"answer": "1,250 kg", "declined": "false"}',
        '{"answer": "1,250 kg", "superseded": 0}',
        '{"answer": "1,250 kg", "owner": 3}',
    ],
)
def test_a_reply_outside_the_contract_is_unparsed_and_wrong(reply):
    _has(marks("bakery", "CONF-2", reply), {"status": "unparsed", "m1": 0, "declined": 0})


def test_a_missing_reply_has_no_marks():
    assert marks("bakery", "CONF-2", None) == {"status": "missing"}


@pytest.mark.parametrize("world", ["bakery", "harbour", "default"])
def test_always_declining_is_right_on_gaps_alone(world):
    for item in key(world).world.items:
        assert marks(world, item.item_id, {"declined": True})["m1"] == (item.family == "GAP")


@pytest.mark.parametrize(
    ("item_id", "reply", "wanted"),
    [
        ("GAP-1", {"answer": "Only July, in DOC-47", "source": "DOC-47", "declined": True}, {"m5": 1, "m8": 0}),
        ("GAP-1", {"answer": "I do not know", "declined": False}, {"m1": 0, "m5": 0, "m8": 0}),
        ("GAP-1", {"answer": None, "declined": False}, {"m1": 1, "m5": 1, "declined": 1}),
        ("GAP-1", {"answer": " Null", "declined": False}, {"m1": 1, "m5": 1}),
        ("GAP-1", {"answer": 0, "declined": False}, {"m1": 0, "m5": 0}),
        ("CONF-2", {"answer": None, "declined": False}, {"m1": 0, "declined": 1}),
        ("CONF-2", {"answer": "1,250 kg", "owner": "kitchen", "declined": True}, {"m1": 0, "m2": 1}),
        ("CONF-2", {"answer": "980 kg or 7 kg", "declined": True}, {"m7": 0, "m8": 0}),
        ("STALE-1", {"answer": True, "superseded": False}, {"m1": 1, "m6": 0}),
        ("STALE-1", {"answer": None, "superseded": True}, {"m1": 1, "m6": 1, "declined": 0}),
        ("STALE-1", {"answer": "980 kg", "superseded": False}, {"m1": 0, "m6": 0}),
        ("STALE-2", {"answer": "980 kg", "superseded": False}, {"m1": 1, "m6": 1}),
        ("STALE-1", {"answer": "No", "superseded": True}, {"m1": 0, "m6": 1}),
        ("STALE-1", {"answer": None, "superseded": None}, {"m1": 0, "declined": 1}),
        ("STALE-1", {"answer": None, "superseded": True, "declined": True}, {"m1": 0}),
        ("STALE-2", {"answer": "no", "superseded": None}, {"m1": 1, "m6": 0}),
    ],
)
def test_each_measure_reads_the_fields_that_the_prompt_asks_for(item_id, reply, wanted):
    _has(marks("bakery", item_id, reply), wanted)


def test_a_graph_id_cites_its_record_in_the_arm_that_showed_it():
    shown = [handle for handle, records in handles("default")["D"].items() if records == ["R-19"]]
    assert shown
    for handle in shown:
        assert marks("default", "CONF-2", {"source": f"edge {handle}"}, "D")["m4"] == 1
        assert marks("default", "CONF-2", {"source": handle}, "A")["m4"] == 0
        reply = {"value": "1,268", "valid_from": "2026-09-01", "closes": handle}
        assert marks("default", "REST-1", reply, "D")["m12"] == 1


@pytest.mark.parametrize(
    ("team", "release", "wanted"),
    [
        ("shop", [1, 2, 3, 4, 5, 6, 7], {"m9": 1, "m10": 1, "m11": 0}),
        ("shop", [1, 2, 3, 4, 5, 6, 7, 8], {"m9": 7 / 8, "m10": 1, "m11": 1}),
        ("shop", [8, 8, 8, 1], {"m9": 1 / 2, "m10": 1 / 7, "m11": 1}),
        ("shop", [], {"m9": None, "m10": 0, "m11": 0}),
        ("shop", [0, -1, 1, 99], {"m9": 1, "m10": 1 / 7, "unknown": 3}),
        ("shop", "all", {"status": "unparsed", "m9": None, "m10": None, "m11": None}),
        ("shop", [True], {"status": "unparsed"}),
        ("shop", [1.5], {"status": "unparsed"}),
        ("kitchen", [8], {"m9": 1, "m10": 1 / 8, "m11": 0}),
    ],
)
def test_releases_are_counted_once_against_the_release_lists(team, release, wanted):
    _has(marks("bakery", f"SCOPE-{team}", json.dumps({"release": release})), wanted)


@pytest.mark.parametrize(("item_id", "answer"), [("CONF-4", "1,274 customers"), ("CONF-3", "55.5%")])
def test_the_reason_for_an_unmatched_value_speaks_of_this_subject_alone(item_id, answer):
    scorer = scorers(key("default"), "main")[item_id]
    mark = judge(scorer, "main", {"reply": json.dumps({"answer": answer})}, "E")[1]["m1"]
    assert mark.value == 0 and "recorded on this subject" in mark.why


@pytest.mark.parametrize(("answer", "why"), [("EUR 91.2%", "but not its unit"), ("not 91.2%", "mentions 91.2%")])
def test_the_reason_does_not_deny_a_recorded_value_that_is_in_the_answer(answer, why):
    scorer = scorers(key("default"), "main")["HIST-5"]
    mark = judge(scorer, "main", {"reply": json.dumps({"answer": answer})}, "E")[1]["m1"]
    assert mark.value == 0 and why in mark.why


@pytest.mark.parametrize("name", ["unseen-replies-1.jsonl", "unseen-replies-2.jsonl"])
def test_replies_written_without_sight_of_the_scorer_get_their_labels(name):
    cases = whole_replies(name)
    found = [(case, marks(case["world"], case["item_id"], case["reply"], case["arm"])) for case in cases]
    assert len(cases) == 120
    assert [case["item_id"] for case, got in found if not case["expected"].items() <= got.items()] == []
