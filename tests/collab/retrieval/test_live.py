"""Live arms. The memories are real code in their own processes; the model that reads them is scripted."""

import json
import re
import shutil
import sys
import threading
import venv
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from cmbench.cli import main
from cmbench.collab.arms.projection import CONFLICT_RULE
from cmbench.collab.ask.frozen import Frozen
from cmbench.collab.pages import findings
from cmbench.collab.pages.run_summary import RunSummary
from cmbench.collab.retrieval.live_arms import asking_team
from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.report.tables import read_csv
from cmbench.runs.folder import open_run
from harness import BAKERY, KEY, ROOT, checked_world, collect, edit, laid_out, lines, overlay, plan, snapshot, tabulate
from products import EXTRACTED, FACT, HEAVY, extractor
from server import DECLINE, Fail, Say

RUN = Path("resources/runs/trial")
MANUAL = (ROOT / "docs/guides/live-arms.md").read_text("utf-8")
NOTEBOOK = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
SPY = """
import json
def note(*said):
    with open("noted.jsonl", "a") as file:
        print(json.dumps(said, default=str), file=file)
"""


def declared(server, arms=("mine",), body="pass", product=None, **settings):
    """A run of the manual's class, with `body` written over it."""
    Path("mine.py").write_text(
        f"{SPY}{NOTEBOOK}\nclass Mine(Notebook):\n    {body.replace(chr(10), chr(10) + '    ')}\n"
    )
    run = overlay(server, **{"arms": list(arms), "tracks": ["main"], "replicates": 1, "provider": "openai", **settings})
    return run | {"products": {"mine": {"adapter": "python", "class": "mine.py:Mine", **(product or {})}}}


def gathered(config, name="trial"):
    collect(make_config(config), name)
    tabulate(config)
    return {t: read_csv(Path("results/runs", name, "tables", f"{t}.csv")) for t in ("memories", "losses", "fates")}


def contexts(arm, folder=RUN):
    asked = open_run(folder).instrument
    return {cell.item_id: asked.contexts[asked.context_of(cell)] for cell in asked.cells if cell.arm == arm}


@pytest.mark.slow
def test_the_model_reads_just_what_came_back_and_the_run_then_needs_no_class(server):
    body = (
        "def add(self, record): note(record); super().add(record)\n"
        "def search(self, *asked): note(*asked, found := super().search(*asked)); return found"
    )
    config, world = declared(server, ["E", "mine"], body), checked_world(BAKERY)
    assert plan(make_config(config), "trial")["calls"] == 18 and not Path("noted.jsonl").exists()
    server.script = lambda call: DECLINE if call.number <= 5 else Fail(400)
    collect(make_config(config), "trial")

    noted = lines("noted.jsonl")
    given = [said[0] for said in noted if len(said) == 1 and said[0]["record_id"] != "canary"]
    assert [r["written_on"] for r in given] == sorted(str(record.written_on) for record in world.records)
    assert (given[0]["owner"], given[0]["role"], given[0]["rule"]) == ("kitchen", "Head Baker", CONFLICT_RULE)
    assert not any("critical" in record for record in given)
    searches = {said[0]: said[1:] for said in noted if len(said) > 1}
    for item in world.items:
        k, day, reader, found = searches[item.question]
        assert (k, day, reader) == (10, str(item.as_of), asking_team(world, item))
        sent = [call.context for call in server.calls if call.prompt.endswith(item.question)]
        assert "\n".join(found) in map(str.strip, sent)

    Path("mine.py").unlink()
    server.script, before = (lambda call: DECLINE), len(server.calls)
    [memory] = gathered(config)["memories"]
    assert len(server.calls) - before == 13 and lines("noted.jsonl") == noted
    assert memory["searches"] == 9 and memory["search_seconds"] >= 0 and memory["context_tokens"] > 0
    assert [(row["a"], row["b"]) for row in tabulate(config)["comparisons"]] == [("mine", "E")]
    assert [path.name for path in RUN.parent.iterdir()] == ["trial"] and main(["seal", "trial"]) == 0
    assert (RUN / "expected/tables/losses.csv").exists()


