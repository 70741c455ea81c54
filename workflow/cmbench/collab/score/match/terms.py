"""Reduces a worded value to its content words, so that a paraphrase shares them."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from cmbench.text.quantities import Quantity, is_article, quantities
from cmbench.text.tokens import FUNCTION_WORDS, Token, stem, words

NEGATIONS = words("not never no without")
_DENIALS = NEGATIONS | words("excluding except rather instead unlike")
_BETWEEN = words("under yet currently")  # "not under repair" denies the repair
_SYNONYMS = {
    word: group.split("/")[0]
    for group in words("""
    past/last/previous/preceding pay/paid/pays/paying/payment write/written/wrote hold/held buy/bought/purchase
    sell/sold send/sent person/someone/somebody/people employee/staff company/firm/business minus/less
    annual/yearly phone/telephone finance/financial
    january/jan february/feb march/mar april/apr june/jun july/jul august/aug september/sep/sept october/oct
    november/nov december/dec monday/mon tuesday/tue/tues wednesday/wed thursday/thu/thurs friday/fri
    """)
    for word in group.split("/")
}


@lru_cache(maxsize=65536)
def key_of(word: str) -> str:
    """A word's stem. "Unsold" is "un" and the stem of "sold", so that it meets "not sold"."""
    if word.startswith("un") and word[2:] in _SYNONYMS:
        return f"un{key_of(word[2:])}"
    return stem(_SYNONYMS.get(word) or re.sub(r"(?<=\w{4})ments?$", "", word))


# Words so general that they tell little alone: "at lunch time" is not half of "at closing time".
_LIGHT = frozenset(map(key_of, words("time day thing item anything anyone everyone one past within need through")))
_LIGHT_WEIGHT = 0.3
_MONTHS = "january/february/march/april/may/june/july/august/september/october/november/december"
_WEEKDAYS = "monday/tuesday/wednesday/thursday/friday/saturday/sunday"
CALENDAR = frozenset(map(key_of, f"{_MONTHS}/{_WEEKDAYS}".split("/")))
_CONTRASTS = [
    frozenset(map(key_of, group.split("/")))
    for group in words(f"""
    {_MONTHS} {_WEEKDAYS} first/second/third/fourth/last hour/day/week/month/quarter/year north/south/east/west
    before/after including/excluding gross/net first/past next/past opening/closing start/end inside/outside
    above/below permanent/temporary internal/external domestic/foreign import/export inbound/outbound arrive/depart
    accepted/rejected minimum/maximum plus/minus full/partial public/private buyer/seller email/phone written/verbal
    """)
]


class Term(NamedTuple):
    """A content word's stem and its position `at` among the tokens.

    It is `denied` when a word such as "not" precedes it in its clause.
    """

    key: str
    at: range
    denied: bool
    amount: Quantity | None = None


def terms_of(tokens: tuple[Token, ...], negatable: Collection[str] | None, small: Collection[str] = ()) -> list[Term]:
    """Reduce tokens to terms.

    A negation joins the next word as "un": in a record always, and in an answer if a record has that term.
    """
    amounts = {quantity.span.start: quantity for quantity in quantities(tokens)}
    terms, position, denied = list[Term](), 0, False
    while position < len(tokens):
        token, amount = tokens[position], amounts.get(position)
        span = amount.span if amount else range(position, position + 1)
        if amount:
            terms.append(Term(amount_key(amount), span, denied, amount))
            terms += [Term(unit.removeprefix("#"), span, denied) for unit in (amount.unit, amount.per) if unit]
        elif token.kind == "mark" or token.text == "but":
            denied = False
        elif terms and ((token.text in _BETWEEN and terms[-1].key in NEGATIONS) or _is_ordinal(tokens, position)):
            pass
        elif token.text not in FUNCTION_WORDS or token.text in small or _is_a_name(tokens, position):
            key = key_of(token.text) if token.kind == "word" else token.text
            negated = terms and terms[-1].key in NEGATIONS and denied
            if negated and (negatable is None or f"un{key}" in negatable):
                negation = terms.pop()
                key, span, denied = f"un{key}", range(negation.at.start, span.stop), negation.denied
            terms.append(Term(key, span, denied))
            denied = denied or token.text in _DENIALS
        position = span.stop
    return terms


def _is_ordinal(tokens: tuple[Token, ...], at: int) -> bool:
    return tokens[at].text in ("st", "nd", "rd", "th") and tokens[at - 1].kind == "number"


def _is_a_name(tokens: tuple[Token, ...], at: int) -> bool:
    """Whether a small word is the month of May, or the letter in "Plan A"."""
    if tokens[at].text == "may":
        return any(token.kind == "number" for token in tokens[max(0, at - 3) : at + 2])
    return tokens[at].text == "a" and not is_article(tokens, at)


def amount_key(amount: Quantity) -> str:
    return f"={amount.bound}{amount.number.normalize():f}"


def opposites(key: str) -> set[str]:
    return {key.removeprefix("un"), f"un{key}"}.union(*(group for group in _CONTRASTS if key in group)) - {key}


def weight(keys: Collection[str]) -> float:
    return sum(_LIGHT_WEIGHT if key in _LIGHT else 1 for key in keys)


def share(wanted: set[str], said: set[str]) -> float:
    """The weighted share of the `wanted` terms that were `said`."""
    return weight(wanted & said) / weight(wanted) if wanted else 0
