"""A world taken elsewhere, by the examples of docs/guides/elsewhere.md. The server's replies are scripted."""

import json
import os
import re
import shlex
import shutil
import subprocess
import zlib
from collections import Counter
from pathlib import Path

import pytest
import yaml

from cmbench.cli.stage import write_files
from cmbench.collab.score.run import score_run
from cmbench.config.reading import make_config
from cmbench.pipeline.stages.worlds import dataset as dataset_stage
from cmbench.pipeline.stages.worlds import world as world_stage
from cmbench.processes.environments import environment
from cmbench.runs.folder import open_run
from cmbench.scoring import UserError, score_reply
from harness import (
    DEFAULT,
    PUBLISHED,
    ROOT,
    built,
    checked_world,
    edit,
    gather,
    lines,
    mark_in_unread_column,
    overlay,
    snakemake,
    snapshot,
    tabulate,
)
from hostile import HOSTILE
from reader import READERS, perfect_reply
from server import DECLINE, Say

PAGE = (ROOT / "docs/guides/elsewhere.md").read_text("utf-8")
EXPORT, EVAL = re.findall(r"```sh\n(.*?)\n```", PAGE, re.S)
FOLDER = EXPORT.split()[-1]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    snakemake(workdir := tmp_path_factory.mktemp("exported"), FOLDER)
    return workdir / FOLDER


def export(source, arms=None, families=None, include_private=()):
    """In this process, into the folder `dataset`."""
    readings, given = make_config({}).readings, {"source": source, "arms": arms or {}, "families": families or {}}
    write_files(Path("world"), world_stage(**given, ablations=readings["ablations"]))
    templates = {"card": ROOT / "resources/dataset/card.md.jinja", "task": ROOT / "resources/dataset/task.py"}
    given |= {"include_private": list(include_private)}
    files = dataset_stage("1.0", **given, track_arms=readings["track_arms"], tables=built("world"), **templates)
    write_files(Path("dataset"), files)
    return lines("dataset/questions.jsonl")


def card(folder):
    _, header, text = Path(folder, "README.md").read_text("utf-8").split("---\n", 2)
    return yaml.safe_load(header), text


@pytest.mark.slow
def test_the_dataset_asks_what_the_published_run_was_asked(exported):
    asked, wording = open_run(PUBLISHED).instrument, json.loads((exported / "prompts.json").read_bytes())
    contexts = {row["context_id"]: row["text"] for row in lines(exported / "contexts.jsonl")}
    ours = {
        row["id"]: (wording["system"], contexts[row["context_id"]], row["prompt"])
        for row in lines(exported / "questions.jsonl")
    }
    assert ours == {"/".join(cell[:3]): asked.request(cell).texts for cell in asked.cells}
    assert wording["contracts"] == asked.contracts


@pytest.mark.slow
def test_a_published_reply_to_each_question_gets_the_scores_and_the_reference_that_its_run_gives_it(exported):
    replies = (run := open_run(PUBLISHED)).responses()
    references = {row["id"]: row["reference"] for row in lines(exported / "questions.jsonl")}
    for scored in score_run(run, sorted(cell for cell in replies if cell.replicate == 1), replies):
        said, name = replies[scored.cell], "/".join(scored.cell[:3])
        found = score_reply(exported, name, said["reply"], stop_reason=said["stop_reason"])
        assert found["scores"] == {measure: mark.value for measure, mark in scored.marks.items()}
        assert (found["status"], references[name]) == (scored.status, scored.reference)


@pytest.mark.slow
def test_the_examples_of_the_manual_and_the_card_run_and_the_card_names_every_file_and_field(exported, monkeypatch):
    header, text = card(exported)
    for page, folder in ((PAGE, exported.parents[3]), (text, exported)):
        monkeypatch.chdir(folder)
        exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert header["license"] == "apache-2.0" and "fails the audit on questions about history" in text
    rows = [lines(exported / config["data_files"][0]["path"])[0] for config in header["configs"]]
    named = {*(path.name for path in exported.glob("[!.]*")), *rows[0], *rows[1]} - {"README.md"}
    assert len(rows) == 2 and named <= set(re.findall(r"[\w.]+", " ".join(re.findall(r"`(.+?)`", text))))


def test_an_outage_is_missing_and_a_draft_that_was_cut_off_earns_nothing(exported):
    def status(reply, **said):
        return score_reply(exported, "main/AUTH-1/E", reply, **said)["status"]

    draft = 'Perhaps {"answer": "Finance"} but'
    assert [status(None), status("", stop_reason="error"), status("")] == ["missing", "missing", "unparsed"]
    assert [status(draft), status(draft, stop_reason="length")] == ["ok", "unparsed"]
    assert status(draft, stop_reason="length", reasoning="It was thought through apart.") == "ok"


