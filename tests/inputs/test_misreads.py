"""Files that could be misread without a word: damaged rows, other code pages, and rows that do not stand."""

import csv
import io
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmbench.cli import main
from cmbench.collab.world.load import load_world, read_world
from cmbench.collab.world.references import reference
from cmbench.errors import UserError
from cmbench.inputs.files import read_text
from cmbench.runs import journal
from harness import DATA, edit

CASES = DATA / "cases" / "worlds"
HEADER, *ROWS = (line.split(",")[:-1] for line in (CASES / "draft-row/records.csv").read_text().splitlines())


def case(name, tmp_path):
    return shutil.copytree(CASES / name, tmp_path / name)


def saved(folder, rows, separator=",", end="\n"):
    """Joined with no quoting, as a person types."""
    (folder / "records.csv").write_text("\n".join(separator.join(row) for row in [HEADER, *rows]) + end, "utf-8")
    return folder


def trimmed(rows):
    return [",".join(row).rstrip(",").split(",") for row in rows]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return case("draft-row", tmp_path_factory.mktemp("misreads"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ditto-marks", "row 2: has a stray quote"),
        ("cut-last-row", "row 4: has only 7 of 9 cells"),
        ("error-cell", "row 4: value: holds the spreadsheet error #REF!"),
    ],
)
def test_a_damaged_table_is_refused_with_its_row(name, message):
    (problem,) = read_world(CASES / name).problems
    assert f"records.csv, {message}" in problem


@given(
    numbers=st.lists(st.integers(0, 3), min_size=2, max_size=2, unique=True).map(sorted),
    places=st.tuples(st.integers(0, 6), st.integers(0, 6)),
    marks=st.sampled_from([('"', '"'), ('"North', 'pipe 12"')]),
    separator=st.sampled_from([",", ";", "\t", ", "]),
    trim=st.booleans(),
)
def test_two_stray_quotes_anywhere_are_refused_at_the_first(scratch, numbers, places, marks, separator, trim):
    rows = trimmed(ROWS) if trim else [list(row) for row in ROWS]
    for number, place, mark in zip(numbers, places, marks, strict=True):
        rows[number][place] = mark
    assert f"row {numbers[0] + 2}: has a stray quote" in read_world(saved(scratch, rows, separator)).problems[0]


@pytest.mark.parametrize(("value", "source"), [('""""', "D"), ("〃", "D"), ("x", '","')])
def test_ditto_marks_that_join_no_rows_are_refused_too(scratch, value, source):
    row = [*ROWS[1][:3], value, *ROWS[1][4:6], source, *[""] * (2 - source.count(","))]
    with pytest.raises(UserError, match=r"row 3: .*write out what"):
        load_world(saved(scratch, [ROWS[0], row, ROWS[2]]))


@given(
    st.lists(st.sampled_from(["a, b, c, d, e, f, g, h, i", "1,250", "", 'a "b"', "x; y"]), min_size=1, max_size=4),
    st.sampled_from([2, 3, 6]),
    st.sampled_from(",;\t"),
)
def test_a_cell_with_real_line_breaks_is_read(scratch, lines, place, separator):
    cell, text = "\n".join(["Either", *lines]), io.StringIO()
    csv.writer(text, delimiter=separator).writerows([HEADER, [*ROWS[0][:place], cell, *ROWS[0][place + 1 :]], ROWS[1]])
    (scratch / "records.csv").write_bytes(text.getvalue().encode())
    assert getattr(load_world(scratch).records[0], HEADER[place]) == " ".join(cell.split())


@pytest.mark.parametrize(("opening", "separator"), [('"1,250', ","), ('"a,b,c', ","), ('"North', ", ")])
def test_stray_quotes_are_refused_though_the_rows_are_uneven(scratch, opening, separator):
    second = separator.join([*ROWS[1][:3], 'pipe 12"', *ROWS[1][4:]])
    (problem,) = read_world(saved(scratch, [[*ROWS[0][:3], opening, *ROWS[0][4:]], [second], ROWS[2]])).problems
    assert "row 2: has a stray quote" in problem


