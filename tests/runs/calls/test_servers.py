"""What real servers are known to do, scripted, against the real SDKs."""

import json
import re
import socket
import threading
from pathlib import Path

import pytest
import yaml

from cmbench.errors import UserError
from harness import KEY, ROOT, gather, laid_out, lines, overlay, snakemake, snapshot, tabulate
from server import DECLINE, Drip, Fail, Say

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}  # 18 calls
JOURNAL = Path("resources/runs/trial/responses.jsonl")


@pytest.mark.parametrize("settings", [{"provider": "openai"}, {"provider": "anthropic"}, {"batch": True}])
def test_extra_body_adds_replaces_and_removes_fields_at_any_depth(server, settings):
    patch = {"top_k": 5, "model": "other", "seed": None, "response_format": {"json_schema": {"strict": None}}}
    gather(overlay(server, extra_body=patch | {"output_config": {"format": None}}, **settings, **SMALL))
    body = server.calls[0].body
    assert (body["top_k"], body["model"], body["output_config"], "seed" in body) == (5, "other", {}, False)
    kept = {"name", "schema"} if settings.get("provider") == "openai" else set()
    assert set(body["response_format"]["json_schema"]) == kept


@pytest.mark.parametrize(
    ("first", "then"), [({"top_k": 5}, {"top_k": 6}), ({"top_k": 5}, None), (None, {"seed": None})]
)
def test_a_run_cannot_go_on_with_another_extra_body(server, first, then):
    gather(overlay(server, extra_body=first, **SMALL))
    with pytest.raises(UserError, match="has changed since this run began: extra_body"):
        gather(overlay(server, extra_body=then, **SMALL))


@pytest.mark.slow
def test_extra_body_from_the_command_line_has_the_types_that_it_would_in_a_file(server, workdir):
    config = overlay(server, provider="openai", extra_body={"user": "7"}, **SMALL)
    given = "runs={trial: {extra_body: {seed: null, top_p: 0.9, more: {on: false, ids: [1, none]}}}}"
    snakemake(workdir, "results/runs/trial/collected", "--config", "collect=trial", given, config=config)
    body = server.calls[0].body
    assert "seed" not in body
    assert (body["user"], body["top_p"], body["more"]) == ("7", 0.9, {"on": False, "ids": [1, "none"]})


def test_a_server_that_wants_another_field_says_so_early_and_a_config_key_mends_it(server):
    words = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.script = lambda call: Fail(400, words) if "max_tokens" in call.body else DECLINE
    with pytest.raises(UserError, match=r"Use 'max_completion_tokens' instead.*extra_body"):
        gather(overlay(server, provider="openai", concurrency=4))
    assert len(server.calls) <= 24
    assert len(gather(overlay(server, provider="openai", extra_body={"max_completion_tokens": 900}, **SMALL))) == 18


_SERVICES = (ROOT / "docs/guides/servers.md").read_text("utf-8").partition("## A run for each service")[2]
DOCUMENTED = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", _SERVICES)[1])["runs"]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_each_documented_run_is_accepted_and_collects(server, monkeypatch, name):
    run = {key: value for key, value in DOCUMENTED[name].items() if key not in ("world", "base_url")}
    monkeypatch.setenv(run.get("api_key_env", "OPENAI_API_KEY"), KEY)
    assert len(gather(overlay(server, **run, **SMALL))) == 18
    body = server.calls[0].body
    assert ("seed" in body) == (name not in ("gemini", "mistral", "claude"))
    assert ("max_tokens" in body) == (name != "azure")
    assert ("prompt_cache_breakpoint" in json.dumps(body)) == (name == "openai")


def test_a_filtered_reply_without_a_message_is_a_refusal_and_a_passing_402_is_retried(server):
    filtered = {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
    server.script = lambda call: Fail(402, "in_flight_budget_exhausted") if call.number == 1 else filtered
    assert [line["stop_reason"] for line in gather(overlay(server, provider="openai", **SMALL))] == [
        "content_filter"
    ] * 18


def test_the_cap_allows_for_a_longer_reply_that_extra_body_asks_for(server):
    with pytest.raises(UserError, match="raise max_usd"):
        gather(overlay(server, provider="openai", extra_body={"max_completion_tokens": 10**6}, max_usd=1, **SMALL))
    assert not server.calls


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_headers_are_sent_and_never_stored(server, workdir, provider):
    gather(overlay(server, provider=provider, headers={"anthropic-workspace-id": "wrkspc_01"}, **SMALL))
    assert {call.headers["anthropic-workspace-id"] for call in server.calls} == {"wrkspc_01"}
    assert not any(b"wrkspc_01" in content for content in snapshot(workdir).values())


@pytest.mark.parametrize(
    ("provider", "outage", "words"),
    [
        ("openai", {"error": {"message": "Upstream overloaded", "code": 502}}, "Upstream overloaded"),
        ("openai", {"choices": [{"finish_reason": "error", "error": {"message": "Lost it"}}]}, "Lost it"),
        *(("openai", Say("{", why), why) for why in ("error", "abort", "aborted", "insufficient_system_resource")),
        ("openai", Say(DECLINE, None), "finish_reason: null"),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}, "Busy"),
        ("anthropic", Say("", "schema_enforcement_failed"), "schema_enforcement_failed"),
    ],
)
def test_an_outage_inside_a_success_is_retried_then_missing_then_asked_again(server, capsys, provider, outage, words):
    server.script = lambda call: outage if "August" in call.prompt else DECLINE
    assert len(gather(config := overlay(server, provider=provider, retries=1, **SMALL))) == 16
    assert len(server.calls) == 20 and words in capsys.readouterr().err
    server.script = lambda call: DECLINE
    assert len(gather(config)) == 18 and len(server.calls) == 22


