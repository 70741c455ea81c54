"""Faults and money, with the real SDKs against the scripted server."""

import re
import threading
from collections import Counter
from pathlib import Path

import pytest

from cmbench.cli import main
from cmbench.config.folders import stored_runs
from cmbench.errors import UserError
from cmbench.models.failures import CallFailed
from cmbench.models.retry import with_retries
from harness import DEFAULT, KEY, collector, gather, laid_out, lines, overlay, snapshot, tabulate
from server import DECLINE, Fail, Say, tokens

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}  # 18 calls
KEYED = {"api_key_env": "ANTHROPIC_API_KEY"}


def test_anthropic_requests_have_a_cacheable_context_and_no_tools(server):
    gather(overlay(server, **SMALL))
    body = server.calls[0].body
    assert set(body) == {"model", "max_tokens", "system", "messages", "output_config"}
    assert ["cache_control" in block for block in body["messages"][0]["content"]] == [True, False]


def test_openai_requests_carry_the_schema_the_temperature_and_a_seed_per_replicate(server):
    stored = gather(overlay(server, provider="openai", arms=["A"], tracks=["main"], temperature=0.2, seed=10))
    assert Counter((c.body["temperature"], c.body["seed"]) for c in server.calls) == {(0.2, 11): 9, (0.2, 12): 9}
    assert "declined" in server.calls[0].body["response_format"]["json_schema"]["schema"]["required"]
    sent = tokens(server.calls[0].body)
    assert (stored[0]["usage"]["input_tokens"], stored[0]["usage"]["cache_read_tokens"]) == (sent - 60, 60)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize("status", [429, 500, 503, 529, 0])
def test_a_passing_fault_is_retried_without_obeying_an_endless_wait(server, provider, status):
    server.script = lambda call: Fail(status, headers={"retry-after": 86400}) if call.number <= 3 else DECLINE
    assert len(gather(overlay(server, provider=provider, **SMALL))) == 18
    assert len(server.calls) == 21


def test_a_time_out_and_a_body_that_is_no_message_are_retried(server):
    released = threading.Event()

    def script(call):
        if call.number == 1:
            released.wait(30)
        return {"surprise": True} if call.number == 2 else DECLINE

    server.script = script
    assert len(gather(overlay(server, timeout=1, **SMALL))) == 18
    released.set()
    assert len(server.calls) >= 20


def test_waits_grow_follow_retry_after_and_are_capped(server):
    class Clock(list):
        wait = list.append

    def failing():
        raise CallFailed("busy", transient=True, retry_after=next(asked))

    asked, waits = iter([0, 0, 7, 900, 0]), Clock([None])
    with pytest.raises(CallFailed):
        with_retries(failing, laid_out(overlay(server, max_wait=30)).config, waits)
    assert waits[1] < waits[2] <= 1 and waits[3:] == [7, 30]


@pytest.mark.parametrize(("status", "attempts"), [(529, 5), (400, 1)])
def test_a_call_that_never_succeeds_is_missing_and_is_all_that_is_asked_next_time(server, capsys, status, attempts):
    server.script = lambda call: Fail(status) if "August" in call.prompt else DECLINE
    assert len(gather(config := overlay(server, **SMALL))) == 16
    assert len(server.calls) == 16 + 2 * attempts
    assert "2 of 18 replies are missing" in capsys.readouterr().err
    server.calls.clear()
    server.script = lambda call: DECLINE
    assert len(gather(config)) == 18
    assert ["August" in call.prompt for call in server.calls] == [True, True]


def test_an_outage_ends_the_collection_early(server):
    server.script = lambda call: Fail(503)
    with pytest.raises(UserError, match="no call got a reply"):
        gather(overlay(server, concurrency=2, retries=0))
    assert len(server.calls) < 40  # of 162


def test_calls_that_always_fail_do_not_starve_the_others(server):
    server.script = lambda call: Fail(500) if "Question:" in call.prompt else DECLINE
    stored = gather(config := overlay(server, concurrency=1, retries=0))
    assert len(stored) >= sum(cell.track != "main" for cell in laid_out(config).instrument.cells) > 0


def test_a_run_that_never_got_a_reply_can_be_mended_under_its_name(server):
    server.script = lambda call: DECLINE if call.body["model"] == "scripted" else Fail(404)
    with pytest.raises(UserError, match="retired or unknown"):
        gather(overlay(server, model="scirpted", **SMALL))
    assert "trial" not in stored_runs()
    assert len(gather(overlay(server, **SMALL))) == 18


def test_replies_lost_on_the_way_count_against_the_cap(server):
    server.script = lambda call: Fail(0)
    with pytest.raises(UserError, match="for replies that never arrived"):
        gather(overlay(server, max_usd=0.06, retries=50, concurrency=1, **SMALL))
    assert len(server.calls) < 12


