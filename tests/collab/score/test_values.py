"""Signs, fractions, operators and parts of a value. The labels are a model's."""

import json
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmbench.collab.score.key import Key
from cmbench.collab.score.main_track import MainScorer
from cmbench.collab.score.run import judge
from cmbench.text.quantities import same_value
from scoring_cases import key, marks, rows


def m1(reference, rival, answer):
    """On the default world's CONF-5, with other values in its two records."""
    world, values = key("default").world, {"R-58": reference, "R-25": rival}
    records = tuple(replace(r, value=values[r.record_id]) for r in world.records if r.record_id in values)
    item = next(item for item in world.items if item.item_id == "CONF-5")
    scorer = MainScorer(Key(replace(world, records=records), [], {}), item)
    return judge(scorer, "main", {"reply": json.dumps({"answer": answer})}, "E")[1]["m1"].value


LIMIT = pytest.mark.xfail(strict=True, reason="a known limit of scoring without a model")
VALUES = [*rows("values.csv"), *(pytest.param(row, marks=LIMIT) for row in rows("misjudged-values.csv"))]


@pytest.mark.parametrize("row", VALUES, ids=lambda row: f"{row['answer']} for {row['reference']}")
def test_an_answer_is_right_only_if_it_is_the_whole_value(row):
    assert m1(row["reference"], row["rival"], row["answer"]) == int(row["m1"])


@pytest.mark.parametrize(
    "values",
    [
        ("a - b", "a + b", "a * b", "a / b", "a ^ b", "a % b", "b - a", "b", "a < b", "a > b", "a >= b", "a = b"),
        ("a-b", "a+b", "a*b", "a/b", "-a+b", "a-(b+c)", "a-b+c", "a != b", "a == b", "a && b", "a || b", "!a || b"),
        ("(a + b) / c", "a + b / c", "a - (b - c)", "a - b - c", "(x or y) and z", "x or (y and z)"),
        ("a - b", "a, b", "a &lt; b", "a &gt; b", "List<T>", "List<K>"),
        ("sales minus returns", "sales; returns"),
        ("C", "C++", "C#", "A", "A+", "A-", "Plan A", "Plan"),
        ("$250", "-$250", "€250", "±$250", "2 days", "2½ days", "10²", "102", "9 am", "9 pm", "in $", "in €"),
        ("30 days", "30 trading days", "40 permanent employees", "40 temporary employees"),
        ("कुल", "कल", "ガス", "カス"),
    ],
)
def test_values_that_differ_in_a_sign_or_an_operator_are_rivals(values):
    assert [pair for pair in combinations(values, 2) if same_value(*pair)] == []


@pytest.mark.parametrize(
    "values",
    [
        ("a - b", "a-b", "A − B.", "a minus b"),
        ("(a + b) / c", "(a+b)/c", "(a plus b) ÷ c"),
        ("status != 'paid'", "Status <> paid", "status ≠ “paid”", "status!='paid'"),
        ("-$250", "$-250", "($250)", "$(250)", "minus 250 dollars", "−USD 250"),
        ("<p><b>30</b>&nbsp;days</p>", "30 days"),
        ("Net 30", "Net-30", "NET30"),
        ("2.5 days", "2½ days", "two and a half days"),
        ("An on-time order (paid).", "on time order, paid", "the on-time order — paid"),
        ("已付款的客户", "已付款的客户。"),
        ("EUR 2.3 million", "2.3m euros", "2,300,000 EUR"),
    ],
)
def test_spellings_of_one_value_are_no_rivals(values):
    assert [pair for pair in combinations(values, 2) if not same_value(*pair)] == []


PIECES = st.sampled_from(
    [*"+-−*/^#$%()<>=!~_`{}½²:., ", "a", "not ", "minus ", "one", "2", "31 May", "EUR", "e9", " am"]
)


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(PIECES, min_size=1, max_size=8).map("".join).filter(str.strip), st.data())
def test_any_value_is_right_when_it_is_copied_and_any_answer_gets_a_score(value, data):
    assert m1(value, "bookings", value) == 1
    assert m1(value, "bookings", "".join(data.draw(st.lists(PIECES, max_size=8)))) in (0, 1)


HUGE = {
    "a number": "9" * 10**6,
    "a fraction": f"1250.{'0' * 10**6}1",
    "an exponent": f"1250e{'9' * 10**6}",
    "a large exponent": "1250.0e999999",
    "a small exponent": "1250e-999999",
    "digits in a text": json.dumps("9" * 10**6 + " million kg"),
    "groups of digits": json.dumps("1" + ",250" * 10**5),
    "number words": json.dumps("one " + "billion " * 2000),
    "a loop": json.dumps("1,250 kg " * 10**5),
    "nested lists": "[" * 10**5 + "]" * 10**5,
    "nested objects": '{"answer":' * 10**5 + '"1,250 kg"' + "}" * 10**5,
    "nested brackets": json.dumps("(" * 9000 + "7" + ")" * 9000),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_answer_is_only_wrong(kind):
    for item_id in ("CONF-2", "GAP-1", "STALE-1"):
        assert marks("bakery", item_id, f'{{"answer": {HUGE[kind]}}}')["m1"] == 0
    fields = ", ".join(f'"{name}": {HUGE[kind]}' for name in ("value", "closes"))
    assert marks("default", "REST-1", f'{{{fields}, "edits": [{HUGE[kind]}]}}')["m12"] == 0


def test_a_huge_field_costs_only_its_own_measure():
    found = marks("bakery", "CONF-2", {"answer": "1,250 kg", "rule": "the owner wins " * 10**5})
    assert (found["m1"], found["m3"]) == (1, 0)
