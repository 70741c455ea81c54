"""A run split into shards, against the scripted server."""

import json
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.runs.calls.collection import collect_shard
from cmbench.runs.folder import open_run
from harness import bare_bundle, collector, gather, laid_out, lines, overlay, snakemake, snapshot
from server import DECLINE, Fail, Say

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}  # 18 calls
RUN = Path("resources/runs/trial")


def each_shard(config):
    (design := laid_out(config)).begin_shards()
    for number in range(design.config.shards):
        yield lambda number=number: collect_shard(make_config(config).run("trial"), number + 1)


@pytest.mark.slow
def test_shards_are_separate_jobs_and_give_the_bytes_of_a_run_in_one_piece(server, workdir):
    server.script = lambda call: json.dumps({"answer": call.prompt[-40:], "release": [len(call.context) % 5]})
    bundle, built = bare_bundle(workdir / "bundle"), {}
    for shards in (1, 3):
        (folder := workdir / str(shards)).mkdir()
        arguments = ("results/runs/trial/tables/arms.csv", "--config", "collect=trial")
        printed = snakemake(folder, *arguments, bundle=bundle, config=overlay(server, arms=["A", "E"], shards=shards))
        files = snapshot(folder / "results/runs/trial")
        built[shards] = {name: files[name] for name in files if name.startswith(("scores/", "tables/"))}
    assert printed.count("rule collect_shard:") == printed.count("rule score_shard:") == 3
    assert built[1] == built[3] and b",ok," in built[3]["scores/main.csv"]
    assert len(server.calls) == 2 * len(lines(folder / RUN / "responses.jsonl"))
    assert not (folder / RUN / "shards").exists()


def test_neither_a_retry_nor_another_shards_replies_hide_that_all_are_cut_off(server):
    server.script = lambda call: Say("<think>Let me", "max_tokens")
    first, second = each_shard(overlay(server, provider="openai", shards=2, concurrency=1))
    for shard in (first, first, second):
        with pytest.raises(UserError, match="all cut off"):
            shard()


@pytest.mark.slow
def test_a_killed_shard_resumes_and_so_does_a_run_split_another_way(server):
    server.script = lambda call: (process.kill(), process.wait(), Fail(0))[-1] if call.number == 4 else DECLINE
    config = overlay(server, **SMALL, shards=2, concurrency=1)
    first, _ = each_shard(config)
    process = collector(config, "collect_shard", 1)
    process.communicate()
    with (RUN / "shards/1.jsonl").open("a") as journal:
        journal.write('{"half')
    first()
    assert len(lines(RUN / "shards/1.jsonl")) == 9 and len(server.calls) == 10

    for shard in each_shard(again := overlay(server, **SMALL, shards=5)):
        shard()
    with pytest.raises(UserError, match="another collection has taken over"):
        first()
    assert len(gather(again)) == 18 and len(server.calls) == 19


def test_the_shards_together_stay_under_the_one_cap(server):
    server.script = lambda call: Say(usage={"input_tokens": 1000, "output_tokens": 1024})  # dearer than planned
    config = overlay(server, **SMALL, shards=3, max_usd=0.06, check_context=False)
    for shard in each_shard(config):
        for _ in range(2):  # an executor may start a failed job again
            with pytest.raises(UserError, match=r"in shard \d of 3, stopped .* its part of max_usd: 0.06"):
                shard()
    paid = [response["usd"] for response in open_run(RUN).responses().values()]
    assert 0.03 < sum(paid) <= 0.06 and len(paid) == len(server.calls)


@pytest.mark.slow
def test_a_new_collection_remembers_dear_replies_and_a_retried_shard_its_lost_ones(server):
    server.script = lambda call: Say(usage={"input_tokens": 20_000, "output_tokens": 10})
    config = overlay(server, **SMALL, shards=3, concurrency=1, max_usd=0.3)
    with pytest.raises(UserError, match="max_usd"):
        for _ in range(5):
            for shard in each_shard(config):
                with suppress(UserError):
                    shard()
    assert 0.2 < sum(response["usd"] for response in open_run(RUN).responses().values()) <= 0.3

    server.script, sent = lambda call: Fail(0), []
    shutil.rmtree(RUN)
    first, _ = each_shard(overlay(server, **SMALL, shards=2, max_usd=0.1))
    for _ in range(2):
        with suppress(UserError):
            first()
        sent.append(len(server.calls))
    assert sent[0] == sent[1]


def test_more_shards_than_the_cap_can_feed_are_refused(server):
    with pytest.raises(UserError, match="Use fewer shards"):
        list(each_shard(overlay(server, **SMALL, shards=8, max_usd=0.035)))


@pytest.mark.slow
def test_a_running_shard_keeps_out_its_twin_and_any_whole_collector_but_not_its_sibling(server):
    asked, go_on = threading.Event(), threading.Event()
    server.script = lambda call: (asked.set(), go_on.wait(60), DECLINE)[-1] if call.number == 1 else DECLINE
    config = overlay(server, **SMALL, shards=2, concurrency=1)
    first, second = each_shard(config)
    process = collector(config, "collect_shard", 1)
    assert asked.wait(60)
    try:
        for intruder in (first, lambda: gather(overlay(server, **SMALL)), lambda: list(each_shard(config))):
            with pytest.raises(UserError, match="another process is collecting"):
                intruder()
        second()
    finally:
        go_on.set()
        process.communicate()
    assert len(gather(config)) == len(server.calls) == 18


def test_a_crash_while_the_shards_are_taken_in_loses_and_doubles_nothing(server):
    for shard in each_shard(config := overlay(server, **SMALL, shards=2)):
        shard()
    stored = open_run(RUN).responses()
    shutil.copy(RUN / "shards/2.jsonl", RUN / "responses.jsonl")
    assert open_run(RUN).responses() == stored
    assert len(gather(config)) == len(server.calls) == 18 and open_run(RUN).responses() == stored
