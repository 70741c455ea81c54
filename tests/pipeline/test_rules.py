"""What the rules show and promise, in the real Snakemake."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cmbench.cli import main
from harness import DATA, ROOT, bare_bundle, edit, gather, overlay, snakemake, snapshot

SMALL = {"arms": ["A", "E"], "tracks": ["main"], "replicates": 1}
SCORES, ARMS = "results/runs/trial/scores/main.csv", "results/runs/trial/tables/arms.csv"


@pytest.mark.slow
def test_printed_commands_name_their_files_and_give_the_same_bytes_when_pasted_into_a_bare_shell(server, workdir):
    gather(overlay(server, **SMALL))
    commands = re.findall(r"^Shell command: (.*)", snakemake(workdir, ARMS, "-n", "-p"), re.M)
    assert len(commands) == 2 and "resources/runs/trial" in commands[0] and {SCORES, ARMS} <= set(commands[1].split())
    for command in commands:
        subprocess.run(["/bin/sh", "-c", command], env={}, check=True)
    pasted = snapshot("results")
    shutil.rmtree("results")
    snakemake(workdir, ARMS)
    assert snapshot("results") == pasted and not Path(".snakemake/jobs").exists()


@pytest.mark.slow
def test_a_stage_reaches_no_file_that_its_command_leaves_out(server, capsys):
    gather(overlay(server, **SMALL))
    assert main(["stage", "score", "--run", "resources/runs/trial", "--shards", "--out", SCORES, "--log", "log"]) == 1
    assert "scores/scope.csv: is not among the files" in capsys.readouterr().err and not Path("results").exists()


@pytest.mark.slow
def test_results_of_which_snakemake_has_no_record_are_built_again_whatever_their_times(server, workdir):
    gather(overlay(server, **SMALL))
    snakemake(workdir, SCORES)
    right = Path(SCORES).read_bytes()
    shutil.rmtree(".snakemake")
    edit(Path(SCORES), ",0", ",1")
    snakemake(workdir, SCORES)
    assert Path(SCORES).read_bytes() == right


@pytest.mark.slow
def test_the_whole_workflow_runs_in_a_folder_with_braces_and_ends_in_a_few_plain_lines(server, workdir, monkeypatch):
    monkeypatch.chdir(bundle := bare_bundle(workdir / "acme {old}"))
    gather(overlay(server, **SMALL))
    assert main(["seal", "trial"]) == 0
    for printed in (snakemake(bundle, bundle=bundle), snakemake(bundle, bundle=bundle)):
        verdict, uncollected, page = printed.splitlines()[-3:]
        assert verdict.startswith("Verification passed: 1 of 1") and uncollected.endswith("not collected: haiku.")
        assert page == f"Open {bundle / 'results/index.html'}" and "input:" not in printed
    assert "input: resources/runs/trial" in min(bundle.glob(".snakemake/log/*")).read_text()
    (elsewhere := workdir / "work {new}").mkdir()
    snakemake(elsewhere, "results/worlds/default/report.html", "results/rotation/report.html", bundle=bundle)


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("bwrap"), reason="root can write anywhere")
def test_a_read_only_working_directory_gets_one_line(tmp_path):
    tmp_path.chmod(0o555)
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tmp_path, tmp_path] if os.geteuid() == 0 else []
    command = [*read_only, sys.executable, ROOT / "envs/run", "snakemake", "--cores", "all", "-d", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1 and f"{tmp_path} is read-only" in done.stderr


@pytest.mark.slow
def test_an_overlay_given_to_snakemake_is_read_as_strictly_as_any_other(server, workdir):
    printed = snakemake(workdir, "-n", "--configfile", DATA / "cases/overlays/repeated-key.yaml", fails=True)
    assert len(printed.splitlines()) == 1 and "runs" in printed and "repeated" in printed
    Path("mine.json").write_text('{"runs": {"haiku": {"max_usd": 1}},\n\t"runs": {}}')
    assert "line 2: is not valid YAML: the key 'runs'" in snakemake(
        workdir, "-n", "--configfile", "mine.json", fails=True
    )
    typed = json.dumps(overlay(server, provenance="TYPED", **SMALL)).replace('"TYPED"', "{build: 1.10, mode: 0755}")
    Path("mine.yaml").write_text(typed)
    snakemake(workdir, "results/runs/trial/collected", "--configfile", "mine.yaml", "--config", "collect=trial")
    manifest = json.loads(Path("resources/runs/trial/manifest.json").read_text())
    assert manifest["provenance"] == {"build": "1.10", "mode": "0755"}