@pytest.mark.parametrize("cell", ["1,000,000 or 2,000,000\n3,000,000 or 4,000", "select a,b,c,d,e\ngroup by 1,2,3,4"])
def test_figures_and_formulas_may_span_lines(scratch, cell):
    world = load_world(saved(scratch, [[*ROWS[0][:3], f'"{cell}"', *ROWS[0][4:]], ROWS[1]]))
    assert world.records[0].value == cell.replace("\n", " ")


def test_a_last_row_is_refused_wherever_it_is_cut_before_its_last_column(scratch):
    last = ",".join(ROWS[2])
    for length in range(1, last.rindex(",") + 1):
        for end in ("", "\n"):
            (problem,) = read_world(saved(scratch, [*ROWS[:2], [last[:length]]], end=end)).problems
            assert "row 4: has only" in problem


@pytest.mark.parametrize("end", ["", "\n"])
def test_rows_may_all_omit_their_empty_last_cells(scratch, end):
    world = load_world(saved(scratch, trimmed(ROWS), end=end))
    assert world == load_world(saved(scratch, ROWS)) and not world.warnings


@pytest.mark.parametrize("rest", [[], [""]])
def test_a_cut_is_seen_among_rows_that_omit_their_empty_last_cells(scratch, rest):
    rows = [[*row[:7], "kitchen"] for row in ROWS[:2]] + [[*ROWS[2][:7], *rest]]
    (problem,) = read_world(saved(scratch, rows, end="")).problems
    assert "row 4: has only" in problem
    (warning,) = load_world(saved(scratch, rows)).warnings
    assert "row 4: has only" in warning


def test_a_short_last_row_that_may_be_either_gets_a_warning(scratch):
    (warning,) = load_world(saved(scratch, trimmed(ROWS[2:]))).warnings
    assert "row 3: has only 7 of 9 cells" in warning


@pytest.mark.parametrize(
    "error",
    [
        *("#DIV/0!", "#N/A", " #NAME? ", "#BEZUG!", "#¡VALOR!", "Err:502", "########", "=#REF!", "#ERROR"),
        *("#DZIEL/0!", "#DĚLENÍ_NULOU!", "#SAKNAS!", "#ΑΝΑΦ!", "#ДЕЛ/0!", "#名前?", "#I/T"),
    ],
)
def test_a_spreadsheets_error_is_refused_and_a_hash_sign_is_not(scratch, error):
    rows = [[*row[:3], value, *row[4:]] for row, value in zip(ROWS, ["#FF0000", "#1!", error], strict=False)]
    (problem,) = read_world(saved(scratch, rows)).problems
    assert "row 4: value: holds the spreadsheet error" in problem


@pytest.mark.parametrize(
    ("value", "encoding"),
    [
        ("Třebíč", "cp1250"),
        ("Отдел", "cp1251"),
        ("営業部、本社", "shift_jis"),
        ("crème", "macroman"),
        ("a", "utf-16-le"),
    ],
)
def test_text_that_is_not_unicode_is_refused_until_its_encoding_is_named(tmp_path, capsys, value, encoding):
    folder = saved(case("draft-row", tmp_path), [[*ROWS[0][:3], value, *ROWS[0][4:]]])
    (folder / "records.csv").write_bytes((folder / "records.csv").read_text("utf-8").encode(encoding))
    assert main(["check", str(folder)]) == 1 and "`encoding: NAME`" in capsys.readouterr().err
    (folder / "world.yaml").write_text(f"encoding: {encoding}")
    assert load_world(folder).records[0].value == value


def test_the_settings_may_be_in_the_encoding_that_they_name(tmp_path):
    folder, name = case("mac-roman", tmp_path), "Moulin de l'Écluse à Vézelay"
    (folder / "world.yaml").write_bytes(f"name: {name}\nencoding: mac_roman\n".encode("mac_roman"))
    world = load_world(folder)
    assert (world.name, world.records[1].value, world.warnings) == (name, name, ())


