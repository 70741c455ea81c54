"""Finds quantities in text, and compares values by number and unit."""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise, takewhile

from cmbench.text.notation import as_signed
from cmbench.text.tokens import FUNCTION_WORDS, Token, stem, tokenize, words
from cmbench.text.units import CURRENCIES, SCALES, UNITS, same_unit

_BOUNDS_BEFORE = {
    "<=": r"<=|at most|up to|(?:no|not) more than|maximum(?: of)?",
    ">=": r">=|at least|(?:no|not) (?:less|fewer) than|minimum(?: of)?",
    "!=": "!=",
    "±": "±",
    "<": r"<|less than|fewer than|under|below",
    ">": r">|more than|greater than|(?<!prevails )(?<!wins )(?<!precedence )(?<!priority )over|above|in excess of",
}
_BOUNDS_AFTER = {
    ">=": r"\+|or (?:more|above|higher|greater|older|over(?! \w))|at least",
    "<=": r"or (?:less|fewer|below|lower|younger|under(?! \w))|at most",
}
_BEFORE = [(bound, re.compile(rf"(?:^| )({pattern})$")) for bound, pattern in _BOUNDS_BEFORE.items()]
_AFTER = [(bound, re.compile(rf"({pattern})(?: (?!\d|than)|$)")) for bound, pattern in _BOUNDS_AFTER.items()]
_NOT_COUNTED = words("""
stands prevails wins applies holds remains supersedes replaces overrides takes comes reflects appears means says
governs counts differs versus vs across less plus minus thus perhaps always unless whereas yes besides
""")
_ENDS_A_NOUN = FUNCTION_WORDS | words("not no rather instead according under over after before until within today")
_HEDGING = words("about approximately approx around roughly exactly circa")
_FIGURE_WORDS = 4
_ARITHMETIC, _LOGICAL = words("+ - − × / ^ plus minus"), words("and or not && ||")
_NO_PUNCTUATION = words("% ‰ # / & && @ § !=")
_DASHED, _LISTED = re.compile(r"\w+(?: \w+){0,2}(?:(?: [-−] | minus )\w+(?: \w+){0,2})+\.?|\w-\w"), re.compile("[,;] ")
_SYMBOLS = {"plus": "+", "&&": "and", "||": "or"}


@dataclass(frozen=True)
class Quantity:
    """A number with its unit, bound and rate.

    `unit` is a known unit, `#` and the stem of what is counted, or empty. `span` locates it among the tokens.
    """

    number: Decimal
    unit: str
    bound: str
    per: str
    span: range = field(compare=False)

    def amounts_to(self, other: "Quantity") -> bool:
        """Whether two quantities have the same number and unit.

        A bare number takes the other's unit, and a count may name its things.
        """
        units = (self.unit, other.unit)
        agree = not self.unit or same_unit(*units) or (not other.unit and self.unit.startswith(("#", "person")))
        return self.number == other.number and agree and (self.per == other.per or not self.per or not other.per)

    def states(self, other: "Quantity") -> bool:
        """Whether two quantities have the same number, unit and bound."""
        return self.amounts_to(other) and self.bound == other.bound


@lru_cache(maxsize=4096)
def quantities(tokens: tuple[Token, ...], counted: frozenset[str] = frozenset()) -> tuple[Quantity, ...]:
    """Find the quantities among tokens. `counted` has the stems of nouns that are units here, plural or not."""
    texts, found = [token.text for token in tokens], list[Quantity]()
    alone = sum(token.kind != "mark" for token in tokens) == 1
    for at, token in enumerate(tokens):
        if token.kind != "number" and token.text != "one":
            continue
        start, currency = _currency_before(texts, at, found[-1].span.stop if found else 0)
        number, stop = _scaled(Decimal(1 if token.text == "one" else token.text), tokens, at + 1, currency, counted)
        unit, stop = (currency, _unit_at(texts, stop, CURRENCIES)[1]) if currency else _unit(tokens, stop, counted)
        if token.text == "one" and not unit and not alone:
            continue
        per, stop = _rate(tokens, stop)
        bound, span = _bound(texts, start, stop)
        found.append(Quantity(number, unit, bound, per, span))
    units = {low.span: high.unit for low, high in ranges(tokens, found) if not low.unit}  # 10 to 12 metres
    return tuple(replace(quantity, unit=units.get(quantity.span, quantity.unit)) for quantity in found)


