"""A sealed run proves itself, and any change to it is named by file and row."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from cmbench.cli import main
from cmbench.collab.score import main_track
from cmbench.collab.score.key import Mark
from cmbench.errors import UserError
from harness import edit, gather, overlay, program, snapshot, tabulate, verification
from server import DECLINE, Fail

RUN = Path("resources/runs/trial")


@pytest.fixture
def config(server):
    gather(config := overlay(server, arms=["A", "E"], tracks=["main"], replicates=1))
    assert main(["seal", "trial"]) == 0
    return config


def verified(config):
    tabulate(config)
    return verification("trial")["runs"]["trial"]


def on_rows(change):
    def tamper(path):
        path.write_text("".join(change(path.read_text().splitlines(True))))

    return tamper


def test_the_checksums_are_readable_by_sha256sum(config):
    checked = subprocess.run(
        [program("sha256sum"), "-c", "SHA256SUMS"], cwd=RUN, capture_output=True, text=True, check=True
    )
    assert {"responses.jsonl: OK", "expected/tables/arms.csv: OK"} <= set(checked.stdout.splitlines())


def test_blank_lines_after_the_last_reply_alter_no_reply(config):
    before = verified(config)
    with (RUN / "responses.jsonl").open("ab") as file:
        file.write(b"\n \r\n")
    assert verified(config) == before and main(["seal", "trial"]) == 0 and verified(config) == before


def test_verification_says_what_matched_and_what_was_not_checked(config):
    found = verified(config)
    assert {"scores/main.csv", "tables/arms.csv"} <= set(found["matched"]) and found["not_checked"] == []
    assert (found["same_code"], found["explained"], found["added"], found["scores_moved"]) == (True, [], [], 0)
    (RUN / "SHA256SUMS").unlink()
    with pytest.raises(UserError, match="SHA256SUMS: has been removed"):
        verified(config)
    shutil.rmtree(RUN / "expected")
    found = verified(config)
    assert found["matched"] == [] and "not sealed" in found["not_checked"][0]


@pytest.mark.parametrize(
    ("file", "tamper", "message"),
    [
        (
            "responses.jsonl",
            on_rows(lambda r: [*r[:4], r[4].replace("true", "false"), *r[5:]]),
            ", row 5: has been edited",
        ),
        ("responses.jsonl", on_rows(lambda rows: rows[:6] + rows[7:]), ", row 7: has been removed"),
        ("responses.jsonl", on_rows(lambda rows: rows[:-1]), ", row 18: has been removed"),
        (
            "responses.jsonl",
            on_rows(lambda rows: [*rows, rows[0].replace("true", "false")]),
            ", row 19: has been added",
        ),
        ("responses.jsonl", on_rows(lambda rows: [*rows, rows[2]]), ", row 19: has been duplicated"),
        ("responses.jsonl", Path.unlink, ": has been removed"),
        ("world/records.csv", lambda path: edit(path, "980 kg", "981 kg"), ", row 6: has been edited"),
        ("contexts/E.txt", lambda path: edit(path, "Kettle", "Kettel"), ", row 1: has been edited"),
        ("manifest.json", lambda path: edit(path, '"scripted"', '"famous"'), ", row 7: has been edited"),
        ("world/extra.csv", lambda path: path.write_text("x"), ": has been added"),
    ],
)
def test_tampering_is_named_and_cannot_be_resealed(config, capsys, file, tamper, message):
    tamper(RUN / file)
    with pytest.raises(UserError, match=f"^{RUN / file}{message} since the run was sealed$"):
        verified(config)
    before = snapshot(RUN)
    assert main(["seal", "trial"]) == 1 and message in capsys.readouterr().err and snapshot(RUN) == before


@pytest.mark.parametrize(
    ("file", "tamper", "message"),
    [
        ("responses.jsonl", on_rows(lambda rows: [*rows, rows[2]]), "row 19: duplicates the reply in row 3"),
        ("responses.jsonl", lambda path: edit(path, '"replicate": 1', '"replicate": 7'), "row 1: answers no request"),
        ("responses.jsonl", on_rows(lambda rows: [rows[0], "{oops\n", *rows[1:]]), "row 2: is not a JSON object"),
        ("world/records.csv", lambda path: edit(path, "980 kg", "981 kg"), "records.csv: has been edited"),
        ("manifest.json", lambda path: edit(path, '"scripted"', '"famous"'), "settings are not those of"),
        ("manifest.json", lambda path: edit(path, '"format_version": 1', '"format_version": 9'), "format_version 9"),
    ],
)
def test_even_an_unsealed_run_must_be_consistent(config, file, tamper, message):
    (RUN / "SHA256SUMS").unlink()
    shutil.rmtree(RUN / "expected")
    tamper(RUN / file)
    with pytest.raises(UserError, match=message):
        tabulate(config)


def test_an_edited_expected_table_is_named_by_row(config):
    edit(RUN / "expected/tables/arms.csv", "governed records,8,0,", "governed records,8,1,")
    with pytest.raises(UserError, match=r"expected/tables/arms\.csv, row 3: has been edited"):
        verified(config)


def test_a_score_that_moves_under_the_same_code_fails_until_resealing_shows_it(config, monkeypatch, capsys):
    monkeypatch.setattr(main_track.MainScorer, "_m6", lambda *_: Mark(1, "corrected"))
    with pytest.raises(
        UserError,
        match=r"(?s)which made the seal.*cmbench seal trial.*main\.csv, row 10: .*arms\.csv, row 2: ",
    ):
        verified(config)
    replies = (RUN / "responses.jsonl").read_bytes()
    assert main(["seal", "trial"]) == 0
    assert "tables/arms.csv, row 2: is " in capsys.readouterr().out
    assert verified(config)["matched"] and (RUN / "responses.jsonl").read_bytes() == replies


def test_withholding_after_the_seal_is_disclosed_and_once_sealed_travels_with_the_run(config):
    withheld = json.loads(json.dumps(config))
    withheld["runs"]["trial"]["withhold"] = [{"item_id": "CONF-1", "reason": "ambiguous"}]
    assert "withheld cells" in verified(withheld)["not_checked"][0]
    Path("overlay.yaml").write_text(json.dumps(withheld))
    assert main(["seal", "trial", "--configfile", "overlay.yaml"]) == 0
    assert verified(config)["not_checked"] == [] and len(tabulate(config)["withheld"]) == 2


def test_a_sealed_run_takes_no_more_replies(server):
    server.script = lambda call: Fail(400) if "August" in call.prompt else DECLINE
    gather(config := overlay(server, arms=["A"], tracks=["main"]))
    assert main(["seal", "trial"]) == 0
    with pytest.raises(UserError, match=r"is sealed\. .*`amends: trial`"):
        gather(config)
