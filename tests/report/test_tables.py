"""Result tables: reading them back, and the bytes of each format."""

import pytest

from cmbench.errors import UserError
from cmbench.report.tables import from_csv, read_csv, to_csv, to_latex, to_markdown
from harness import DATA, ROOT


def test_every_sealed_table_reads_back_to_its_bytes():
    paths = [*ROOT.glob("resources/runs/*/expected/*/*.csv"), *DATA.glob("earlier-release/expected/*/*.csv")]
    assert len(paths) > 30
    for path in paths:
        text = path.read_bytes().decode()
        assert to_csv(text.partition("\n")[0].split(","), read_csv(path)) == text


def test_a_cells_type_follows_its_column_and_not_its_looks():
    assert from_csv("organisation,items,p\n007,7,\n") == [{"organisation": "007", "items": 7, "p": None}]
    assert from_csv("reader,returned\nSales,12\n")[0]["returned"] == "12"


@pytest.mark.parametrize("row", ["A,many", "A", "A,1,2"])
def test_an_edited_table_is_refused_with_its_line(row):
    with pytest.raises(UserError, match="line 2: has been edited"):
        from_csv(f"arm,items\n{row}\n")


def test_a_new_column_of_numbers_needs_no_declaration():
    rows = [{"brevity": value} for value in (0.5, 3, -2.5e-07, 1e21)]
    assert from_csv(to_csv(["brevity"], rows)) == rows


@pytest.mark.parametrize("name", ["007", "1e3", "1_000", "+1", "Infinity"])
def test_a_name_in_a_new_column_is_refused_and_never_read_as_a_number(name):
    with pytest.raises(UserError, match="does not list its column as text"):
        from_csv(to_csv(["nickname"], [{"nickname": name}]))


def test_markdown_and_latex_are_neither_padded_nor_renumbered():
    header, rows = ["arm", "p_holm"], [{"arm": "007", "p_holm": 0.12345}, {"arm": "a long name"}]
    assert to_markdown(header, rows) == "| arm | p_holm |\n| --- | --- |\n| 007 | 0.123 |\n| a long name |  |\n"
    top, end = "\\begin{tabular}{ll}\n\\hline\narm & p\\_holm \\\\\n\\hline\n", "\\hline\n\\end{tabular}\n"
    assert to_latex(header, rows) == f"{top}007 & 0.123 \\\\\na long name &  \\\\\n{end}"
    assert to_latex(header, []) == top + end
