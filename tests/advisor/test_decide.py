"""`cmbench decide`: from an export or a flawed world to one page."""

import csv
import html
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from cmbench.advisor import verdict
from cmbench.advisor.decision import decision
from cmbench.advisor.page import lists, page
from cmbench.advisor.redaction import Redactor
from cmbench.advisor.shapes import Constraints
from cmbench.cli import main
from cmbench.collab.arms import ARMS
from cmbench.collab.retrieval import track
from cmbench.collab.world.load import read_world
from cmbench.config.reading import make_config
from cmbench.config.runs import Retrieval
from cmbench.memory.bm25 import bm25
from cmbench.report.pages import dollars
from harness import BAKERY, PRICE, ROOT, edit, gather, overlay, plan, program, snapshot, tabulate

CASES, DEFAULT = ROOT / "tests/data/cases/worlds", ROOT / "resources/worlds/default"
CONFIG = make_config({})
HEADER = "record_id,concept,subject,value,valid_from,valid_to,team,source,release_to,critical"
RECORDS = """\
R1,flour,supplier,Northmill,2026-01-05,2026-01-31,kitchen,DOC-1,,
R2,flour,supplier,Stonegrind,2026-03-01,,kitchen,DOC-2,,
R3,flour,supplier,Northmill,2026-02-09,,shop,DOC-3,,
R4,pay,night rate,GBP 19 an hour,2026-01-02,,accounts,DOC-4,accounts,yes
R5,pay,night rate,GBP 23 an hour,2026-03-02,,accounts,DOC-5,,yes
R6,waste,limit,4 loaves,2026-01-02,,shop,DOC-6,,
R7,waste,limit,9 loaves,2026-01-03,,kitchen,DOC-7,,
R8,hours,opening time,six o'clock,2026-01-03,,shop,,,
R9,hours,closing time,five o'clock,,,shop,DOC-9,,
R10,ovens,cleaning day,Monday,2026-01-03,,shop,DOC-10,,
R11,ovens,cleaning day,Friday,2026-01-03,,accounts,DOC-11,,
"""
OWNERS = "flour,kitchen\npay,accounts\nwaste,\nhours,shop\novens,kitchen\n"

pytestmark = pytest.mark.usefixtures("workdir")


def world(records=RECORDS, owners=OWNERS, folder=Path("w")):
    folder.mkdir(exist_ok=True)
    (folder / "records.csv").write_text(f"{HEADER}\n{records}", "utf-8")
    (folder / "concepts.csv").write_text(f"concept,owner\n{owners}", "utf-8")
    (folder / "world.yaml").write_text("as_of: 2026-06-01\n")
    return folder


def decided(folder, window=200_000, k=10):
    return decision(read_world(folder), Constraints(window, k, PRICE), CONFIG)


def written(folder, *options):
    assert main(["decide", str(folder), "--out", "page.html", *options]) == 0
    return html.unescape(Path("page.html").read_text("utf-8"))


def make(change, folder):
    """Type a change's stand-ins into the files."""
    for flaw in (flaw for step in change.steps for flaw in step.flaws):
        path, _, number = flaw.where.rpartition(", row ")
        rows = list(csv.reader(Path(path).read_text("utf-8").splitlines()))
        if flaw.kind == "ruling":
            added = dict(zip(("concept", "subject", "record_id"), flaw.scope, strict=True), source="DOC-0")
            rows.append([added.get(column, "") for column in rows[0]])
            number = len(rows)
        for column, text in flaw.assumed.items():
            rows[int(number) - 1][rows[0].index(column)] = "" if text == "open" else text
        with Path(path).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


@pytest.mark.parametrize("keep", [["--keep", "Status=Approved"], []])
def test_three_commands_take_the_wiki_export_to_a_decision(keep, capsys):
    assert main(["init", "acme", "--from", str(CASES / "wiki-export/records.csv"), *keep]) == 0
    assert main(["check", "acme"]) == 0 and "cmbench decide acme" in capsys.readouterr().out
    assert main(["decide", "acme"]) == 0
    said, text = capsys.readouterr().out, html.unescape(Path("acme/decision.html").read_text("utf-8"))
    assert said.endswith("Wrote acme/decision.html\n") and "Build a shared wiki (A)." in said
    assert "<h1>Build a shared wiki (A)</h1>" in text and "This is a tie with a temporal graph with a cat" in text
    assert "With only" in text and "not what a model will" in text and "Opened any email" in text
    assert "Signed in during the last 30 days" in text and "Check this first" not in text
    assert "22%" not in text + said and "acme/" not in text


