"""The user's own wording, and the order of retrieved records."""

import json
import shutil
from pathlib import Path

import pytest

from cmbench.collab.ask.prompts import WORDING
from cmbench.collab.organisations import read_organisations
from cmbench.collab.world.references import reference
from cmbench.errors import UserError
from cmbench.runs.lifecycle import preflight
from harness import DEFAULT, ROOT, edit, first_run, gather, laid_out, overlay, tabulate
from server import DECLINE, Fail

MAIN = {"tracks": ["main"], "replicates": 1}
OWN = {"system": "Think first.", "main": 'Today is {today}. Reply like {"answer": "..."}.\n{question}'}


def test_own_prompts_are_sent_to_every_arm_and_frozen(server):
    gather(overlay(server, prompts=OWN, **MAIN))
    assert {call.body["system"] for call in server.calls} == {"Think first."}
    by_context = {
        c.context: {other.prompt for other in server.calls if other.context == c.context} for c in server.calls
    }
    assert len(by_context) == 6 and all(asked == by_context[server.calls[0].context] for asked in by_context.values())
    frozen = json.loads(Path("resources/runs/trial/prompts.json").read_text())
    assert set(frozen["prompts"]["main"].values()) == by_context[server.calls[0].context]
    assert 'Reply like {"answer": "..."}.\n' in server.calls[0].prompt and "{today}" not in server.calls[0].prompt
    with pytest.raises(UserError, match=r"changed since this run began: prompts\.json"):
        gather(overlay(server, **MAIN))


@pytest.mark.parametrize(
    ("prompts", "message"),
    [
        ({"main": "Answer."}, r"prompts\.main: needs \{question\}"),
        ({"main": "{Question}"}, r"\{Question\} is no placeholder of this prompt, which has \{question\}, \{today\}"),
        ({"system": "You read arm {arm}."}, r"\{arm\} is no placeholder"),
        ({"sytem": "x"}, "did you mean 'system'"),
    ],
)
def test_a_prompt_that_cannot_be_filled_is_refused(server, prompts, message):
    with pytest.raises(UserError, match=message):
        laid_out(overlay(server, prompts=prompts))


def shown(config):
    key = json.loads(laid_out(config).instrument.materials["key.json"])["retrieved"]
    return {arm: {item: got["records"] for item, got in items.items()} for arm, items in key.items()}


@pytest.mark.slow
def test_the_oracles_deciding_record_comes_first_as_often_as_any_other(server):
    world, first, chance = read_organisations(str(DEFAULT))[""], 0, 0
    for seed in range(12):
        arms = shown(overlay(server, folder=DEFAULT, arms=["E", "F"], seed=seed, retrieval={"retriever": "oracle"}))
        assert arms["E"] == arms["F"]
        for item in (item for item in world.items if item.family != "GAP" and len(arms["F"][item.item_id]) > 1):
            first += arms["F"][item.item_id][0] == reference(world, item).record.record_id
            chance += 1 / len(arms["F"][item.item_id])
    assert chance > 100 and abs(first - chance) < 2.5 * chance**0.5


@pytest.mark.slow
def test_a_real_retriever_keeps_its_order_unless_told_to_shuffle(server):
    plain, ranked, mixed = (
        shown(overlay(server, folder=DEFAULT, arms=["F"], retrieval={"k": 5, **order}))["F"]
        for order in ({}, {"order": "rank"}, {"order": "shuffled"})
    )
    assert plain == ranked != mixed and all(sorted(ranked[item]) == sorted(mixed[item]) for item in ranked)
    with pytest.raises(UserError, match="would give the answer away"):
        laid_out(overlay(server, retrieval={"retriever": "oracle", "order": "rank"}))


def test_an_oracle_run_that_began_in_rank_order_goes_on_with_its_frozen_contexts(server, monkeypatch):
    config = overlay(server, arms=["F"], retrieval={"retriever": "oracle"}, replicates=1)
    server.script = lambda call: Fail(400) if "August" in call.prompt else DECLINE
    with monkeypatch.context() as earlier:
        earlier.setattr("cmbench.collab.retrieval.track.with_order", lambda settings: settings)
        assert len(gather(config)) == 8
    server.script = lambda call: DECLINE
    assert len(gather(config)) == 9


@pytest.mark.parametrize("options", [{}, {"retrieval": {"k": 3}}, {"pad": True, "shuffle_records": True}])
def test_a_begun_run_is_refused_once_its_own_arm_renders_differently(server, options):
    shutil.copy(ROOT / "resources/arms/ledger.py", "arm.py")
    arms = {"arms": {"G": {"function": "arm.py:render", "classes": ["validity", "source", "governance"]}}}
    gather(config := overlay(server, arms=["G"], **MAIN, **options) | arms)
    preflight(first_run(config))
    edit(Path("arm.py"), "written by", "set down by")
    with pytest.raises(UserError, match="changed since this run began: contexts/G"):
        gather(config)


@pytest.mark.slow
@pytest.mark.parametrize("track", ["main", "scope", "restatement"])
def test_a_begun_run_is_refused_once_a_built_in_prompt_is_edited(server, monkeypatch, track):
    gather(config := overlay(server, arms=["E"], tracks=[track], replicates=1))
    monkeypatch.setitem(WORDING, track, WORDING[track].replace("Today is", "It is"))
    with pytest.raises(UserError, match=r"changed since this run began: prompts\.json"):
        gather(config)


def test_a_run_may_state_its_own_comparisons(server):
    readings = {"comparisons": [["F", "E"]], "ablations": [{"a": "E", "b": "F", "family": "AUTH", "control": "HIST"}]}
    gather(config := overlay(server, arms=["E", "F"], readings=readings, **MAIN))
    tables = tabulate(config)
    assert [(row["a"], row["b"]) for row in tables["comparisons"]] == [("F", "E")]
    assert [row["family"] for row in tables["ablations"]] == ["AUTH"]