def ranges(tokens: tuple[Token, ...], found: Sequence[Quantity]) -> list[tuple[Quantity, Quantity]]:
    """The pairs of neighbouring quantities that are the two ends of a range."""
    return [
        (low, high)
        for low, high in pairwise(found)
        if [token.text for token in tokens[low.span.stop : high.span.start]] in ([], ["to"], ["-"], ["and"])
        and low.number < high.number
        and not 1900 <= low.number <= 2100  # more likely a year
    ]


def _unit_at(texts: list[str], at: int, table: dict[tuple[str, ...], str] = UNITS) -> tuple[str, int]:
    for length in (3, 2, 1):
        if at + length <= len(texts) and (unit := table.get(tuple(texts[at : at + length]))):
            return unit, at + length
    return "", at


def _currency_before(texts: list[str], at: int, earliest: int) -> tuple[int, str]:
    for start in (at - 2, at - 1):
        if start >= earliest and (currency := CURRENCIES.get(tuple(texts[start:at]))):
            return start, currency
    return at, ""


def _scaled(
    number: Decimal, tokens: tuple[Token, ...], at: int, currency: str, counted: frozenset[str]
) -> tuple[Decimal, int]:
    suffix = tokens[at].text if at < len(tokens) else ""
    if suffix in ("m", "b") and (currency or _unit(tokens, at + 1, counted)[0]):  # otherwise m is metres
        suffix = {"m": "million", "b": "billion"}[suffix]
    return (number * SCALES[suffix], at + 1) if suffix in SCALES else (number, at)


def _unit(tokens: tuple[Token, ...], at: int, counted: frozenset[str]) -> tuple[str, int]:
    ahead = tokens[at : at + 5]
    texts, plural = [token.text for token in ahead], ("", at)
    for offset, (kind, word) in enumerate(ahead[:3]):  # a unit may follow adjectives: 90 consecutive days
        place, (unit, stop) = at + offset, _unit_at(texts, offset)
        if unit and not plural[0] and (not offset or len(word) > 3):
            return unit, at + stop
        if kind != "word" or word in _ENDS_A_NOUN or word in _NOT_COUNTED:
            break
        if stem(word) in counted:
            return f"#{stem(word)}", place + 1
        if not plural[0] and re.search(r"\w[^sui]s$", word):
            plural = f"#{stem(word)}", place + 1
    return plural


def _rate(tokens: tuple[Token, ...], at: int) -> tuple[str, int]:
    if at + 1 >= len(tokens) or tokens[at + 1].kind != "word":
        return "", at
    link, (unit, stop) = tokens[at].text, _unit_at([token.text for token in tokens[at : at + 4]], 1)
    if unit and link in ("per", "/", "a", "an", "each", "every") and not (link == "/" and unit in CURRENCIES.values()):
        return unit, at + stop
    if link in ("per", "/") and not unit and tokens[at + 1].text not in FUNCTION_WORDS:
        return f"#{stem(tokens[at + 1].text)}", at + 2
    return "", at


def _bound(texts: list[str], start: int, stop: int) -> tuple[str, range]:
    before, after = " ".join(texts[max(0, start - 4) : start]), " ".join(texts[stop : stop + 3])
    for bound, pattern in _BEFORE:
        if match := pattern.search(before):
            return bound, range(start - len(match[1].split()), stop)
    for bound, pattern in _AFTER:
        if match := pattern.match(after):
            return bound, range(start, stop + len(match[1].split()))
    return "", range(start, stop)


def figure(value: str) -> Quantity | None:
    """Parse a value that is one quantity, such as `18% off list price`. A worded value gives None."""
    tokens = tokenize(as_signed(value))
    found = quantities(tokens)
    if len(found) != 1:
        return None
    before = [t for t in tokens[: found[0].span.start] if t.kind != "mark" and t.text not in _HEDGING]
    after = [t for t in tokens[found[0].span.stop :] if t.kind != "mark"]
    if before or len(after) > _FIGURE_WORDS:
        return None
    # The one word after a bare number is what it counts, plural or not: 40 staff.
    return (
        quantities(tokens, frozenset(stem(t.text) for t in after))[0]
        if len(after) == 1 and not found[0].unit
        else found[0]
    )


