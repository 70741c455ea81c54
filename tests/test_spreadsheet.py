import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cmbench.text.spreadsheet import csv_text, guarded, unguarded


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r1", "＝1", "-$250", "'=1"])
def test_a_formula_becomes_text(cell):
    assert guarded(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "-5", "-0.25", "a=b", "'tis", "'quoted'"])
def test_numbers_and_other_text_are_written_and_read_as_they_are(cell):
    assert guarded(cell) == unguarded(cell) == cell


@given(st.lists(st.lists(st.text("'=+-@ \t\r\n\",1a", max_size=5), min_size=2, max_size=3), max_size=3))
@example([["a\r=1", "'-5"]])
def test_any_table_reads_back_as_the_same_values(rows):
    read = csv.reader(io.StringIO(csv_text(rows), newline=""))
    assert [list(map(unguarded, row)) for row in read] == rows