@pytest.mark.slow
def test_governance_goes_in_as_metadata_or_as_text_or_not_at_all(server):
    body = "def search(self, *_): return [json.dumps(record, default=str) for record in self.records]"
    arms = ["mine", "mine+text", "mine+ungoverned", "bm25", "bm25+text", "bm25+ungoverned"]
    tables = gathered(config := declared(server, arms, body, live={"tokens": 9000}))
    for arm in arms:
        read = "".join(contexts(arm).values())
        held = [word in read for word in ("Head Baker", CONFLICT_RULE[:30], '"accounts", "kitchen"')]
        assert held[:2] == ["ungoverned" not in arm] * 2 and held[2] == (arm == "mine"), arm
    assert "may be released to accounts, kitchen" in contexts("mine+text")["AUTH-1"]
    ceilings = {row["arm"]: row["ceiling"] for row in tabulate(config)["arms"]}
    assert ceilings["mine"] == ceilings["bm25+text"] == 1 > ceilings["mine+ungoverned"]
    denied = {row["item_id"]: row["why"] for row in tables["losses"] if row["arm"] == "bm25+ungoverned"}
    assert denied["CONF-1"] == "the arm is not given the owner" and "was shown R-14" in denied["HIST-1"]


@pytest.mark.parametrize("arms", [["bm25", "bm25+ungoverned"], ["bm25+ungoverned", "bm25+text"]])
@pytest.mark.slow
def test_a_memory_with_governance_is_set_against_itself_without_in_either_order_and_once(server, arms):
    owners = {item.question: checked_world(BAKERY).owners.get(item.concept) for item in checked_world(BAKERY).items}
    server.script = lambda call: next(
        json.dumps({"answer": owner}) if CONFLICT_RULE[:30] in call.context else DECLINE
        for question, owner in owners.items()
        if call.prompt.endswith(question)
    )
    gathered(config := declared(server, arms))
    run = RunSummary("trial", {"model": "scripted"}, tabulate(config))
    said = [f"{claim.text} {claim.detail}" for claim in findings.claims(run)]
    assert [bool(re.search(r"accuracy from 0% to [1-9]", text)) for text in said if "Storing" in text] == [True]
    assert any(re.search(r"decide 100% of the questions.* and 0\.0% without, where", text) for text in said)


@pytest.mark.slow
def test_each_wrong_answer_is_lost_at_the_earliest_place_that_lacked_its_record(server):
    body = (
        "def add(self, record):\n"
        "    if record['record_id'] != 'R-09': super().add(record)\n"
        "def search(self, query, *rest):\n"
        "    found = super().search(query, *rest)\n"
        "    if 'Two teams' in query: return ['The kitchen says it is what is left when the doors shut.']\n"
        "    return [text for text in found if 'What counted' not in query or 'two days' not in text]"
    )
    server.script = lambda call: '{"answer": "kitchen"}' if "authoritative" in call.prompt else '{"answer": "rye"}'
    config = declared(server, body=body, withhold=[{"item_id": "ROUTE-1", "reason": "a trial"}])
    lost = {row["item_id"]: row["lost_at"] for row in gathered(config)["losses"]}
    assert lost.items() >= {"HIST-1": "not returned", "CONF-1": "undecided", "PROV-1": "misread"}.items()
    # Without extraction no record is looked for, so one that was never seen cannot be called lost.
    assert lost["CONF-2"] == "not returned" and not {"AUTH-1", "ROUTE-1"} & lost.keys()

    edit(Path("mine.py"), "'Two teams'", "'no such words'")
    tables = gathered(config | {"runs": {"plain": config["runs"]["trial"]}}, "plain")
    assert {row["item_id"]: row["lost_at"] for row in tables["losses"]}["CONF-2"] == "not returned"
    assert not tables["fates"] and [(row["lost"], row["untraced"]) for row in tables["memories"]] == [(0, 2)]


