"""One instrument per run, amendments, and replies from elsewhere."""

import json
import shutil
from pathlib import Path

import pytest

from cmbench.collab.ask import prompts
from cmbench.errors import UserError
from cmbench.pipeline.stages.collect import export
from harness import DEFAULT, edit, gather, lines, overlay, snapshot, tabulate

SMALL = {"arms": ["A", "E"], "tracks": ["main"]}  # 36 calls
AMENDS = {"name": "second", "amends": "trial", "reason": "a better wording"}


@pytest.mark.parametrize(
    ("settings", "change", "named"),
    [
        ({"model": "other"}, None, r"model \(scripted to other\)"),
        ({"max_tokens": 99}, None, r"max_tokens \(1024 to 99\)"),
        ({"replicates": 3}, None, r"replicates \(2 to 3\)"),
        ({}, ("records.csv", "980 kg", "981 kg"), "world/records.csv"),
        ({}, ("records.csv", "kitchen,yes", "kitchen,"), "world/records.csv"),
        ({}, ("items.csv", "How much", "What amount of"), "world/items.csv"),
    ],
)
def test_collecting_into_a_changed_instrument_is_refused_with_what_changed(server, bakery, settings, change, named):
    gather(overlay(server, folder=bakery, **SMALL))
    before = snapshot("resources")
    if change:
        edit(bakery / change[0], *change[1:])
    with pytest.raises(UserError, match=f"began: {named}. Undo that, or .*`amends: trial`"):
        gather(overlay(server, folder=bakery, **SMALL, **settings))
    assert snapshot("resources") == before and len(server.calls) == 36


def test_a_changed_system_prompt_is_refused_but_the_means_of_delivery_may_change(server, monkeypatch):
    gather(overlay(server, **SMALL))
    assert len(gather(overlay(server, **SMALL, concurrency=1, max_usd=3, timeout=5))) == len(server.calls) == 36
    monkeypatch.setitem(prompts.WORDING, "system", "Be brief.")
    with pytest.raises(UserError, match=r"began: prompts\.json"):
        gather(overlay(server, **SMALL))


def test_rescoring_uses_the_frozen_world(server, bakery):
    server.script = lambda call: '{"answer": "1,250 kg"}'
    gather(config := overlay(server, folder=bakery, **SMALL))
    before = tabulate(config)
    edit(bakery / "records.csv", "1,250 kg", "7 kg")
    assert tabulate(config) == before and before["arms"][0]["accuracy"] == 1 / 8


@pytest.mark.slow
def test_rewording_three_hist_items_costs_36_calls_and_the_whole_family_60(server, workdir):
    world = shutil.copytree(DEFAULT, workdir / "world")
    gather(overlay(server, folder=world))
    first = snapshot("resources/runs/trial")
    edit(world / "items.csv", "What counted as", "What qualified as")
    stored = gather(overlay(server, folder=world, **AMENDS))
    assert len(stored) == 510 and len(server.calls) == 510 + 36
    assert {reply["item_id"] for reply in stored if "reused_from" not in reply} == {"HIST-1", "HIST-2", "HIST-3"}
    gather(overlay(server, folder=world, **AMENDS | {"name": "third"}, redo=["HIST"]))
    assert len(server.calls) == 510 + 36 + 60 and snapshot("resources/runs/trial") == first


def test_one_changed_context_byte_or_setting_reuses_nothing_that_it_touches(server, bakery):
    gather(overlay(server, folder=bakery, **SMALL))
    edit(bakery / "records.csv", "R-37", "R-38")  # E shows ids, and A does not
    stored = gather(overlay(server, folder=bakery, **SMALL, **AMENDS))
    assert {(reply["arm"], "reused_from" in reply) for reply in stored} == {("A", True), ("E", False)}
    stored = gather(overlay(server, **SMALL, **AMENDS | {"name": "third"}, max_tokens=1023))
    assert not any("reused_from" in reply for reply in stored)


def answered(config, reply):
    requests = [json.loads(line) for line in export("trial", config)["requests.jsonl"].splitlines()]
    return [request | {"reply": reply} for request in requests]


def save(rows):
    Path("answers.jsonl").write_text("".join(json.dumps(row) + "\r\n" for row in rows), "utf-8-sig")


def test_exported_requests_come_back_as_an_imported_run_in_as_many_parts_as_needed(server):
    config = overlay(server, provider="answers", answers="answers.jsonl", **SMALL)
    rows = answered(config, {"answer": "kitchen"})
    assert "Kettle Lane" in rows[0]["context"] and "Question: " in rows[0]["prompt"]
    save(rows[:30])
    assert len(gather(config)) == 30
    save(rows)
    assert len(gather(config)) == 36 and not server.calls
    assert [row["accuracy"] for row in tabulate(config)["arms"]] == [1 / 8] * 2
    save([rows[0] | {"reply": "second thoughts"}])
    with pytest.raises(UserError, match="row 1: differs from the stored reply"):
        gather(config)
    assert len(lines("resources/runs/trial/responses.jsonl")) == 36


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda row: row | {"arm": "B"}, "this run does not ask for"),
        (lambda row: row | {"prompt_hash": "0"}, "answers another wording"),
        (lambda row: {"item_id": row["item_id"]}, "lacks arm, replicate, reply"),
        (lambda row: "text", "is not a JSON object"),
        (lambda row: row, "answers .* again, after row 1"),
    ],
)
def test_a_wrong_answers_file_is_refused_whole(server, spoil, message):
    config = overlay(server, provider="answers", answers="answers.jsonl", **SMALL)
    rows = answered(config, "{}")
    save([rows[0], spoil(rows[0] if "again" in message else rows[1])])
    with pytest.raises(UserError, match=f"answers.jsonl, row 2: {message}"):
        gather(config)
    assert not Path("resources").exists()