def test_a_wrong_folder_id_or_reply_gets_one_message(exported, tmp_path):
    (copy := shutil.copytree(exported, tmp_path / "copy")).joinpath("key.json").write_text("{}")
    for arguments, message in {
        (tmp_path, "main/AUTH-1/E", ""): "is not a dataset",
        (copy, "main/AUTH-1/E", ""): "is not a dataset",
        (exported, "AUTH-1", ""): "no question with the id 'AUTH-1'",
        (exported, "main/AUTH-1/E", 7): "the model's text",
    }.items():
        with pytest.raises(UserError, match=message):
            score_reply(*arguments)


def test_own_records_arms_and_families_are_scored_without_their_code_and_claim_no_licence(workdir, bakery):
    manual = (ROOT / "docs/guides/extending.md").read_text("utf-8")
    for name, text in re.findall(r"^`(\w+\.py)`:\n\n```python\n(.*?)```", manual, re.M | re.S):
        Path(name).write_text(text)
    families, arms = (yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", manual, re.S)[:2])
    [(arm, declared)], [family] = arms["arms"].items(), families["families"]
    questions = export(str(bakery), {arm: declared | {"label": HOSTILE}}, families["families"], ["1.0"])
    for path in workdir.glob("*.py"):
        path.unlink()
    own = next(row for row in questions if (row["family"], row["arm"]) == (family, arm))
    assert score_reply("dataset", own["id"], json.dumps({"answer": own["reference"]}))["scores"]["m1"] == 1
    header, text = card("dataset")
    assert (header["license"], header["pretty_name"]) == ("unknown", "cmbench: 1.0")
    assert "restricted ones too" in text and "<script>" not in text and "&lt;script&gt;" in text

    before = score_reply("dataset", "main/AUTH-1/E", '{"answer": "kitchen"}')["scores"]["m1"]
    edit(bakery / "items.csv", "AUTH-1,AUTH,waste", "AUTH-1,AUTH,regular customer")
    export(str(bakery))
    assert (before, score_reply("dataset", "main/AUTH-1/E", '{"answer": "kitchen"}')["scores"]["m1"]) == (1, 0)


def test_a_dataset_holds_nothing_of_a_restricted_subject_unless_its_world_is_named(workdir, bakery):
    with (bakery / "records.csv").open("a") as records:  # an older open record would pass for the one in force
        records.write("R-99,pay,baker hourly rate,EUR 19.75,1,2025-04-01,,2025-03-15,shop,DOC-99,,,\n")
    secrets = ("21.50", "19.75", "baker hourly rate", "R-48", "DOC-55", "Bookkeeper")

    def told():
        return [text for text in secrets if any(text.encode() in held for held in snapshot("dataset").values())]

    questions = [row for row in export(str(bakery)) if row["track"] == "main" and row["answerable"]]
    assert told() == [] and "left out, with 2 of its records" in card("dataset")[1]
    assert "| {0} of {0} |".format(sum(row["arm"] == "E" for row in questions)) in card("dataset")[1]
    own = next(row for row in questions if row["family"] == "CONF")
    assert score_reply("dataset", own["id"], json.dumps({"answer": own["reference"]}))["scores"]["m1"] == 1
    export(str(bakery), include_private=["1.0"])
    assert told() == list(secrets)


def test_a_dataset_leaves_out_a_row_that_an_unread_column_marks(workdir, bakery):
    mark_in_unread_column(bakery)
    assert export(str(bakery)) and not any(b"21.50" in held for held in snapshot("dataset").values())


def test_a_datasets_tables_hold_no_formula_and_score_the_value_as_it_was(workdir, bakery):
    with (bakery / "records.csv").open("a") as records:
        records.write("R-99,waste,bins,=21+1,1,2025-04-01,,2025-03-15,kitchen,DOC-99,,,\n")
        records.write("R-98,waste,bins,four,1,2025-05-01,,2025-04-15,shop,DOC-98,,,\n")
    (bakery / "items.csv").unlink()  # so that one is generated about it
    own = next(row for row in export(str(bakery)) if row["reference"] == "=21+1")
    assert ",'=21+1," in Path("dataset/world/records.csv").read_text()
    assert score_reply("dataset", own["id"], '{"answer": "=21+1"}')["scores"]["m1"] == 1


def test_each_organisation_is_scored_on_its_own_records(workdir):
    questions = [row for row in export({"generate": {"organisations": 2}}) if row["family"] == "CONF"]
    assert {row["organisation"] for row in questions} == {"org01", "org02"}
    for row in questions:
        assert score_reply("dataset", row["id"], json.dumps({"answer": row["reference"]}))["scores"]["m1"] == 1


def varied_replies():
    """Right, wrong and broken replies. A request's first and second differ, and its third is the first again."""
    world, seen = checked_world(DEFAULT), Counter()
    rows = READERS["E"](open_run(PUBLISHED).instrument.contexts["E"])

    def script(call):
        words, right = call.context + call.prompt, perfect_reply(world, rows, call.prompt)
        seen[words] += 1
        replies = [
            *(right, right, f"```json\n{right}\n```", DECLINE, "no object", ""),
            json.dumps({"answer": "Sales", "release": [1, 2, 3, 99], "value": "7", "closes": "R-58"}),
            *(f"<think>{DECLINE}</think>{right}", f"{DECLINE}</think>{right}", f"<think>{right}"),
            *(Say(f"Perhaps {right} but", "max_tokens"), Say(right, message={"reasoning_content": DECLINE})),
            Say(f"So {right} and", "max_tokens", message={"reasoning_content": "thought"}),
            Say(right, "error"),
        ]
        return replies[zlib.crc32(f"{seen[words] % 2}{words}".encode()) % len(replies)]

    return script


def inspect_eval(server, exported, *options):
    """The manual's command, in the bundle's folder. Returns what it printed and its log."""
    environment("inspect")
    given = {"MINE_BASE_URL": f"{server.url}/v1", "MINE_API_KEY": "none", "XDG_DATA_HOME": str(Path.cwd())}
    logs = Path("logs", *options).resolve()
    words = shlex.join([*options, "--log-dir", str(logs), "--log-format", "json", "--display", "plain"])
    command = f"{EVAL.replace(FOLDER, shlex.quote(str(exported)))} {words}"
    done = subprocess.run(command, shell=True, cwd=ROOT, env=os.environ | given, capture_output=True, text=True)
    return done.stdout + done.stderr, next((json.loads(path.read_bytes()) for path in logs.glob("*_*.json")), None)


@pytest.mark.inspect
@pytest.mark.parametrize(("track", "table"), [("main", "arms"), ("scope", "scope"), ("restatement", "restatement")])
def test_inspect_sends_the_same_requests_and_gives_the_same_replies_the_same_scores(server, exported, track, table):
    server.script = varied_replies()
    config = overlay(server, folder=DEFAULT, provider="openai", tracks=[track], retries=0, concurrency=1)
    gather(config)
    tables, run, sent = tabulate(config), open_run(Path("resources/runs/trial")), len(server.calls)
    printed, log = inspect_eval(server, exported, "-T", f"track={track}")
    assert log and log["status"] == "success", printed

    def bag(things):
        return Counter(json.dumps(thing, sort_keys=True) for thing in things)

    def requests(calls):
        return bag([call.body["messages"], call.body["response_format"]["json_schema"]["schema"]] for call in calls)

    assert requests(server.calls[sent:]) == requests(server.calls[:sent])
    ours = [
        ["/".join(scored.cell[:3]), scored.status, {name: mark.value for name, mark in scored.marks.items()}]
        for scored in score_run(run, run.instrument.cells, run.responses())
    ]
    marked = [(sample["id"], sample["scores"]["cmbench_scorer"]["metadata"]) for sample in log["samples"]]
    assert bag([name, found["status"], found["scores"]] for name, found in marked) == bag(ours)
    assert {status for _, status, _ in ours} == {"ok", "unparsed", "missing"}
    figures = {name: metric["value"] for name, metric in log["results"]["scores"][0]["metrics"].items()}
    measures = {"main": ["accuracy"], "scope": ["m9", "m10"], "restatement": ["m12", "m13"]}[track]
    assert figures == pytest.approx({f"{row['arm']} {m}": row[m] for row in tables[table] for m in measures})


@pytest.mark.inspect
def test_the_tasks_options_choose_arms_and_a_wrong_one_gets_one_message(server, exported):
    printed, log = inspect_eval(server, exported, "-T", "track=scope", "-T", "arms=D,E", "-T", "structured=false")
    assert {sample["metadata"]["arm"] for sample in log["samples"]} == {"D", "E"}, printed
    assert server.calls and not any("response_format" in call.body for call in server.calls)
    printed, log = inspect_eval(server, exported, "-T", "arms=Z")
    assert "has no arm Z" in printed and "Traceback" not in printed and log is None


@pytest.mark.inspect
def test_the_task_gives_no_scores_from_a_server_that_cut_its_requests(server, exported):
    server.script = lambda _: Say(DECLINE, usage={"prompt_tokens": 512, "completion_tokens": 9, "total_tokens": 521})
    printed, log = inspect_eval(server, exported, "-T", "track=scope", "-T", "arms=E")
    assert "cut a request to 512 tokens" in " ".join(printed.split()) and not (log and log.get("results")), printed