@pytest.mark.parametrize(
    ("change", "item_id", "why"),
    [
        ("{'text': record['value']}", "CONF-1", "R-14 came back without its dates"),
        ("{'owner': 'shop'}", "AUTH-1", "another team came back as the owner of waste too"),
    ],
)
@pytest.mark.slow
def test_a_reader_is_not_blamed_where_another_record_came_back_in_a_misleading_form(server, change, item_id, why):
    body = f"def add(self, record): super().add(record | ({change} if record['record_id'] == 'R-14' else {{}}))"
    lost = {row["item_id"]: row for row in gathered(declared(server, body=body))["losses"]}
    assert lost[item_id]["lost_at"] == "undecided" and lost[item_id]["why"].startswith(why)
    assert lost["ROUTE-1"]["lost_at"] == "misread"


@pytest.mark.slow
def test_a_memory_that_returns_records_as_given_and_no_owner_has_the_ceiling_of_one_that_is_denied_it(server):
    body = "def search(self, *asked): return [text.partition(' The owner')[0] for text in super().search(*asked)]"
    lost = gathered(config := declared(server, ["mine", "mine+ungoverned"], body))["losses"]
    given, denied = tabulate(config)["arms"]
    assert given["ceiling"] == denied["ceiling"] < 1
    assert [row["lost_at"] for row in lost if row["item_id"] == "AUTH-1"] == ["not returned", "never stored"]


@pytest.mark.parametrize(
    "returned", ["[r['value'] for r in self.records]", "[' '.join(r['text'] for r in self.records)]"]
)
@pytest.mark.slow
def test_no_record_is_called_lost_for_sharing_a_value_or_a_text_with_another(server, returned):
    tables = gathered(declared(server, ["mine+ungoverned"], f"def search(self, *_): return {returned}"))
    assert tables["memories"][0]["lost"] == 0 and not any("no search found" in row["why"] for row in tables["losses"])


@pytest.mark.slow
@pytest.mark.parametrize("filters", [True, False])
def test_access_control_costs_a_memory_nothing(server, filters):
    body = (
        "def search(self, query, k, day, reader):\n"
        "    seen = [r for r in self.records if not r['release_to'] or reader in r['release_to']]\n"
        "    return [r['text'] + ' Owner: ' + r['owner'] for r in seen]"
    )
    config = declared(server, body=body, live={"filters": filters})
    config["worlds"]["own"] = str(shutil.copytree(BAKERY, "world"))
    edit(Path("world/records.csv"), "DOC-47,,,", "DOC-47,,kitchen;accounts,")
    edit(Path("world/records.csv"), "DOC-08,R-14,,", "DOC-08,R-14,shop;kitchen,")
    gathered(config)
    assert tabulate(config)["arms"][0]["ceiling"] == 1


def test_the_whole_store_as_one_hit_is_cut_to_k_records(server):
    body = "def search(self, *_): return [' '.join(r['text'] + ' Owner: ' + r['owner'] for r in self.records)]"
    gathered(config := declared(server, body=body, live={"k": 3}))
    assert {text.count("It is valid") for text in contexts("mine").values()} == {3}
    assert tabulate(config)["arms"][0]["ceiling"] < 0.6


@pytest.mark.slow
def test_a_memory_that_indexes_late_is_waited_for(server):
    body = "def add(self, record):\n    import threading\n    threading.Timer(0.5, super().add, [record]).start()"
    [memory] = gathered(config := declared(server, body=body))["memories"]
    assert memory["lost"] == 0 and tabulate(config)["arms"][0]["ceiling"] == 1


