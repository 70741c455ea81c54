"""`cmbench init` and `cmbench check`, and a world of nothing but records and owners."""

import re
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmbench.cli import main
from cmbench.cli.stage import write_files
from cmbench.collab.world.checks.consistency import world_problems, world_warnings
from cmbench.collab.world.families import FAMILIES
from cmbench.collab.world.load import load_world
from cmbench.collab.world.stored import world_files
from harness import BAKERY, checked_world, edit, snapshot

HEADER = "record_id,concept,subject,value,valid_from,team,source,valid_to,supersedes\n"


@pytest.fixture
def run(capsys):
    def command(name, folder):
        status, printed = main([name, str(folder)]), capsys.readouterr()
        return status, (printed.err if status else printed.out).replace(f"{folder}/", "")

    return command


def bare_world(folder, rows):
    folder.mkdir(exist_ok=True)
    (folder / "concepts.csv").write_text("concept,owner\nprice,Sales\n")
    (folder / "records.csv").write_text(HEADER + "".join(f"{row}\n" for row in rows), "utf-8")
    return folder


def test_the_starter_world_supports_every_family_and_draws_no_remark(tmp_path, run):
    assert run("init", tmp_path / "new" / "world")[0] == 0
    status, printed = run("check", tmp_path / "new" / "world")
    assert status == 0 and "no problems" in printed and not re.search("Note|Warning", printed)
    world = checked_world(tmp_path / "new" / "world")
    assert {item.family for item in world.items} == set(FAMILIES) and world.restatements


@pytest.mark.parametrize("name", ["world.yaml", "concepts.csv", "Items.XLSX", "items.jsonl"])
def test_init_writes_nothing_beside_a_users_own_world_file(tmp_path, run, name):
    (tmp_path / name).write_text("mine")
    status, printed = run("init", tmp_path)
    assert status == 1 and f"already has {name}" in printed and snapshot(tmp_path) == {name: b"mine"}


def test_check_lists_the_problems_of_every_stage_and_file_once_each_and_in_order(bakery, run):
    edit(bakery / "world.yaml", "teams:", "colour: red\nteams:")
    edit(bakery / "concepts.csv", "pay,accounts", "pay,payroll")
    edit(bakery / "records.csv", "2025-01-01,2026-02-28", "2025-01-01,2024-02-28")
    edit(bakery / "records.csv", "2026-05-01,,2026-05-01,shop", "01/05/2026,,2026-05-01,shopp")
    edit(bakery / "records.csv", "R-71,waste,July 2026 total,980 kg", "R-09,waste,July 2026 total,")
    edit(bakery / "items.csv", ",,accounts,Has", ",,kitchen,Has")
    (bakery / "documents.jsonl").write_text('{"source": "DOC-31"}\n{"source": \n{"source": "doc-31"}\n')
    expected = [
        "world.yaml: unknown key colour",
        "concepts.csv, row 4: unknown team",
        "documents.jsonl, row 2: is not valid JSON",
        "documents.jsonl, row 3: duplicate source",
        "items.csv, row 7: STALE-2 has no single answer",
        "records.csv, row 2: R-14 has a reversed interval",
        "records.csv, row 4: valid_from: '01/05/2026' could be",
        "records.csv, row 4: unknown team 'shopp'",
        "records.csv, row 6: value is missing",
        "records.csv, row 6: duplicate record_id 'R-09'",
        "10 problems",
    ]
    status, printed = run("check", bakery)
    assert status == 1
    assert [line[: len(start)] for line, start in zip(printed.splitlines(), expected, strict=True)] == expected


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("records.csv", "days,1,2025-01-01", "days,1,last year"),
        ("records.csv", "after two days", "after two days, or more"),
        ("records.csv", "R-09,waste", "R-09,"),
        ("records.csv", ",valid_from,", ",Start,"),
        ("concepts.csv", "concept,", "topic,"),
        ("items.csv", ",subject,", ",about,"),
        ("concepts.csv", "waste,kitchen", "waste,"),
        ("world.yaml", "2026-09-07", "soon"),
        ("world.yaml", "accounts]", "accounts"),
    ],
)
def test_one_mistake_is_one_problem(bakery, run, file, old, new):
    edit(bakery / file, old, new)
    status, printed = run("check", bakery)
    assert status == 1 and printed.startswith(file) and printed.splitlines()[1].startswith("1 problem in")


def test_check_cuts_no_list_short(tmp_path, run):
    bare_world(tmp_path, (f"R{n},price,s{n},1,01/02/2026,Sales,D" for n in range(80)))
    assert run("check", tmp_path)[1].count("set date_order") == 80


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("records.xlsx", "records.csv and records.xlsx are the same table"),
        ("restatements.xls", "restatements.xls: is not read"),
        ("document.csv", "document.csv: is not read"),
    ],
)
def test_a_table_is_never_silently_passed_over(bakery, run, name, message):
    (bakery / name).touch()
    status, printed = run("check", bakery)
    assert status == 1 and message in printed


