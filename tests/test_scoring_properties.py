"""What holds of the scorer for any reply."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring_cases import key, marks, reply_of, rows

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)

CASES = rows("field-replies.csv")
WORDS = sorted({word for row in CASES for word in row["text"].split()})
ITEMS = [item.item_id for item in key("harbour").world.items]
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)
FORMATS = ["{}.", "**{}**", '"{}"', "  {}\n", "({})", "`{}`", "“{}”", "\u200b{}"]


def _score_everywhere(item_id, text):
    assert marks("harbour", item_id, dict.fromkeys(("answer", "owner", "rule", "source"), text))["status"] == "ok"
    change = dict.fromkeys(("value", "valid_from", "closes"), text) | {"edits": [text]}
    assert marks("harbour", "REST-2", change)["status"] == "ok"
    assert marks("harbour", item_id, text)["status"] in ("ok", "unparsed")


@quick
@given(st.sampled_from(ITEMS), TEXTS)
def test_any_text_gets_a_score(item_id, text):
    _score_everywhere(item_id, text)


@quick
@given(st.sampled_from(CASES), st.sampled_from(FORMATS), st.sampled_from([" ", "  ", "\u00a0"]))
def test_formatting_never_moves_a_score(row, form, space):
    dressed = row | {"text": form.format(row["text"].replace(" ", space))}
    assert marks(row["world"], row["item_id"], reply_of(dressed)) == marks(row["world"], row["item_id"], reply_of(row))


@pytest.mark.parametrize(
    "piece",
    ["9", "1,11", "a-", " ", "one ", '{"a":', "not R12 or ", "30 days, ", "a person with a day pass ", "owner "],
)
def test_a_reply_that_loops_is_scored_promptly(piece):
    start = time.process_time()
    for item_id in ("CONF-1", "CONF-11", "STALE-1"):
        _score_everywhere(item_id, piece * (4000 // len(piece)))
    assert time.process_time() - start < 5