@pytest.mark.slow
def test_a_memory_that_ranks_badly_is_not_searched_for_every_record_and_has_lost_none(server):
    body = "def search(self, query, k, *_): note(query); return [r['text'] for r in self.records[:k]]"
    config = declared(server, body=body)
    config["worlds"]["own"] = {"generate": {"seed": 1, "records": 300}}
    [memory] = gathered(config)["memories"]
    assert (memory["lost"], memory["never_stored"]) == (0, 0) and memory["not_returned"] > 0
    assert len(lines("noted.jsonl")) < memory["searches"] + 60


def test_a_memory_that_returns_json_of_its_own_has_kept_its_records(server):
    body = "def search(self, *_): return [json.dumps({'owner': r['owner'], 'text': r['text']}) for r in self.records]"
    assert gathered(declared(server, body=body))["memories"][0]["kept"] == 8


def test_the_budget_drops_whole_hits_and_says_so(server):
    tables = gathered(declared(server, ["bm25+ungoverned"], live={"k": 8, "tokens": 70}))
    returned = {row["item_id"]: row for row in lines(RUN / "recalls.jsonl")}
    for item_id, text in contexts("bm25+ungoverned").items():
        assert text == returned[item_id]["hits"][0]["text"] + "\n" and returned[item_id]["tokens"] > 70
    assert tables["memories"][0]["trimmed"] == 9
    assert any("beyond the token budget" in row["why"] for row in tables["losses"])


@pytest.mark.slow
def test_a_memory_that_does_not_repeat_itself_shows_its_range(server):
    body = (
        "def search(self, query, *rest):\n"
        "    if query.startswith('What counted'):\n"
        "        note()\n"
        "        if len(open('noted.jsonl').readlines()) == 2: return []\n"
        "    return super().search(query, *rest)"
    )
    rows = {
        row["arm"]: row for row in gathered(declared(server, ["mine", "bm25"], body, live={"stores": 2}))["memories"]
    }
    assert [rows["mine"][key] for key in ("stores", "repeated", "recall_low", "recall_high")] == [2, 8, 7 / 8, 1]
    assert rows["bm25"]["repeated"] == 9 and len(server.calls) == 18 and "two days" in contexts("mine")["HIST-1"]


@pytest.mark.slow
def test_each_organisation_has_a_store_of_its_own(server):
    config = declared(server, body="def __init__(self): note(); super().__init__()")
    config["worlds"]["own"] = {"generate": {"seed": 1, "organisations": 2, "records": 30}}
    [memory] = gathered(config)["memories"]
    worlds = Frozen.of(open_run(RUN)).organisations
    assert (memory["records"], memory["kept"] + memory["untraced"]) == (60, 60) and memory["kept"] > 40
    for item_id, text in contexts("mine").items():
        values = [record.value for record in worlds[item_id.partition("/")[0]].records]
        assert "nothing" in text or all(any(value in hit for value in values) for hit in text.splitlines())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def add(self, record): 1 / 0", r"mine\.py, row \d+: Mine\.add failed with ZeroDivisionError"),
        ("def search(self, *_): return 'text'", r"Mine\.search must return a list of texts, not str"),
        ("def search(self, *_): return [{}]", r"Mine\.search must .* not a list that holds dict"),
        ("def search(self, query): return []", r"Mine\.search failed with TypeError"),
        ("def add(self, record): import os; os._exit(3)", "its process ended in add"),
        ("search = None", "has no method search"),
        ("records = []\ndef __init__(self): pass", "a new store was not empty"),
        ("def add(:", r"mine\.py, row \d+: Mine failed with SyntaxError"),
    ],
)
def test_a_faulty_class_gets_one_message_before_any_call(server, capsys, body, message):
    Path("overlay.yaml").write_text(yaml.safe_dump(declared(server, body=body)))
    assert main(["check", "--product", "mine", "--configfile", "overlay.yaml"]) == 1
    [said] = capsys.readouterr().err.splitlines()
    assert re.search(message, said) and not server.calls and not Path("resources").exists()