def test_an_absent_or_empty_folder_is_explained(tmp_path, run):
    assert "there is no such folder" in run("check", tmp_path / "absent")[1]
    assert re.findall(r"(\w+).csv: is missing", run("check", tmp_path)[1]) == ["concepts", "records"]


def test_without_world_yaml_the_settings_follow_from_the_tables_wherever_they_are(bakery, tmp_path):
    (bakery / "world.yaml").unlink()
    edit(bakery / "records.csv", "kitchen,DOC-31", "KITCHEN,DOC-31")
    world = checked_world(bakery)
    assert (world.teams, str(world.as_of)) == (("kitchen", "shop", "accounts"), "2026-08-03")
    assert world.records == load_world(BAKERY).records
    assert world == load_world(shutil.copytree(bakery, tmp_path / "elsewhere"))
    assert re.findall(r"no (\w+), so", "\n".join(world_warnings(world))) == ["teams", "as_of", "name"]


def test_a_derived_team_that_looks_like_a_slip_is_pointed_out(bakery, run):
    (bakery / "world.yaml").unlink()
    edit(bakery / "records.csv", "accounts;kitchen", "accounts;kitchn")
    status, printed = run("check", bakery)
    assert status == 0 and re.search("row 9: 'kitchn' is taken for a team.*did you mean 'kitchen'", printed)


def test_subjects_that_differ_only_in_how_their_words_are_joined_compete(tmp_path):
    subjects = ["buyer's fee", "Buyer’s-Fee", "tier 1.5", "tier 15"]
    rows = [f"R{n},price,{subject},{n},2026-01-0{n},Sales,D1" for n, subject in enumerate(subjects, 1)]
    world = load_world(bare_world(tmp_path, rows))
    assert [subject for _, subject in world.subjects] == ["buyer's fee", "tier 1.5", "tier 15"]


def test_a_family_that_the_records_cannot_support_is_skipped_with_a_note(tmp_path, run):
    status, printed = run("check", bare_world(tmp_path, ["R1,price,list,5,2026-01-01,Sales,D1"]))
    assert status == 0 and "3 items (ROUTE 1, PROV 1, GAP 1), 1 scope request, 1 restatement scenario" in printed
    for text in (printed, "\n".join(world_warnings(load_world(tmp_path)))):
        assert re.findall(r"family (\w+) is skipped: it needs", text) == ["AUTH", "CONF", "HIST", "STALE"]


def contests(count):
    for n in range(count):
        yield f"A{n},price,part {n},5,2026-01-01,Shop,D{n}"
        yield f"B{n},price,part {n},6,2026-02-01,Sales,E{n},,A{n}"


def test_check_warns_of_a_shortcut(tmp_path, run):
    status, printed = run("check", bare_world(tmp_path, contests(6)))
    assert status == 0 and "Warning: the shortcut newest solves 6 of the 6" in printed


def test_checking_twice_the_records_takes_twice_the_calls(tmp_path, run):
    def calls(count):
        made, folder = [], bare_world(tmp_path / str(count), contests(count))
        sys.setprofile(lambda *_: made.append(None))
        try:
            assert run("check", folder)[0] == 0
        finally:
            sys.setprofile(None)
        return len(made)

    calls(1)  # imports and caches
    small, medium, large = calls(40), calls(80), calls(160)
    assert large - medium < 2.1 * (medium - small)


def test_too_long_a_history_of_one_subject_is_refused(tmp_path, run):
    status, printed = run(
        "check", bare_world(tmp_path, (f"R{n},price,list,5,{40000 + n},Sales,D" for n in range(1001)))
    )
    assert status == 1 and printed.startswith("records.csv, row 1002: price / list has more than 1,000 records")


entries = st.tuples(
    st.sampled_from(["list", "Audit Interval"]),
    st.sampled_from(["Sales", "Shop", "Büro"]),
    st.integers(46000, 46006),
    st.sampled_from(["5", "007", "NA", "on request"]),
    st.none() | st.integers(0, 9),
)


@given(st.lists(entries, min_size=1, max_size=8, unique_by=lambda entry: entry[:3]))
def test_any_sound_records_give_answerable_items_and_survive_freezing(tmp_path_factory, entries):
    rows = (
        f"R{n},price,{subject},{value},{start},{team},D{n},{'' if days is None else start + days}"
        for n, (subject, team, start, value, days) in enumerate(entries)
    )
    world = load_world(bare_world(folder := tmp_path_factory.mktemp("bare"), rows))
    assert world_problems(world) == []
    skipped = re.findall(r"family (\w+) is skipped", "\n".join(world_warnings(world)))
    assert sorted([*skipped, *{item.family for item in world.items}]) == sorted(FAMILIES)
    write_files(folder / "frozen", world_files(world))
    assert load_world(folder / "frozen") == world