def test_replies_lost_on_the_way_still_count_in_the_next_collection(server):
    server.script = lambda call: DECLINE if call.number == 1 else Fail(0)
    sent = []
    for _ in range(2):
        with pytest.raises(UserError, match="for replies that never arrived"):
            gather(overlay(server, max_usd=0.06, retries=50, concurrency=1, **SMALL))
        sent.append(len(server.calls))
    assert sent[0] == sent[1]


def test_a_reply_sent_as_a_list_of_parts_is_stored_as_text(server):
    server.script = lambda call: Say([{"type": "text", "text": "one "}, {"type": "text", "text": "two"}])
    assert {reply["reply"] for reply in gather(overlay(server, provider="openai", **SMALL))} == {"one two"}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fail(401, f"invalid key {KEY}"), "the API key was refused"),
        (Fail(402), "no credit"),
        (Fail(400, "Your credit balance is too low"), "no credit"),
        (Fail(429, "insufficient_quota"), "no credit"),
        (Fail(404, f"model not found\nfor {KEY}"), "retired or unknown"),
    ],
)
def test_a_fatal_fault_stops_at_once_in_one_line(server, fault, message):
    server.script = lambda call: fault
    with pytest.raises(UserError, match=message) as refusal:
        gather(overlay(server, **KEYED))
    assert len(server.calls) <= 6 and "\n" not in str(refusal.value) and KEY not in str(refusal.value)


@pytest.mark.slow
def test_no_key_reaches_a_file_or_a_log(server, workdir):
    server.script = lambda call: Fail(500, f"while serving {KEY}") if "August" in call.prompt else DECLINE
    printed = collector(overlay(server, **KEYED, **SMALL)).communicate()[1]
    assert "while serving [key]" in printed and re.search(r"18/18 calls, \$0\.01\d\d spent", printed)
    assert [name for name, content in snapshot(workdir).items() if KEY.encode() in content] == []