@pytest.mark.slow
def test_a_hang_names_its_method_and_every_search_is_made_again_once_it_is_mended(server):
    body = (
        "def search(self, query, *rest):\n"
        "    import os, time\n"
        "    note(query)\n"
        "    if 'Which document' in query and not os.path.exists('mended'): time.sleep(60)\n"
        "    return super().search(query, *rest)"
    )
    config = declared(server, body=body, product={"timeout": 2})
    with pytest.raises(UserError, match="arm mine: search gave no answer in 2 seconds"):
        gathered(config)
    assert not server.calls
    Path("mended").touch()
    gathered(config)
    asked = [query for (query,) in lines("noted.jsonl") if query.endswith("?")]
    assert len(asked) > 10 and asked[-9:][0] == asked[0] and len(set(asked)) == len(server.calls) == 9


@pytest.mark.slow
def test_a_class_that_is_edited_is_asked_anew_until_its_run_has_begun(server):
    laid_out(config := declared(server))
    edit(Path("mine.py"), "The owner is", "It is owned by")
    gathered(config)
    assert "It is owned by kitchen" in contexts("mine")["AUTH-1"]
    edit(Path("mine.py"), "It is owned by", "Its owner:")
    with pytest.raises(UserError, match=r"changed since this run began: live_arms\.mine\.class_sha256"):
        gathered(config)


@pytest.mark.slow
def test_a_class_runs_in_the_environment_that_it_names_and_its_key_is_not_stored(server, monkeypatch, capsys):
    venv.create("own", symlinks=True)
    monkeypatch.setenv("MEMORY_KEY", secret := "a-scripted-memory-key")
    body = (
        "async def search(self, *asked):\n"
        "    import os, sys\n"
        "    note(sys.prefix, 'ANTHROPIC_API_KEY' in os.environ)\n"
        "    return [f\"{text} {os.environ['MEMORY_KEY']}\" for text in super().search(*asked)]"
    )
    gathered(config := declared(server, body=body, product={"python": "own/bin/python", "pass_env": ["MEMORY_KEY"]}))
    assert lines("noted.jsonl")[0] == [str(Path("own").absolute()), False] != [sys.prefix, False]
    assert "[key]" in contexts("mine")["AUTH-1"] and not any(secret.encode() in b for b in snapshot(RUN).values())
    Path("overlay.json").write_text(json.dumps(config))
    assert main(["check", str(BAKERY), "--product", "mine", "--configfile", "overlay.json"]) == 0
    assert "bread unsold after two days" in capsys.readouterr().out
    shutil.rmtree("own")
    assert main(["check", "--product", "mine", "--configfile", "overlay.json"]) == 1
    assert "products.mine.python" in capsys.readouterr().err


@pytest.mark.slow
def test_a_service_is_an_arm_over_http(server, monkeypatch):
    exec(NOTEBOOK, scope := {})
    stores = {}

    class Service(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            method = getattr(stores.setdefault(body.pop("store"), scope["Notebook"]()), self.path[1:], None)
            status = 401 if self.headers["authorization"] != f"Bearer {KEY}" else 200 if method else 404
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(method(**body) if status == 200 else self.headers["authorization"]).encode())

    with HTTPServer(("127.0.0.1", 0), Service) as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        config, address = declared(server, ["mine", "served"]), f"http://127.0.0.1:{service.server_port}"
        config["products"]["served"] = {"adapter": "http", "base_url": address, "api_key_env": "MEMORY_KEY"}
        monkeypatch.setenv("MEMORY_KEY", "another-scripted-key")
        with pytest.raises(UserError, match=r'POST /add got 401: "Bearer \[key\]"'):
            gathered(config)
        monkeypatch.setenv("MEMORY_KEY", KEY)
        gathered(config)
        service.shutdown()
    assert contexts("served") == contexts("mine")
    assert not any(text.encode() in content for content in snapshot(RUN).values() for text in (KEY, address))


