"""The real Snakemake, on a copy of the bundle without its published run."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading

import pytest

from cmbench.cli import main
from harness import bare_bundle, edit, gather, lines, overlay, snakemake, snakemake_command, snapshot
from server import DECLINE, Fail

pytestmark = pytest.mark.slow
SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}  # 18 calls
SCORES, RESPONSES = "results/runs/trial/scores/main.csv", "resources/runs/trial/responses.jsonl"


@pytest.fixture
def bundle(workdir):
    return bare_bundle(workdir)


def jobs(printed):
    return sorted(re.findall(r"^(?:local)?rule (\w+):", printed, re.M))


def test_only_collect_calls_a_model_and_no_flag_loses_or_rebuys_a_reply(server, bundle):
    options = {"bundle": bundle, "config": overlay(server, **SMALL)}
    snakemake(bundle, **options)
    assert json.loads((bundle / "results/runs/trial/plan.json").read_text())["calls"] == 18
    snakemake(bundle, "--dry-run", "--config", "collect=trial", **options)
    assert not server.calls and not (bundle / RESPONSES).exists()

    server.script = lambda call: Fail(400) if "August" in call.prompt else DECLINE
    snakemake(bundle, "--config", "collect=trial", **options)
    assert (bundle / SCORES).read_text().count("missing") == 2
    server.script = lambda call: DECLINE
    snakemake(bundle, SCORES, "--config", "collect=trial", **options)
    assert "missing" not in (bundle / SCORES).read_text() and len(server.calls) == 20

    stored = snapshot(bundle / "resources")
    snakemake(bundle, SCORES, "--forceall", "--config", "collect=trial", **options)
    snakemake(bundle, "--delete-all-output", "--config", "collect=trial", **options)
    assert not (bundle / SCORES).exists()
    shutil.rmtree(bundle / "results")
    snakemake(bundle, SCORES, "--config", "collect=trial", **options)
    assert snapshot(bundle / "resources") == stored and len(server.calls) == 20


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_workflow_that_is_interrupted_or_killed_resumes(server, bundle, number):
    def script(call):
        if call.number == 6:
            os.killpg(process.pid, number)
            threading.Event().wait(1)
        return DECLINE

    options = {"bundle": bundle, "config": overlay(server, **SMALL, concurrency=1)}
    server.script, command = script, snakemake_command(bundle, SCORES, "--config", "collect=trial", **options)
    process = subprocess.Popen(command, start_new_session=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    process.communicate()
    lost = number == signal.SIGKILL
    assert len(lines(RESPONSES)) == 6 - lost
    if lost:
        snakemake(bundle, "--unlock", **options)
    snakemake(bundle, SCORES, "--config", "collect=trial", **options)
    assert len(lines(RESPONSES)) == len(server.calls) - lost == 18


def test_collecting_haiku_without_a_key_says_so_in_one_line(bundle):
    printed = snakemake(bundle, "--config", "collect=haiku", bundle=bundle, fails=True)
    assert printed.splitlines() == ["Collecting the run haiku needs an API key: set ANTHROPIC_API_KEY."]


def test_a_broken_world_is_reported_before_any_call(server, bundle, bakery):
    edit(bakery / "records.csv", "R-71", "R-09")
    options = {"bundle": bundle, "config": overlay(server, folder=bakery), "fails": True}
    for arguments in (["--config", "collect=trial"], ["results/worlds/own/checks.json"]):
        assert "records.csv, row 6: duplicate record_id" in snakemake(bundle, *arguments, **options)
    assert not server.calls


def test_an_edit_reruns_its_own_stage_and_what_follows_and_tampering_fails_whatever_the_file_times(server, bundle):
    gather(overlay(server, **SMALL))
    assert main(["seal", "trial"]) == 0
    snakemake(bundle, bundle=bundle)
    assert "Nothing to be done" in snakemake(bundle, bundle=bundle)

    (bundle / "results/runs/trial/tables/arms.csv").unlink()
    assert jobs(snakemake(bundle, "results/runs/trial/tables/arms.csv", bundle=bundle)) == ["tables"]

    edit(bundle / "workflow/cmbench/collab/score/main_track.py", 'reply["superseded"] is stale', "True")
    printed = snakemake(bundle, "results/verification.json", bundle=bundle)
    assert jobs(printed) == ["score", "tables", "verify"] and "Scores that moved: 4 in trial." in printed

    edit(bundle / "workflow/cmbench/collab/analysis/accuracy.py", "round(fmean(lengths))", "round(fmean(lengths)) + 1")
    printed = snakemake(bundle, "results/verification.json", bundle=bundle, fails=True)
    assert jobs(printed) == ["tables", "verify"] and "tables/arms.csv, row 2: is " in printed
    assert not (bundle / "results/verification.json").exists()

    times = (bundle / RESPONSES).stat()
    edit(bundle / RESPONSES, "null", "true")
    os.utime(bundle / RESPONSES, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "responses.jsonl, row 1: has been edited" in snakemake(bundle, SCORES, bundle=bundle, fails=True)