def test_without_a_key_nothing_is_sent_or_stored(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(UserError, match=r"^Collecting the run trial needs an API key: set ANTHROPIC_API_KEY.$"):
        gather(overlay(server, **KEYED))
    assert not server.calls and not Path("resources").exists()


def test_refusals_and_cut_off_replies_are_stored_verbatim_and_never_asked_again(server):
    said = [Say("", "refusal"), Say('{"answer": "br', "max_tokens"), Say("\ud83d \u2028 é\r\n")]
    server.script = lambda call: said[call.number % 3]
    gather(config := overlay(server, **SMALL))
    stored = Counter((reply["reply"], reply["stop_reason"]) for reply in gather(config))
    assert stored == {(say.text, say.stop_reason): 6 for say in said} and len(server.calls) == 18
    total = tabulate(config)["usage"][-1]
    assert (total["refused"], total["cut_off"]) == (6, 6)


def test_one_call_per_arm_goes_first_together_and_the_rest_wait_for_them(server):
    together, arrived = threading.Barrier(6, timeout=20), []

    def script(call):
        if call.number <= 6:
            together.wait()
            threading.Event().wait(0.2)
            arrived.append(len(server.calls))
        return DECLINE

    server.script = script
    assert len(gather(overlay(server, tracks=["main"], replicates=1))) == len(server.calls) == 54
    assert len({call.context for call in server.calls[:6]}) == 6 and arrived == [6] * 6


def test_the_plan_needs_no_call_and_says_which_contexts_are_too_short_to_cache(server):
    plan = laid_out(overlay(server, folder=DEFAULT)).plan()
    assert plan["calls"] == 510 and 1e6 < plan["input_tokens"] < 3e6 and 0 < plan["usd"] < plan["usd_uncached"]
    assert "B" in plan["too_short_to_cache"] and "D" not in plan["too_short_to_cache"]
    assert laid_out(overlay(server, folder=DEFAULT, batch=True)).plan()["usd"] == pytest.approx(
        plan["usd_uncached"] / 2
    )
    assert not server.calls


@pytest.mark.parametrize(
    ("settings", "message"), [({"max_usd": 0.01}, "above max_usd"), ({"price": None}, "no price is known")]
)
def test_a_plan_above_the_cap_or_without_a_price_is_refused(server, settings, message):
    with pytest.raises(UserError, match=message):
        gather(overlay(server, **settings))
    assert not server.calls


def test_a_server_of_ones_own_needs_no_price_and_no_key(server):
    assert {reply["usd"] for reply in gather(overlay(server, provider="openai", price=None, max_usd=0, **SMALL))} == {0}


@pytest.mark.slow
def test_the_cap_holds_with_calls_in_flight_and_across_collections(server):
    server.script = lambda call: Say(usage={"input_tokens": 50_000, "output_tokens": 0})  # far above the estimate
    with pytest.raises(UserError, match=r"stopped at .*raise max_usd"):
        gather(overlay(server, max_usd=1.01))
    assert len(server.calls) == len(lines("resources/runs/trial/responses.jsonl")) == 20
    with pytest.raises(UserError, match=r"has spent \$1\.0000"):
        gather(overlay(server, max_usd=1.01))
    assert len(gather(overlay(server, max_usd=9))) == len(server.calls) == 162


def test_actual_tokens_cache_hits_and_cost_are_tabulated(server):
    used = {
        "input_tokens": 10,
        "output_tokens": 20,
        "cache_creation_input_tokens": 400,
        "cache_read_input_tokens": 5000,
    }
    server.script = lambda call: Say(usage=used)
    gather(config := overlay(server, **SMALL))
    total = tabulate(config)["usage"][-1]
    assert (total["cache_read_tokens"], total["cache_hits"]) == (90_000, 18)
    assert total["usd"] == pytest.approx(18 * (10 + 100 + 500 + 500) / 1e6)


def test_a_batch_matches_unordered_results_at_half_price_and_resubmits_only_what_failed(server):
    used = {"input_tokens": 1000, "output_tokens": 10}
    server.script = lambda call: Fail(500) if "August" in call.prompt else Say(call.prompt, usage=used)
    stored = gather(config := overlay(server, batch=True, check_context=False, **SMALL))
    prompts = laid_out(config).instrument.prompts["main"]
    assert len(stored) == 16 and all(reply["reply"] == prompts[reply["item_id"]] for reply in stored)
    assert {(reply["batch_id"], reply["usd"]) for reply in stored} == {("msgbatch_0", 0.000525)}
    server.script = lambda call: DECLINE
    assert len(gather(config)) == 18 and [len(results) for _, results in server.batches.values()] == [18, 2]


def test_a_batch_created_behind_an_error_is_found_and_not_submitted_again(server):
    server.on_batch = lambda: Fail(500)
    assert len(gather(overlay(server, batch=True, **SMALL))) == 18 and len(server.batches) == 1


def test_a_run_never_adopts_the_batch_of_its_twin(server):
    gather(overlay(server, "twin", batch=True, **SMALL))
    server.on_batch = lambda: (server.batches.popitem(), setattr(server, "on_batch", lambda: None), Fail(500))[-1]
    assert [reply["batch_id"] for reply in gather(overlay(server, batch=True, **SMALL))] == ["msgbatch_1"] * 18


def test_a_run_is_neither_sealed_nor_amended_while_its_batch_is_out(server, capsys):
    server.on_poll = lambda: Fail(500)
    with pytest.raises(UserError, match="reattach"):
        gather(overlay(server, batch=True, retries=0, **SMALL))
    assert main(["seal", "trial"]) == 1 and "not yet taken in" in capsys.readouterr().err
    with pytest.raises(UserError, match="not yet taken in"):
        gather(overlay(server, "second", amends="trial", reason="why not", **SMALL))


def test_an_amendment_does_not_mix_the_replies_of_other_weights(server):
    gather(overlay(server, provenance={"quantisation": "Q4"}, **SMALL))
    with pytest.raises(UserError, match="another quantisation"):
        gather(overlay(server, "second", amends="trial", reason="better", provenance={"quantisation": "Q8"}, **SMALL))


def test_a_run_is_not_finished_by_weights_that_it_says_are_others(server):
    server.script = lambda call: Fail(400) if "August" in call.prompt else DECLINE
    gather(overlay(server, provenance={"quantisation": "Q4", "hardware": "one"}, **SMALL))
    server.script = lambda call: DECLINE
    with pytest.raises(UserError, match="another quantisation than when it began"):
        gather(overlay(server, provenance={"quantisation": "Q8"}, **SMALL))
    assert len(gather(overlay(server, provenance={"quantisation": "Q4", "hardware": "two"}, **SMALL))) == 18


def test_an_amendment_scores_withheld_replies_only_if_it_says_so(server):
    gather(first := overlay(server, withhold=[{"arm": "A", "reason": "The server was misconfigured."}], **SMALL))
    second = overlay(server, "second", amends="trial", reason="more", **SMALL)
    second["runs"] |= first["runs"]
    with pytest.raises(UserError, match="would score replies that trial withholds"):
        gather(second)
    second["runs"]["second"]["withhold"] = []
    assert len(gather(second)) == len(server.calls) == 18


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["on_batch", "on_poll"])
def test_a_killed_collector_reattaches_to_its_batch(server, moment):
    setattr(server, moment, lambda: (process.kill(), process.wait(), None)[-1])
    process = collector(overlay(server, batch=True, **SMALL))
    process.communicate()
    assert process.returncode == -9
    setattr(server, moment, lambda: None)
    assert len(gather(overlay(server, batch=False, **SMALL))) == len(server.calls) == 18