def test_what_extraction_changed_lost_or_had_cut_off_is_reported(server):
    body = (
        "def add(self, record):\n"
        "    import os; from urllib.request import urlopen\n"
        "    asked = json.dumps({'messages': [{'role': 'user', 'content': record['text']}]}).encode()\n"
        "    if record['record_id'] == 'canary': return super().add(record)\n"
        "    reply = json.load(urlopen(os.environ['MODEL'] + '/chat/completions', asked))['choices'][0]\n"
        "    if reply['finish_reason'] == 'stop': super().add(record | {'text': reply['message']['content']})"
    )

    def script(call):
        if "980 kg" in call.prompt:
            return Say("According to", "max_tokens")
        return call.prompt.replace("2026-05-01", "May 1, 2026").replace("DOC-55", "a document")

    server.script = lambda call: DECLINE if "Question:" in call.prompt else script(call)
    product = {"ingest": "llm", "env": {"MODEL": "{gateway}"}, "extractor": extractor(server)}
    config = declared(server, body=body, product=product)
    assert plan(make_config(config), "trial")["extraction"]["mine"]["calls"] == 8
    with pytest.raises(UserError, match="which calls a model"):
        laid_out(config)
    tables = gathered(config)
    fates = {row["record_id"]: (row["fate"], row["lacks"], row["fault"]) for row in tables["fates"]}
    assert fates == {
        "R-71": ("lost", None, "its extraction was cut off at max_tokens"),
        "R-48": ("changed", "source", None),
    }
    [row] = tables["memories"]
    assert (row["extractor"], row["kept"], row["extractions"], row["cut_off"]) == ("scripted", 6, 8, 1)
    assert row["usd"] > 0 and len(lines(RUN / "extractions.jsonl")) == 8


def test_a_record_that_came_back_under_another_owner_is_not_kept_whole(server):
    body = "def add(self, record): super().add(record | ({'owner': 'shop'} if record['record_id'] == 'R-52' else {}))"
    fates = gathered(declared(server, body=body))["fates"]
    assert [(row["record_id"], row["fate"], row["lacks"]) for row in fates] == [("R-52", "changed", "owner")]


@pytest.mark.parametrize(
    ("product", "run", "message"),
    [
        ({}, {"arms": ["mine+txt"]}, r"did you mean 'mine\+text'"),
        ({}, {"pad": True}, "cannot go with pad"),
        ({}, {"tracks": ["scope"]}, "must have main"),
        ({"class": "absent.py:Mine"}, {}, "absent.py is not a file"),
        ({"adapter": "http"}, {}, "needs a base_url"),
        ({"pass_env": ["NO_SUCH_KEY"]}, {}, "needs NO_SUCH_KEY to be set"),
    ],
)
def test_a_live_arms_config_is_checked_before_anything_starts(server, product, run, message):
    with pytest.raises(UserError, match=message):
        gathered(declared(server, product=product, **run))
    assert not server.calls and not Path("resources").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["supermemory", *HEAVY])
def test_a_product_hands_back_the_governance_that_it_was_given(server, declare, name):
    config = declared(server, ["mine", "mine+ungoverned"]) | {"products": {"mine": declare(name)}}
    assert [row["kept"] for row in gathered(config)["memories"]] == [8, 8]
    assert '"owner":"kitchen"' in contexts("mine")["AUTH-1"] and "owner" not in contexts("mine+ungoverned")["AUTH-1"]


@pytest.mark.parametrize("name", HEAVY)
def test_the_model_reads_what_a_products_extraction_made_of_the_records(server, declare, name):
    server.script = lambda call: DECLINE if "Question:" in call.prompt else EXTRACTED
    config = declared(server) | {"products": {"mine": declare(name, ingest="llm", extractor=extractor(server))}}
    [row] = gathered(config)["memories"]
    recalled = (RUN / "recalls.jsonl").read_text()
    if name == "hindsight":  # which shows each fact with the text that it came from
        assert row["kept"] == 8 and "source_chunk: " in recalled
    else:
        assert row["kept"] == 0 < row["value_changed"] and row["changed"] + row["lost"] == 8
    assert FACT in recalled and row["extractions"] == len(server.calls) - 9
