"""Finds the numbers in a text that are dates and not values: "6-26 July", "July 6 to 26, 2026", "Q2 2026"."""

import re
from collections.abc import Sequence
from itertools import groupby

from cmbench.text.tokens import Token, words

_MONTHS = words("""
january february march april may june july august september october november december
jan feb mar apr jun jul aug sep sept oct nov dec
""")
_LINKS = words("to - / and until through of st nd rd th →")
_PERIOD = re.compile(rf"(?:[qh][1-4]|(?:fy|cy|mid|pre|post|early|late|{'|'.join(_MONTHS)})\d\d?(?:\d\d)?)(?:-\d+)*")


def is_year(token: Token) -> bool:
    return (
        token.kind == "number" and len(token.text) == 4 and token.text.isdecimal() and 1900 <= int(token.text) <= 2100
    )


def date_positions(tokens: Sequence[Token]) -> set[int]:
    """The positions of the tokens that are part of a date or a period."""

    def in_run(n: int) -> bool:
        before_year = tokens[n].text == "," and any(map(is_year, tokens[n + 1 : n + 2]))
        return _anchors(tokens[n]) or _counts(tokens[n]) or tokens[n].text in _LINKS or before_year

    places: set[int] = set()
    for inside, group in groupby(range(len(tokens)), in_run) if any(map(_anchors, tokens)) else ():
        run = [n for n in group if _anchors(tokens[n]) or _counts(tokens[n])] if inside else []
        # Alone, "may" is a verb.
        if any(_anchors(tokens[n]) for n in run) and [tokens[n].text for n in run] != ["may"]:
            places.update(range(run[0], run[-1] + 1))
    return places


def is_interval(run: Sequence[Token]) -> bool:
    """Whether the tokens of a period have both a start and an end."""
    days = sum(token.kind == "date" or (_counts(token) and not is_year(token)) for token in run)
    return days > 1 or sum(token.kind == "date" or token.text in _MONTHS for token in run) > 1


def _anchors(token: Token) -> bool:
    period = token.kind == "identifier" and _PERIOD.fullmatch(token.text)
    padded = token.kind == "number" and len(token.text) == 2 and token.text[0] == "0"  # 07/03, 2026-07
    return token.kind == "date" or token.text in _MONTHS or padded or bool(period)


def _counts(token: Token) -> bool:
    return is_year(token) or (len(token.text) <= 2 and token.text.isdecimal() and 0 < int(token.text) <= 31)