def test_each_finding_names_its_rows():
    found = lists(decided(folder := world()), Redactor(read_world(folder), show_restricted=True), folder).in_records
    assert {finding.key: finding.lines for finding in found} == {
        "ownerless": [("waste", "concepts.csv, row 4", "shop, kitchen", "rows 7, 8")],
        "rivals": [
            ("flour", "supplier", "kitchen", "Stonegrind", "in force", "row 3"),
            ("flour", "supplier", "shop", "Northmill", "rival", "row 4"),
            ("waste", "limit", "shop", "4 loaves", "unsettled", "row 7"),
            ("waste", "limit", "kitchen", "9 loaves", "unsettled", "row 8"),
            ("ovens", "cleaning day", "shop", "Monday", "unsettled", "row 11"),
            ("ovens", "cleaning day", "accounts", "Friday", "unsettled", "row 12"),
        ],
        "stale": [("shop", "flour", "supplier", "repeats the owner's earlier value (row 2)", "row 4", "row 3")],
        "gaps": [("flour", "supplier", "2026-02-01", "2026-02-28", "rows 2, 3")],
        "overlaps": [("pay", "night rate", "accounts", "2026-03-02", "no end", "rows 5, 6")],
        "unlisted": [("pay", "it is marked critical", "row 6")],
        "unsettled": [("ovens", "cleaning day", "kitchen", "shop, accounts", "rows 11, 12")],
        "unanswerable": [],
    }


@pytest.mark.slow
def test_making_the_change_gains_exactly_what_the_page_said():
    def counts():
        return tuple(map(int, re.search(r"decide (\d+) of your (\d+) questions", written("w")).groups()))

    world()
    ruling = "R12,ovens,cleaning day,Sunday,2026-06-01,,kitchen,DOC-12,,\nR11,"
    for said, file, old, new, gain in [
        ("Adding the owner's own record on 1 subject makes 5 more", "records.csv", "R11,", ruling, 5),
        ("Recording an owner for 1 concept makes 4 more", "concepts.csv", "waste,", "waste,shop", 4),
        ("Recording a source for 1 row makes 1 more", "records.csv", "03,,shop,,", "03,,shop,DOC-8,", 1),
        ("Mending 1 row makes 1 more", "records.csv", "o'clock,,,", "o'clock,2026-06-01,,", 1),
    ]:
        assert f"gains most</a>: {said}" in written("w")
        before, total = counts()
        edit(Path("w", file), old, new)
        assert counts() == (before + gain, total)
    assert before + gain == total and main(["check", "w"]) == 0


def cell(*choices):
    return st.sampled_from([*choices, *choices, *choices, ""])


ROW = st.tuples(
    *(cell("flour", "pay"), cell("rate", "limit"), cell("Northmill", "Stonegrind", "Oakfield")),
    *(cell("2026-01-05", "2026-02-09", "2026-04-01"), st.sampled_from(["", "", "", "2026-03-01", "soon"])),
    *(cell("shop", "kitchen"), cell("DOC-1", "DOC-2"), st.sampled_from(["", "", "shop"])),
)


@pytest.mark.slow
@given(st.lists(ROW, min_size=1, max_size=8), st.lists(st.sampled_from(["", "shop"]), min_size=2, max_size=2))
def test_any_flawed_world_gets_a_page_whose_gains_are_exact_and_whose_secrets_are_kept(rows, owners):
    records = "".join(f"R{n},{','.join(row)},\n" for n, row in enumerate(rows))
    with tempfile.TemporaryDirectory() as name:
        folder = world(records, "flour,{}\npay,{}\n".format(*owners), Path(name))
        before, redact = decided(folder), Redactor(read_world(folder), to_share=True)
        text = page(before, lists(before, redact, folder), redact, "lists.csv")
        assert [row[2] for row in rows if row[2] and row[7] and row[2] in text] == []
        for change in before.changes:
            after = decided(make(change, world(records, "flour,{}\npay,{}\n".format(*owners), folder)))
            same = next(standing for standing in after.standings if standing.arm == before.best.arm)
            assert len(same.way.decided) == len(before.best.way.decided) + change.gain


