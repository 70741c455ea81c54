"""The workflow through the shipped profile, on a real Slurm. .ci/slurm starts one and runs this."""

import json
import subprocess
from contextlib import suppress

import psutil
import pytest

from harness import ROOT, installed, lines, overlay, program, snakemake, snapshot

pytestmark = pytest.mark.slurm


def test_a_sharded_run_survives_a_killed_shard_and_gives_the_bytes_of_a_local_build(server, workdir):
    killed = []

    def script(call):
        for process in psutil.Process(1).children(recursive=True) if call.number == 40 else ():
            with suppress(psutil.Error):
                words = process.cmdline()
                if (
                    words[4:6] == ["stage", "collect_shard"]
                    and process.cwd() == str(workdir / "cluster")
                    and not killed
                ):
                    process.kill()
                    killed.append(process)
        return json.dumps({"answer": call.prompt[-40:], "release": [len(call.context) % 5]})

    program("sbatch")
    server.script, folders = script, [workdir / "cluster", workdir / "local"]
    for folder, shards in zip(folders, (3, 1), strict=True):
        folder.mkdir()
        (folder / "config.yaml").write_text(json.dumps(overlay(server, shards=shards, concurrency=2)))
    command = [
        installed("cluster") / "bin" / "snakemake",
        "-s",
        ROOT / "Snakefile",
        "--profile",
        ROOT / "profiles/slurm",
    ]
    # This Slurm keeps no accounts, and is asked more often than a shared one should be.
    command += [
        "--slurm-no-account",
        "--slurm-status-command",
        "squeue",
        "--slurm-init-seconds-before-status-checks",
        "2",
    ]
    done = subprocess.run([*command, "--config", "collect=trial"], cwd=folders[0], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert killed and done.stderr.count("(Rule: collect_shard)") == done.stderr.count("(Rule: score_shard)") == 3
    assert len(lines(folders[0] / "resources/runs/trial/responses.jsonl")) == 162 <= len(server.calls) <= 164

    snakemake(folders[1], "--config", "collect=trial")
    ours, local = (snapshot(folder / "results") for folder in folders)
    compared = [name for name in local if name.endswith((".csv", ".md", ".tex", ".svg", ".pdf", "reasons.jsonl"))]
    assert "runs/trial/tables/arms.csv" in compared and [name for name in compared if ours[name] != local[name]] == []