def test_an_outage_inside_a_batch_is_missing(server):
    server.script = lambda call: Say("", "schema_enforcement_failed") if "August" in call.prompt else DECLINE
    assert len(gather(overlay(server, batch=True, **SMALL))) == 16


def test_an_outage_that_was_stored_as_a_reply_is_missing_and_is_asked_again_without_touching_its_line(server):
    first, *rest = gather(config := overlay(server, provider="openai", **SMALL))
    rows = [first | {"reply": "", "stop_reason": "error"}, *rest]
    JOURNAL.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert sum(row["missing"] for row in tabulate(config)["arms"]) == 1
    assert gather(config)[:18] == rows and len(server.calls) == 19
    assert sum(row["missing"] for row in tabulate(config)["arms"]) == 0


@pytest.mark.parametrize("fault", [Fail(400), Fail(500), Fail(0), {"error": "scripted fault"}])
def test_a_server_that_never_answers_gets_at_most_24_requests(server, fault):
    server.script = lambda call: fault
    with pytest.raises(UserError, match="no call got a reply"):
        gather(overlay(server, provider="openai", concurrency=4))
    assert len(server.calls) <= 24


def test_a_server_that_has_died_since_the_last_collection_is_given_up_as_soon(server, capsys):
    server.script = lambda call: DECLINE if call.number <= 10 else Fail(401)
    with pytest.raises(UserError):
        gather(config := overlay(server, concurrency=4))
    server.calls.clear()
    server.script = lambda call: Fail(503, "no backend")
    assert len(gather(config)) == 10 and len(server.calls) <= 24 and "no backend" in capsys.readouterr().err


def test_quick_refusals_do_not_stop_a_run_whose_first_reply_is_slow(server):
    config = overlay(server, provider="openai", concurrency=2, retries=20, **SMALL)
    refused = threading.Event()

    def script(call):
        if call.number == 1:
            refused.wait(10)
            threading.Event().wait(0.3)
        elif call.number <= 22:
            if call.number == 22:
                refused.set()
            return Fail(500)
        return DECLINE

    server.script = script
    assert len(gather(config)) == 17


def test_calls_that_always_fail_do_not_starve_a_resumed_run(server):
    config = overlay(server, provider="openai", concurrency=1, **SMALL | {"arms": ["A"]})
    asked = laid_out(config).instrument
    prompts = [asked.request(cell).prompt for cell in asked.cells]
    server.script = lambda call: DECLINE if call.number == 1 else Fail(401)
    with pytest.raises(UserError):
        gather(config)
    server.script = lambda call: Fail(500) if call.prompt in prompts[1:5] else DECLINE
    assert len(gather(config)) == 5


def test_a_port_where_nothing_listens_is_named_as_the_cause(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"APIConnectionError.*Is the server up"):
            gather(overlay(server, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}", concurrency=4))


@pytest.mark.slow
def test_first_replies_that_are_all_cut_off_stop_the_run_once(server):
    server.script = lambda call: Say("<think>Let me", "max_tokens")
    with pytest.raises(UserError, match="all cut off at max_tokens: 1024"):
        gather(config := overlay(server, concurrency=4))
    assert 8 <= len(server.calls) == len(lines(JOURNAL)) <= 12
    assert len(gather(config)) == len(server.calls) == 162


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_the_time_limit_ends_a_reply_that_drips(server, capsys, provider):
    server.script = lambda call: Drip() if "August" in call.prompt else DECLINE
    assert len(gather(overlay(server, provider=provider, timeout=3, retries=0, **SMALL))) == 16
    assert "2 x TimeoutError: the call timed out after 3 s" in capsys.readouterr().err


@pytest.mark.parametrize(
    "used",
    [
        {"completion_tokens": 500, "completion_tokens_details": {"reasoning_tokens": 480}, "total_tokens": 1500},
        {"completion_tokens": 20, "completion_tokens_details": {"reasoning_tokens": 480}},
        {"completion_tokens": 20, "total_tokens": 1500},
    ],
)
def test_cache_writes_and_reasoning_are_paid_for_once_however_they_are_reported(server, used):
    cache = {"cached_tokens": 100, "cache_write_tokens": 800}
    server.script = lambda call: Say(usage={"prompt_tokens": 1000, "prompt_tokens_details": cache, **used})
    gather(config := overlay(server, provider="openai", check_context=False, **SMALL))
    total = tabulate(config)["usage"][-1]
    assert total["usd"] == pytest.approx(18 * (100 + 800 * 1.25 + 100 * 0.1 + 500 * 5) / 1e6)
    assert total["reasoning_tokens"] == 18 * 480


@pytest.mark.parametrize("status", [429, 200])
def test_a_spent_contract_is_not_retried(server, status):
    server.script = lambda call: Fail(status, "contract_spend_limit_reached")
    with pytest.raises(UserError, match="spending limit is reached"):
        gather(overlay(server, concurrency=1))
    assert len(server.calls) == 1


@pytest.mark.slow
def test_the_consoles_last_lines_name_the_missing_replies_and_why(server, workdir):
    server.script = lambda call: Fail(500, "no backend") if "August" in call.prompt else DECLINE
    arguments = ["results/runs/trial/scores/main.csv", "--config", "collect=trial"]
    last = "\n".join(snakemake(workdir, *arguments, config=overlay(server, **SMALL)).splitlines()[-6:])
    assert "trial: 2 of 18 replies are missing (1 in A, 1 in E)" in last and "no backend" in last
