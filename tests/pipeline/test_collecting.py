"""`collect=NAME` in the real Snakemake, against a scripted server."""

from pathlib import Path

import pytest
import yaml

from cmbench.pipeline.dag.startup import open_project
from harness import bare_bundle, lines, overlay, snakemake
from server import DECLINE, Fail

SMALL = {"arms": ["E"], "tracks": ["main"], "replicates": 1, "provider": "openai"}


@pytest.mark.slow
def test_it_collects_though_the_target_exists_and_has_nothing_to_do_with_the_run(server, workdir):
    bundle, stored = bare_bundle(workdir / "bundle"), Path("resources/runs/2026_12/responses.jsonl")
    options = {"bundle": bundle, "config": overlay(server, "2026_12", **SMALL), "cores": 1}
    snakemake(workdir, plan := "results/runs/haiku/plan.json", **options)
    server.script = lambda call: Fail(400) if "Which document" in call.prompt else DECLINE
    snakemake(workdir, plan, "--config", "collect=2026_12", **options)
    assert 0 < len(lines(stored)) < 9
    server.script = lambda call: DECLINE
    Path("results/verification.json").write_text('{"runs": {}}')
    printed = snakemake(workdir, plan, "--rerun-triggers", "mtime", "--config", "collect=2026_12", **options)
    assert "Verification passed" not in printed  # which this build did not check
    assert len(lines(stored)) == 9


@pytest.mark.parametrize("name", ["2026_12", "1e3", "007", "1.10", "true", "null", "None", "nan", "0x1F"])
@pytest.mark.parametrize("form", ["{}", "[{}]", "{},haiku"])
def test_a_name_is_taken_as_typed(workdir, name, form):
    run = yaml.safe_dump({"world": "default", "model": "m", "provider": "answers"}, default_flow_style=True)
    Path("overlay.yaml").write_text(f"runs:\n  {name}: {run}")
    typed = [f"{key}={form.format(name)}" for key in ("collect", "leaderboard")]
    config = open_project([Path("overlay.yaml")], typed, leading=False).config
    assert config.collect[0] == config.leaderboard[0] == name
