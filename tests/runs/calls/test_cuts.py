"""Servers that read only part of a request, and honest ones that could be taken for them. All are scripted."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

from agents import fleet, muster, scripted
from cmbench.cli.seal import seal
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.memory.extraction import extracting
from cmbench.models.conversation import Conversation
from cmbench.models.messages import Request
from cmbench.rotation.run_folder import open_fleet_run
from cmbench.runs.calls.collection import collect_shard
from cmbench.runs.calls.truncation import ContextTooSmall, TruncationDetector, _pieces, paid_replies, stored_replies
from cmbench.runs.folder import open_run, read_extractions
from harness import DEFAULT, ROOT, gather, laid_out, lines, overlay, tabulate, verification
from server import DECLINE, Fail, Say, tokens

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}  # 18 calls
RUN, CONFIG = Path("resources/runs/trial"), RunConfig("trial", "", "scripted")
STORED = [path.parent for path in sorted(ROOT.glob("resources/runs/*/requests.jsonl"))]


def counting(count):
    return Say(usage={"prompt_tokens": count, "input_tokens": count, "output_tokens": 9})


def reading(most):
    return lambda call: counting(min(tokens(call.body), most))


def counts():
    return [line["usage"]["input_tokens"] for line in open_run(RUN).responses().values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"provider": "openai", "concurrency": 1},
        {"arms": ["A"]},
        {"arms": ["A", "B", "F"], "pad": True},
        {"arms": ["B", "F", "D"], "concurrency": 1},
        {"batch": True},
    ],
)
def test_no_reply_to_a_cut_request_is_scored_and_a_mended_server_answers_them_again(server, settings):
    config = overlay(server, folder=DEFAULT, **SMALL | settings)
    server.script = reading(most := 1700)
    with pytest.raises(ContextTooSmall, match=r"context is too small\. It read 1,700"):
        gather(config)
    assert most not in counts() and len(paid_replies(open_run(RUN))) == len(server.calls)
    kept = (RUN / "responses.jsonl").read_bytes()
    server.script = reading(10**6)
    gather(config)
    assert not open_run(RUN).lacking() and most not in counts()
    assert (RUN / "responses.jsonl").read_bytes().startswith(kept)


def test_a_reply_that_was_stored_before_the_cut_could_be_told_is_missing_from_the_tables(server):
    server.script = reading(700)
    with pytest.raises(ContextTooSmall, match="of requests of different lengths"):
        gather(config := overlay(server, concurrency=1, **SMALL))
    assert lines(RUN / "responses.jsonl") and not counts()
    assert sum(row["missing"] for row in tabulate(config)["arms"]) == 18


def test_a_finished_run_of_cut_replies_is_asked_again_and_is_not_reused(server):
    server.script = reading(700)
    assert len(gather(overlay(server, check_context=False, **SMALL))) == 18
    server.script = reading(10**6)
    gather(overlay(server, "second", amends="trial", reason="a larger context", **SMALL))
    gather(overlay(server, **SMALL))
    assert len(server.calls) == 3 * 18 and len(counts()) == 18 and 700 not in counts()


def test_cut_replies_that_were_stored_unchecked_are_withheld_when_scored_again_and_their_seal_holds(server):
    server.script = reading(700)
    gather(trusting := overlay(server, check_context=False, **SMALL))
    Path("trusting.yaml").write_text(json.dumps(trusting))
    seal("trial", [Path("trusting.yaml")])
    assert not tabulate(trusting)["withheld"]
    tables = tabulate(overlay(server, **SMALL))
    assert [row["reason"] for row in tables["withheld"]] == ["the server read only part of the request"] * 18
    assert [row["accuracy"] for row in tables["arms"]] == [None, None]
    assert "other readings or withheld cells than the seal" in str(verification("trial"))


def test_shards_that_are_too_small_to_tell_a_cut_alone_tell_it_together(server):
    server.script = reading(700)
    (design := laid_out(overlay(server, shards=18, **SMALL))).begin_shards()
    for number in range(1, 19):
        with suppress(ContextTooSmall):
            collect_shard(design.config, number)
    assert not counts() and len(server.calls) <= 8
    server.script = reading(10**6)
    gather(overlay(server, **SMALL))
    assert len(counts()) == 18 and 700 not in counts() and len(paid_replies(open_run(RUN))) == len(server.calls)


@pytest.mark.slow
def test_a_fleet_that_went_on_from_a_cut_turn_starts_again(server, sandbox):
    plan, folder = scripted([[("read_file", {"path": "packages/tokens/token.ts"})]] * 3), Path("resources/runs/fleet")
    server.script = lambda call: Say("", calls=plan(call).calls, usage={"prompt_tokens": 260})
    with pytest.raises(ContextTooSmall):
        muster(config := fleet(server, agents=1))
    assert lines(folder / "responses.jsonl") and not open_fleet_run(folder).responses
    server.script = plan
    assert muster(config)["cells"][0]["verdict"]
    run = open_fleet_run(folder)
    assert len(run.responses) == 4 and len(run.paid) == len(lines(folder / "responses.jsonl")) > 4


def test_an_extraction_from_a_cut_request_is_bought_again(server, workdir):
    def ingest():
        with extracting(laid_out(overlay(server)).config, workdir, {}, read_extractions(workdir)) as extractor:
            ask = extractor.for_store({"store": "one"})
            return [ask(Conversation("", "extract " * n, (), (), None, 0)).usage["input_tokens"] for n in (400, 500)]

    server.script = reading(600)
    with pytest.raises(ContextTooSmall):
        ingest()
    server.script = reading(10**6)
    assert 600 not in ingest() and ingest() and len(server.calls) == 4


@pytest.mark.slow
@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_no_stored_run_looks_cut_in_any_order_and_each_would_at_a_limit(folder, tmp_path):
    replies, draw = list(stored_replies(open_run(folder))), random.Random(1)
    for _ in range(5):
        assert not TruncationDetector(CONFIG, tmp_path / "cut").review(replies)
        draw.shuffle(replies)
    read = [sum(count for kind, count in line["usage"].items() if kind != "output_tokens") for _, line in replies]
    most = int(0.8 * max(read))
    cut = [(asked, {"usage": {"input_tokens": min(n, most)}}) for (asked, _), n in zip(replies, read, strict=True)]
    assert TruncationDetector(CONFIG, tmp_path / "cut").review(cut)
    assert len(lines(tmp_path / "cut")) == sum(n >= most for n in read)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["smollm2-1.7b-fleet", "smollm3-fleet"])
def test_no_stored_fleet_looks_cut(name, tmp_path):
    run = open_fleet_run(ROOT / "resources" / "runs" / name)
    turns = [(run.conversation(turn), line) for turn, line in run.responses.items()]
    assert turns and not TruncationDetector(CONFIG, tmp_path / "cut").review(turns)


def test_honest_counts_of_texts_of_many_kinds_coincide_without_alarm(tmp_path):
    draw = random.Random(1)
    for _ in range(100):
        words = [draw.randint(400, 700) for _ in range(300)]
        replies = [
            (Request("", "word " * n, "?", {}, 0), {"usage": {"input_tokens": int(n * draw.uniform(1.05, 1.25))}})
            for n in words
        ]
        assert not TruncationDetector(CONFIG, tmp_path / "cut").review(replies)


@pytest.mark.parametrize(
    ("provider", "used"),
    [
        ("anthropic", lambda n: {"input_tokens": 9, "output_tokens": 9, "cache_read_input_tokens": n - 9}),
        ("anthropic", lambda n: {"input_tokens": 9, "output_tokens": 9, "cache_creation_input_tokens": n - 9}),
        ("openai", lambda n: {"prompt_tokens": n, "prompt_tokens_details": {"cached_tokens": 512}}),
        ("openai", lambda n: {"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": n - 9}}),
        ("openai", lambda n: {"prompt_tokens": 0, "completion_tokens": 0}),
    ],
)
def test_a_cached_prefix_or_no_count_is_no_small_context(server, provider, used):
    server.script = lambda call: Say(usage=used(tokens(call.body)))
    assert len(gather(overlay(server, provider=provider, **SMALL))) == 18


def ollama(call):
    sent = tokens(call.body)
    return Say(usage={"prompt_tokens": sent if sent < 3000 else 2050, "completion_tokens": 9})


@pytest.mark.slow
def test_a_reply_to_part_of_the_context_is_not_kept_and_stops_the_run(server):
    server.script = ollama
    config = overlay(server, folder=DEFAULT, provider="openai", tracks=["main"], replicates=1)
    with pytest.raises(UserError, match=r"context is too small\. It read 2,050"):
        gather(config)
    assert len(server.calls) == 6 and {line["arm"] for line in lines(RUN / "responses.jsonl")} <= set("ABEF")
    server.script = lambda call: DECLINE
    assert len(gather(config)) == 210


def test_a_server_may_count_only_what_follows_a_prefix_that_it_has_read(server):
    server.script = lambda call: DECLINE if call.number <= 2 else Say(usage={"prompt_tokens": 30})
    assert len(gather(overlay(server, provider="openai", **SMALL))) == 18


def test_a_resumed_run_knows_which_prefixes_the_server_has_read(server):
    server.script = lambda call: Fail(400) if "August" in call.prompt else DECLINE
    assert len(gather(config := overlay(server, provider="openai", **SMALL))) == 16
    server.script = lambda call: Say(usage={"prompt_tokens": 30})
    assert len(gather(config)) == 18


def test_no_reply_to_part_of_a_padded_context_is_kept(server):
    server.script = ollama
    with pytest.raises(UserError, match="context is too small"):
        gather(overlay(server, folder=DEFAULT, provider="openai", pad=True, tracks=["main"], replicates=1))
    assert not lines(RUN / "responses.jsonl")


@pytest.mark.parametrize(
    ("text", "pieces"), [("नीति की किताब", 3), ("Chính sách hoàn tiền", 4), ("退款政策由财务部门负责管理", 5)]
)
def test_the_least_count_of_tokens_is_of_words_in_any_script(text, pieces):
    assert _pieces(text) == pieces


def test_a_server_that_miscounts_can_be_trusted(server):
    server.script = lambda call: Say(usage={"prompt_tokens": 1})
    with pytest.raises(UserError, match="check_context: false"):
        gather(overlay(server, provider="openai", **SMALL))
    assert len(gather(overlay(server, provider="openai", check_context=False, **SMALL))) == 18