def test_own_items_that_cannot_be_answered_are_counted_and_named():
    (world() / "items.csv").write_text(
        "item_id,family,concept,subject,question\nQ1,CONF,flour,supplier,Who supplies?\n"
        "Q2,CONF,ovens,cleaning day,Which day?\nQ3,ROUTE,waste,limit,Who to ask?\nQ4,ODD,pay,night rate,What?\n"
        "Q5,CONF,flour,colour,Which colour?\n"
    )
    found = decided(Path("w"))
    assert (len(found.best.way.decided), found.questions.total, found.changes[0].gain) == (1, 5, 1)
    assert [change.kind for change in found.changes] == ["owner", "ruling"]
    assert re.findall(r">items.csv, row (\d)</td>", written("w")) == ["5", "6"]


@pytest.mark.parametrize("case", ["ditto-marks", "cut-last-row", "error-cell"])
def test_a_damaged_file_gets_a_page_that_says_so(case):
    text = written(CASES / case)
    assert ("Check this first" in text or "listed below" in text) and "GBP 19" not in text
    assert ("could not be read at all" in text) == (case in ("ditto-marks", "cut-last-row"))


@pytest.mark.parametrize(("case", "key"), [("central-european", "encoding"), ("draft-row", "keep")])
def test_a_world_whose_every_row_is_in_doubt_gets_no_page(case, key, capsys):
    assert main(["decide", str(CASES / case), "--out", "page.html"]) == 1
    assert key in capsys.readouterr().err and not list(Path().glob("page*"))


def test_restricted_values_are_nowhere_in_the_bytes_unless_asked_for(capsys):
    folder = world(
        "R1,pay,rate,Zebré & 41 crowns,2026-01-02,,accounts,DOC-1,accounts,\n"
        "R2,pay,rate,about ZEBRÉ & 41 CROWNS or so,2026-01-03,,shop,DOC-2,,\n"
        "R3,deal,target,Quillon,2026-01-03,,accounts,DOC-3,,yes\n"
        "R4,deal,Quillon price,high,2026-01-03,,accounts,DOC-4,,\n"
        "R5,pay,bonus,,Marmoset,,accounts,DOC-5,accounts,\n"
        "R6,pay,cap,Wombat,2026-01-03,,accounts,DOC-6,#REF!,\n"
        "R7,pay,cap,low,2026-01-04,,shop,DOC-7,,\n"
        "R8,pay,grade,4,2026-01-04,,accounts,DOC-8,accounts,\n",
        "pay,accounts\ndeal,\n",
    )
    secrets, text = [b"zebr", b"41 crowns", b"quillon", b"marmoset", b"wombat"], written(folder)
    shown = (Path("page.html").read_bytes() + capsys.readouterr().out.encode()).lower()
    assert [secret for secret in secrets if secret in shown] == []
    assert "row 6: valid_from: [withheld] is not a date" in text and "rows 4, 5" in text
    assert "Send them only to" in written(folder, "--show-restricted")
    assert [secret for secret in secrets if secret not in Path("page.html").read_bytes().lower()] == []


def test_a_misspelt_release_column_opens_no_value():
    edit(world() / "records.csv", "release_to", "relase_to")
    assert "Stonegrind" not in written("w") and "Stonegrind" in written("w", "--show-restricted")


@pytest.mark.slow
@pytest.mark.parametrize("k", [1, 3, 100])
def test_what_is_left_after_retrieval_is_what_the_retrieval_track_finds(k):
    found = decided(DEFAULT, k=k)
    asked = found.questions.world
    rank = track.by_ranker(asked, bm25([track.indexed(chunk) for chunk in track.chunks(asked)]))

    def left(arm, catalogue):
        retriever = track.Retriever(asked, Retrieval(k=k, catalogue=catalogue))
        shown = {i.item_id: track.shown(retriever.retrieve(arm, rank(i))) for i in asked.items}
        return {row["item_id"] for row in track.measures(asked, arm, shown) if row["ceiling"]}

    for standing in found.standings:
        assert standing.retrieved.decided == left(standing.arm, "supplied")
        assert standing.competing == (len(left(standing.arm, "retrieved")) if standing.arm.side_catalogue else None)


@pytest.mark.slow
def test_the_window_decides_between_the_whole_memory_retrieval_and_nothing():
    whole = decided(DEFAULT).best.whole.tokens
    headlines = [verdict.headline(decided(DEFAULT, window, 3)) for window in (whole + 200, whole, 100)]
    assert headlines[1] == f"{headlines[0]}, with retrieval" and headlines[2].startswith("No shape fits")


