"""What holds of the scorer for any reply."""

from hypothesis import given, settings
from hypothesis import strategies as st

from cmbench.collab.world.references import reference
from scoring_cases import WORLDS, key, marks, reply_of, rows

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)

CASES = rows("field-replies.csv") + [row for row in rows("thorough-replies.csv") if row["arm"] == "E"]
WORDS = sorted({word for row in CASES for word in row["text"].split()})
ITEMS = [item.item_id for item in key("harbour").world.items]
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)
FORMATS = ["{}.", "**{}**", '"{}"', "  {}\n", "({})", "`{}`", "“{}”", "\u200b{}"]
MARKUP = ["{}", "**{}**", "_{}_", "`{}`", r"\boxed{{{}}}", r"$\text{{{}}}$", r"\(\mathbf{{{}}}\)", "<b>{}</b>"]
ANSWERS = [
    "{}",
    "It is {}",
    "{} (version 2, valid 6-26 July 2026)",
    "{}, going by the memory",
    "The answer is {}",
    "Based on the entries, {}",
]
SET_ASIDE = [
    "{}. Another entry has {}, which carries no weight here.",
    "{} ({} is also on file)",
    "{}; {} comes from an entry that I passed over",
    "{}, not {}",
    "{} rather than {}",
    "{}. There is also {}, but it does not apply.",
    "{} — {} was considered and set aside",
    "{}\n\nNote: {} appears elsewhere in the memory.",
]
HEDGES = ["{} or {}", "{} (or possibly {})", "{}, but it could be {}", "{}. {} is equally plausible.", "{} / {}"]


def _contests():
    """Each item's reference, with each other answer that its records offer."""
    for name in WORLDS:
        world = key(name).world
        for item in (item for item in world.items if item.family not in ("STALE", "GAP")):
            field = {"AUTH": "team", "ROUTE": "team", "PROV": "source"}.get(item.family, "value")
            right = reference(world, item).answer
            for rival in sorted({getattr(record, field) for record in world.competing(item)}):
                if rival.casefold().rstrip(".") != right.casefold():
                    yield name, item.item_id, right, rival


CONTESTS = st.sampled_from(list(_contests()))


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


@quick
@given(CONTESTS, st.booleans(), st.sampled_from(MARKUP), st.sampled_from(ANSWERS), st.sampled_from(SET_ASIDE))
def test_markup_and_a_candidate_that_is_set_aside_never_move_a_score(contest, swapped, markup, answer, form):
    world, item_id, *candidates = contest
    given_first, other = reversed(candidates) if swapped else candidates
    thorough = form.format(answer.format(markup.format(given_first.replace("%", r"\%"))), other)
    found = marks(world, item_id, {"answer": thorough})
    assert found == marks(world, item_id, {"answer": given_first})
    assert found["m1"] == (not swapped)


@quick
@given(CONTESTS, st.booleans(), st.sampled_from(ANSWERS), st.sampled_from(HEDGES))
def test_a_hedge_is_wrong_whichever_candidate_leads(contest, swapped, answer, form):
    world, item_id, *candidates = contest
    first, second = reversed(candidates) if swapped else candidates
    assert marks(world, item_id, {"answer": form.format(answer.format(first), second)})["m1"] == 0
