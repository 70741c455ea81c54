"""The declared run on the conditions, made small and answered by a scripted reader. No model takes part."""

import json
from pathlib import Path

import pytest
import yaml

from cmbench.collab.analysis.by_condition import condition_rows
from cmbench.collab.arms.projection import CONFLICT_RULE
from cmbench.collab.ask.frozen import Frozen
from cmbench.collab.ask.requests import lay_out
from cmbench.collab.retrieval.conditions import CONDITIONS
from cmbench.collab.retrieval.placement_searches import DESIGN
from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.report.tables import read_csv
from cmbench.runs.folder import open_run
from harness import ROOT, first_run, gather, tabulate
from server import DECLINE

DECLARED = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))["runs"]["haiku-placement"]
FOLDER = Path("resources/runs/scripted")


def small(url="http://127.0.0.1:1", generate=(), **settings):
    run = DECLARED | {"world": "small", "base_url": url, "retrieval": {"retriever": "oracle"}} | settings
    return {
        "worlds": {"small": {"generate": {"seed": 3, "changes": True, **dict(generate)}}},
        "runs": {"scripted": run},
    }


def scripted_reader(items):
    """Believes what the context says of owners and release lists, and declines if it says nothing, or two things."""

    def script(call):
        item = next(item for item in items if call.prompt.endswith(item.question))
        lines = [json.loads(line) for line in call.context.split("\n") if line.startswith("{")]
        owners = {line["owner"] for line in lines if "owner" in line}
        if len(owners) != 1:
            return DECLINE
        [owner], today = owners, str(item.as_of)
        own = [line for line in lines if line.get("team") == owner]
        record = next(r for r in own if r["valid_from"] <= today <= (r["valid_to"] or today))
        listed = [
            line["release_to"] for line in lines if "release_to" in line and line["record_id"] == record["record_id"]
        ]
        answers = {
            "CONF": record["value"],
            "ROUTE": owner,
            "ACCESS": "yes" if listed and item.team in listed[0] else "no",
        }
        return json.dumps({"answer": answers[item.family], "declined": False})

    return script


@pytest.mark.slow
def test_a_scripted_reader_reaches_each_conditions_ceiling_and_the_winners_are_those_of_the_design(server):
    config = small(server.url, {"seed": 5})
    server.script = scripted_reader(first_run(config).inputs.organisations[""].items)
    assert len(gather(config)) == len(gather(config)) == len(server.calls) == 2 * (4 * 11 + 2 * 4)
    tables = tabulate(config)
    assert all(row["accuracy"] == row["ceiling"] < 1 for row in tables["arms"])
    scores = read_csv(Path("results/runs/scripted/scores/main.csv"))
    found = {row["condition"]: row for row in condition_rows("scripted", tables["items"], scores)}
    assert list(found) == list(CONDITIONS)
    assert [found[name]["difference"] for name in list(CONDITIONS)[:4]] == [0, 0, 1, 1]
    assert found["move"]["difference"] < 0 and found["hand-over"]["beside_wrong"] == 0
    assert found["narrowing"]["inside_wrong"] == -found["narrowing"]["difference"] > 0
    assert Frozen.of(open_run(FOLDER)).organisations[""].changes
    with pytest.raises(UserError, match=r"conditions\.move"):
        gather(small(server.url, {"seed": 5}, conditions=DECLARED["conditions"] | {"move": ["CONF"]}))


def test_every_governed_arms_receiver_is_told_the_conflict_rule_once():
    config = small(arms=["A", "D", "E", "F", "E-beside", "D-inside"], conditions={"hand-over": ["CONF"]})
    asked = lay_out(first_run(config).inputs, {})
    told = {(cell.arm, asked.contexts[asked.context_of(cell)].count(CONFLICT_RULE)) for cell in asked.cells}
    assert told == {("A", 1), ("D", 1), ("E", 1), ("F", 0), ("E-beside", 1), ("D-inside", 1)}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"retrieval": None}, "conditions need a `retrieval`"),
        ({"retrieval": {"catalogue": "retrieved"}}, "set its catalogue themselves"),
        ({"arms": ["E", "bm25"]}, "where bm25 keeps its governance"),
        ({"conditions": {"handover": ["CONF"]}}, "handover"),
        ({"conditions": {"lookup": ["CONFLICT"]}}, "conditions.lookup: the world has no CONFLICT item"),
        (
            {"conditions": {"move": ["CONF"]}, "generate": {"changes": False}},
            "conditions.move: needs .* `changes: true`",
        ),
    ],
)
def test_conditions_that_cannot_be_asked_are_refused_with_the_cause(settings, cause):
    with pytest.raises(UserError, match=cause):
        first_run(small(**settings)).plan()


def test_the_declared_run_is_the_studys_main_contrast():
    config = make_config({})
    run, world = config.run("haiku-placement"), config.worlds()[DECLARED["world"]]["generate"]
    assert [world[key] for key in ("seed", "organisations", "records")] == [
        DESIGN["seed"],
        DESIGN["organisations"],
        DESIGN["sizes"][-1],
    ]
    assert run.retrieval.k == DESIGN["k"] and run.retrieval.budget in DESIGN["budgets"]