def test_tokens_and_cost_are_those_of_a_runs_plan(server):
    config = overlay(server, folder=BAKERY, arms=["E"], tracks=["main"], replicates=1)
    planned = plan(make_config(config), "trial")
    way = next(standing.whole for standing in decided(BAKERY).standings if standing.arm.name == "E")
    assert way.tokens == pytest.approx(planned["input_tokens"] / planned["calls"], abs=3)
    assert way.usd == pytest.approx(planned["usd_uncached"] / planned["calls"], rel=0.005)


@pytest.mark.slow
def test_a_run_on_the_same_records_stands_beside_the_ceiling_whatever_its_name(server):
    gather(config := overlay(server, folder=BAKERY, arms=["B", "E"], tracks=["main"], replicates=1))
    text = written(copy := shutil.copytree(BAKERY, "elsewhere"))
    assert not Path("results").exists()
    expected = [f"{100 * row['accuracy']:.1f}%" for row in tabulate(config)["arms"]]
    assert re.findall(r'data-h="Measured in trial \(scripted\)">([\d.]+%)', text) == expected
    edit(Path("resources/runs/trial/contexts/E.txt"), "record set", "set")
    assert "The run trial is on these records, but is left out" in written(copy)
    edit(Path(copy, "records.csv"), "EUR 21.50", "EUR 22.50")
    assert "trial" not in written(copy)


def test_a_family_of_the_users_own_adds_its_questions():
    Path("own.py").write_text(
        "from cmbench.collab.families import Family, Question\n"
        "NUMBER = Family(asks='Which version?', needs='a record', classes=['identity'],\n"
        "    questions=lambda topic: [Question(f'Which version of the {topic}?')] if topic.current else [],\n"
        "    answer=lambda world, item, record: str(record.version))\n"
    )
    Path("o.yaml").write_text("families: {NUMBER: 'own.py:NUMBER'}")
    text = written(world(), "--configfile", "o.yaml")
    assert "<h1>Build governed records (E)</h1>" in text and "Which version?" in text and "a tie" not in text


def test_prices_come_from_the_flag_or_an_overlay():
    Path("o.yaml").write_text("prices: {dear: {input: 1000, output: 0}}")
    tokens = decided(BAKERY).best.way.tokens
    for options in (["--price", "1000", "0"], ["--configfile", "o.yaml", "--model", "dear"]):
        assert f"{tokens:,} tokens and {dollars(tokens / 1000)} a question" in written(BAKERY, *options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "mine.html"], "mine.html: is not a page that `cmbench decide` wrote"),
        (["--out", "w/items.csv"], "ends in .html"),
        (["--out", "no/page.html"], "no: there is no such folder"),
        (["--k", "0"], "--k 0"),
        (["--window", "0"], "--window 0"),
        (["--price", "nan", "1"], "--price"),
        (["--model", "unheard"], "--model unheard: is not under prices"),
        (["--configfile", "absent.yaml"], "absent.yaml: cannot be read"),
    ],
)
def test_a_bad_option_gets_one_message_and_writes_nothing(options, cause, capsys):
    world(), Path("mine.html").write_text("mine")
    before = snapshot(".")
    assert main(["decide", "w", *options]) == 1 and snapshot(".") == before
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message


@pytest.mark.slow
def test_in_a_browser_users_text_stays_text_and_a_long_list_loses_nothing():
    markup = "</td><script>window.ran=1</script><img src=x onerror=window.ran=1>{{7*7}}"
    rows = [f"R{n}{t},{markup},s{n},{markup}{t},2026-01-05,,{markup}{t},D,,\n" for n in range(30) for t in "ab"]
    (world("".join(rows), f"{markup},{markup}a\n") / "world.yaml").write_text(f'name: "{markup}"')
    written("w")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program("chromium")) as browser:
        tab, requests = browser.new_page(bypass_csp=True), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(address := Path("page.html").resolve().as_uri())
        assert tab.evaluate("window.ran") is None and tab.locator("script, img").count() == 0
        assert requests == [address] and markup in tab.title()
        assert tab.locator("#whole tbody tr").count() == len(ARMS)
        says = tab.locator("#rivals td[data-h=Says]:visible")
        assert says.all_inner_texts() == [f"{markup}a", f"{markup}b"] * 5
        tab.click("#rivals summary")
        assert says.count() == len(rows)
        for width in (1200, 360):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_says_that_an_unsettled_subjects_questions_are_counted():
    found = decided(folder := world())
    asked = {item.item_id for item in found.questions.world.items if item.concept == "ovens"}
    assert asked - found.best.whole.decided
    assert "The questions that need one are counted, as undecidable" in written(folder)
