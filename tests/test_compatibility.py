"""What release 0.1.0 offered still works. data/release-0.1.0.json was written from that release, and never changes.

Its targets and columns are checked in dag/test_published.py, which builds them, and the seeded streams of generated
worlds in collab/generate/test_generate.py.
"""

import json
import shutil
from inspect import signature
from pathlib import Path

import pytest

from agents import muster
from cmbench.cli import main
from cmbench.inputs.schemas import schema
from harness import DATA, PUBLISHED, ROOT, gather, lines

RELEASED = json.loads((DATA / "release-0.1.0.json").read_bytes())


@pytest.mark.parametrize(("command", "flags"), RELEASED["commands"].items())
def test_each_command_has_its_flags(capsys, command, flags):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(flags) <= set(capsys.readouterr().out.replace(",", " ").split())


@pytest.mark.parametrize(("name", "keys"), RELEASED["keys"].items())
def test_each_config_key_and_column_of_a_world_is_still_taken(name, keys):
    for key in keys.split():
        rule = schema(name)
        for part in key.split("."):
            rule = (rule.get("items") or rule["additionalProperties"]) if part == "*" else rule["properties"][part]
        assert isinstance(rule, dict)


def test_the_environments_and_the_documented_import_are_there():
    from cmbench.collab.arms.projection import Memory
    from cmbench.scoring import score_reply

    assert list(signature(score_reply).parameters) == ["dataset", "question_id", "reply", "stop_reason", "reasoning"]
    assert {"entries", "concepts"} <= Memory.__dataclass_fields__.keys()
    assert set(RELEASED["environments"]) <= {path.stem for path in (ROOT / "envs").glob("*.lock")}


def half_collected(name, **kept):
    """A copy of a run that the release collected, unsealed, and with only the first rows of some journals."""
    folder = shutil.copytree(ROOT / "resources/runs" / name, Path("resources/runs", name))
    shutil.rmtree(folder / "expected")
    (folder / "SHA256SUMS").unlink()
    for journal, rows in kept.items():
        path = folder / f"{journal}.jsonl"
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:rows]))
    return folder


def test_a_run_that_the_release_began_asks_only_for_what_it_lacks(server):
    half_collected(PUBLISHED.name, responses=505)
    stored = gather({"runs": {PUBLISHED.name: {"base_url": f"{server.url}/v1"}}})
    assert len(server.calls) == 5
    assert {line["request_hash"] for line in stored} == {
        r["request_hash"] for r in lines(PUBLISHED / "responses.jsonl")
    }


@pytest.mark.slow
def test_a_fleet_that_the_release_began_goes_on_from_its_last_turn(server, sandbox):
    folder = half_collected(name := "smollm2-1.7b-fleet", responses=21, tools=21, outcomes=0)
    server.script = lambda call: '{"call": {"tool": "finish", "summary": "scripted"}}'
    muster({"rotation_runs": {name: {"base_url": f"{server.url}/v1", "retries": 0}}})
    asked = {line["request_hash"] for line in lines(folder / "responses.jsonl")[21:]}
    last_turn = lines(ROOT / "resources/runs" / name / "responses.jsonl")[21:24]
    assert {line["request_hash"] for line in last_turn} < asked and len(server.calls) == 3 + 5 * 3