@given(
    st.text(st.characters(min_codepoint=32, exclude_categories=["Cs"])),
    st.sampled_from(["8", "16-le", "16-be", "32-le", "32-be"]),
)
def test_unicode_is_read_as_it_is_however_odd(scratch, text, form):
    (path := scratch / "notes").write_bytes(f"\ufeffid {text}".encode(f"utf-{form}"))
    assert read_text(path, verbatim=True, encoding="cp1252") == f"id {text}"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("encoding: base64", "'base64' is not a known encoding"),
        ("name: A\nas_of: 2026-01-01\nname: B", "line 3: .*'name' is repeated, after line 1"),
        ("keep: {records: {Staus: Approved}}", "row 1: lacks the column 'Staus' .did you mean 'Status'"),
        ("keep: {records: {Status: Aproved}}", "no row has 'Aproved' under 'Status'.*it has 'Approved', 'Draft'"),
        ("keep: {Status: [Approved]}", "write keep: {records: "),
        ("defaults: {records: {valid_to: soon}}", r"defaults\.records\.valid_to: 'soon' is not a date"),
    ],
)
def test_a_mistaken_setting_is_one_problem(tmp_path, settings, message):
    ((folder := case("draft-row", tmp_path)) / "world.yaml").write_text(settings)
    (problem,) = read_world(folder).problems
    assert re.search(message, problem)


def test_a_draft_is_refused_until_the_filter_leaves_it_out(tmp_path):
    folder = case("draft-row", tmp_path)
    assert "column 'Status' of records has 'Draft' in row 5" in read_world(folder).blocking[0]
    edit(folder / "records.csv", "2026-04-01", "TBD")
    edit(folder / "records.csv", "DOC-1,,,Approved", "DOC-1,,,Ａpproved.")
    (folder / "world.yaml").write_text("keep: {records: {status: approved}}")
    world = load_world(folder)
    assert [reference(world, item).answer for item in world.items if item.family == "CONF"] == ["Northmill"]
    assert not world.warnings and any("leaves out row 5, with 'Draft'" in note for note in world.notes)


@pytest.mark.parametrize(
    ("column", "usual", "odd", "refused"),
    [
        ("Review state", "Live", "🔴 Rejected (by legal)", True),
        ("Freigabe", "OK", "ARCHIVED", True),
        ("isArchived", "false", "true", True),
        ("Archived", "", "checked", True),
        ("Approval Status", "✅ Approved", "Sent back", True),
        ("Status", "Done", "Idea", True),
        ("Status", "Approved", "Published", False),
        ("Approved?", "Yes", "No", True),
        ("Notes", "", "see the draft budget", False),
        ("State", "Ohio", "Texas", True),
        ("Review", "OK", "Rejected by CFO", True),
        ("Freigabe", "OK", "Draft (do not use)", True),
        ("Draft", "", "✓", True),
        ("Archived at", "", "2026-03-04", True),
        ("Labels", "kpi", "north star; draft", True),
        ("", "Approved", "Draft", True),
        ("Notes", "Done", "Draft budgets are excluded", False),
        ("Notes", "", "Pending; failed and refunded orders are left out", False),
        ("Notes", "", "Sensitive to the season", False),
        ("Proposed by", "", "Ann", False),
        ("Classification", "Leading", "Lagging", False),
    ],
)
def test_a_status_is_known_by_its_values(tmp_path, column, usual, odd, refused):
    folder = case("draft-row", tmp_path)
    for old, new in (("Approved", usual), ("Draft", odd), ("Status", column)):
        edit(folder / "records.csv", old, new)
    assert [f"{odd!r} in row 5" in problem for problem in read_world(folder).problems] == [True] * refused


def test_blank_lines_that_an_editor_leaves_in_a_journal_are_passed_over(tmp_path):
    (path := tmp_path / "responses.jsonl").write_bytes(b'{"a": 1}\r\n\r\n \n')
    journal.Journal(path).append({"a": 2})
    assert list(journal.read(path)) == [(1, {"a": 1}), (4, {"a": 2})]