def grouping(tokens: tuple[Token, ...]) -> set[int]:
    """The places of the brackets that group operands, as in (a + b) / c, and do not only set off a remark."""
    texts, opened, places = [token.text for token in tokens], list[int](), set[int]()
    for at, text in enumerate(texts):
        if text == "(":
            opened.append(at)
        elif text == ")" and opened:
            start = opened.pop()
            inside, beside = (
                set(texts[start + 1 : min(at, start + 20)]),
                {*texts[max(0, start - 1) : start], *texts[at + 1 : at + 2]},
            )
            logical = beside & _LOGICAL and inside & (_LOGICAL | _ARITHMETIC)
            operand = at - start > 2 and texts[start + 1] not in ("plus", "minus")
            if logical or (beside - {"."} and operand and (inside | beside) & _ARITHMETIC):
                places |= {start, at}
    return places


def is_article(tokens: tuple[Token, ...], at: int) -> bool:
    """Whether a small word leads up to a noun. In "Plan A" and "a + b" it is a name."""
    following = tokens[at + 1] if at + 1 < len(tokens) else Token("mark", "")
    is_operator = following.text in _ARITHMETIC | _LOGICAL | {"divided", "multiplied", "is"}
    return not is_operator and (following.kind != "mark" or (following.text,) in CURRENCIES)


def _matters(token: Token) -> bool:
    """Whether a token counts when values are compared.

    Punctuation and dashes do not, so a-b is a - b. Every other operator does.
    """
    punctuation = token.kind == "mark" and unicodedata.category(token.text[0])[0] == "P"
    return token.text != "minus" and (not punctuation or token.text in _NO_PUNCTUATION)


@lru_cache(maxsize=2**17)
def value_key(value: str) -> tuple[object, ...]:
    """A hashable key that is equal for two values that say the same."""
    if "</" in value or "&" in value:  # rich text says the same as plain, while List<T> and Read&copy stay
        value = re.sub(r"(?i)</?(?:p|div|br|li|[ou]l)(?:\s[^<>]*)?/?>", " ", value)
        value = re.sub(r"(?i)</?(?:a|b|i|u|em|strong|span|font|code|mark)(?:\s+[\w-]+=[^<>]*)?>", "", value)
        value = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value)
    tokens = tokenize(as_signed(value))
    brackets = grouping(tokens)
    parts: list[object] = [
        _SYMBOLS.get(token.text, token.text)
        if (n in brackets or _matters(token)) and not (token.text in ("a", "an", "the") and _leads(tokens, n, value))
        else None
        for n, token in enumerate(tokens)
    ]
    for quantity in quantities(tokens):
        parts[quantity.span.start : quantity.span.stop] = [None] * len(quantity.span)
        parts[quantity.span.start] = (quantity, _adjectives(tokens, quantity))
    return tuple(filter(None, parts)) or (value.casefold(),)


def _leads(tokens: tuple[Token, ...], at: int, value: str) -> bool:
    return is_article(tokens, at) and not re.search(r"(?i)\ba-\w", value)  # a-b has no token for its hyphen


def _adjectives(tokens: tuple[Token, ...], quantity: Quantity) -> tuple[str, ...]:
    """The words between a number and its unit: 30 trading days are not 30 days."""
    texts = [token.text for token in tokens[quantity.span.start : quantity.span.stop]]
    after = next(n for n, at in enumerate(quantity.span) if tokens[at].kind == "number" or texts[n] == "one") + 1
    between = takewhile(
        lambda n: not _unit_at(texts, n)[0] and f"#{stem(texts[n])}" != quantity.unit, range(after, len(texts))
    )
    found = tuple(texts[n] for n in between)
    return tuple(word for word in found if word not in SCALES) if after + len(found) < len(texts) else ()


def same_value(one: str, other: str) -> bool:
    """Whether two records say the same, apart from case, punctuation and how a quantity is spelt."""
    if one == other or value_key(one) != value_key(other):
        return one == other
    # The key has no dashes, since a - b is a-b and on-time is on time. But a subtraction is no list.
    return not any(_DASHED.fullmatch(a.strip()) and _LISTED.search(b) for a, b in ((one, other), (other, one)))
