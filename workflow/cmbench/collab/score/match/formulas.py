"""Matches values whose meaning lies in operators and their order: `revenue - refunds`, `score > threshold`, `C++`."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from cmbench.collab.score.prose.clauses import Mention
from cmbench.text.notation import MINUS
from cmbench.text.quantities import Quantity, figure, grouping, is_article, quantities, ranges
from cmbench.text.tokens import FUNCTION_WORDS, Token, stem, tokenize, words

_SPELLINGS = {
    "+": "+, plus, added to",
    "-": f"-, {MINUS}, minus, less, net of, excluding, after deducting, after subtracting",
    "from": "subtracted from, deducted from",
    "×": "×, times, multiplied by",
    "/": "/, divided by",
    ">": ">, above, over, exceeds, exceeding, greater than, more than, higher than",
    "<": "<, below, under, less than, lower than, fewer than",
    ">=": ">=, at least, at or above, greater than or equal to, not less than, no less than",
    "<=": "<=, at most, at or below, less than or equal to, not more than, no more than",
    "!=": "!=, not, not equal, not equal to, other than",
    "=": "=, equals, equal to",
    **{"and": "and, &&", "or": "or, ||", "^": "^", "#": "#"},
}
_OPERATORS = {tuple(spelt.split()): key for key, every in _SPELLINGS.items() for spelt in every.split(", ")}
_MIRRORS = {"+": "+", "×": "×", "=": "=", "!=": "!=", "-": "from", ">": "<", "<": ">", ">=": "<=", "<=": ">="}
_NOUNS = {"+": ("sum", "and"), "-": ("difference between", "and"), "×": ("product", "and"), "/": ("ratio", "")}
_VERBS = {"+": ("add", "added"), "-": ("subtract", "subtracted", "deduct", "deducted")}
# These words are an operator only where a formula has that operator in their place.
_STAND_INS = {"x": "×", "over": "/", "after": "-", "without": "-", "including": "+"}
_FILLERS = frozenset(map(stem, words("total number amount value count")))
_ARITHMETIC = words("+ - × / ^ #")
_MAKE_A_FORMULA = words(f"+ - {MINUS} × / ^ # < > <= >= = != && || plus minus less divided multiplied")
_OPERATOR_WORDS = words(f"+ {MINUS} × ^ plus minus divided multiplied")
_LONGEST_OPERAND = 3  # words


class _Symbol(NamedTuple):
    key: str | Quantity
    at: range


@lru_cache(maxsize=1024)
def _symbols(tokens: tuple[Token, ...]) -> tuple[_Symbol, ...]:
    """Reduce tokens to operators, operands and grouping brackets, without function words and punctuation."""
    amounts, brackets = {amount.span.start: amount for amount in quantities(tokens)}, grouping(tokens)
    texts, found, at = tuple(token.text for token in tokens), list[_Symbol](), 0
    while at < len(tokens):
        spelt = next((texts[at : at + n] for n in range(5, 0, -1) if texts[at : at + n] in _OPERATORS), ())
        amount, span = amounts.get(at), range(at, at + (len(spelt) or 1))
        if amount:
            span = amount.span
            found += [_Symbol(key, span) for key in (amount.bound, amount) if key]
        elif spelt:
            found.append(_Symbol(_OPERATORS[spelt], span))
        elif tokens[at].kind == "mark":
            found += [_Symbol(texts[at], span)] * (at in brackets or unicodedata.category(texts[at][0])[0] == "S")
        elif texts[at] not in FUNCTION_WORDS or (texts[at] in ("a", "i") and not is_article(tokens, at)):
            found.append(_Symbol(stem(texts[at]), span))
        at = span.stop
    return tuple(found)


def _keys(text: str) -> list[str | Quantity]:
    return [symbol.key for symbol in _symbols(tokenize(text))]


def is_formula(value: str) -> bool:
    """Whether a value is short operands and operators alone. `EUR 35/pallet` and `10 - 12 days` are not."""
    tokens = tokenize(value)
    texts, amounts = {token.text for token in tokens}, quantities(tokens)
    if texts.isdisjoint(_MAKE_A_FORMULA) or ranges(tokens, amounts) or "," in texts:
        return False
    if figure(value) and texts.isdisjoint(_OPERATOR_WORDS - {"+"}):
        return False
    operands = [len(list(run)) for operator, run in groupby(_keys(value), _SPELLINGS.__contains__) if not operator]
    prose = texts & (FUNCTION_WORDS - words("a i the and or of by"))
    return not prose and 0 < max(operands, default=0) <= _LONGEST_OPERAND + 2 * ("(" in texts)


def _spellings(value: str) -> Iterator[list[str | Quantity]]:
    """Yield a formula's symbols, then equivalent forms: its mirror image, or "the sum of a and b"."""
    yield (keys := _keys(value))
    yield [key for key in keys if key != "="]  # "is"
    places = [n for n, key in enumerate(keys) if key in _SPELLINGS]
    if len(places) == 1 and 0 < places[0] < len(keys) - 1:
        left, operator, right = keys[: places[0]], str(keys[places[0]]), keys[places[0] + 1 :]
        yield from [[*right, _MIRRORS[operator], *left]] if operator in _MIRRORS else []
        if operator in _NOUNS:
            noun, link = map(_keys, _NOUNS[operator])
            yield [*noun, *left, *link, *right]
        for verb in map(_keys, _VERBS.get(operator, ())):  # "subtract b from a", "a with b subtracted"
            yield from ([*verb, *right, *left], [*left, *right, *verb])
        if operator == "/":  # "per", or a slash that only separates two words
            yield [*left, *([] if " / " in value else ["or"]), *right]
    elif len(places) == 2 and "(" not in keys:  # brackets round what is worked out first change nothing
        second_first = keys[places[0]] not in ("×", "/") and keys[places[1]] in ("×", "/")
        start, stop = (places[0] + 1, len(keys)) if second_first else (0, places[1])
        yield from [[*keys[:start], "(", *keys[start:stop], ")", *keys[stop:]]] * ("^" not in keys)


def pauses_at_the_dash(value: str, tokens: tuple[Token, ...]) -> bool:
    """Whether an answer has no operator, and has punctuation where a value has its dash."""
    following = tokenize(value.partition(" - ")[2])[:1]
    paused = any(mark.text in ",:(" and word in following for mark, word in pairwise(tokens))
    return paused and not any(symbol.key in _SPELLINGS for symbol in _symbols(tokens))


def may_be_a_label(value: str) -> bool:
    """Whether a formula's one operator is a dash, which may be only a pause: `Gold - billed monthly`."""
    return " - " in value and [key for key in _keys(value) if key in _SPELLINGS] == ["-"]


class Formulas:
    """Finds recorded formulas in an answer, whole and in order, in symbols or in words."""

    def __init__(self, values: Sequence[str], others: Sequence[str]) -> None:
        """`others` are the subject's values that are no formulas."""
        used = {token.text for value in (*values, *others) for token in tokenize(value)} if values else set()
        stand_ins = _STAND_INS | ({"and": "+"} if len(values) == 1 else {})
        self._stand_ins = {word: operator for word, operator in stand_ins.items() if word not in used}
        self._fillers = _FILLERS - set(map(stem, used))
        spelt = [(value, keys, n) for value in values for n, keys in enumerate(_spellings(value))]
        self._spellings = [(value, keys) for value, keys, _ in sorted(spelt, key=lambda s: (-len(s[1]), s[2]))]

    def mentions(self, tokens: tuple[Token, ...], names: Collection[int]) -> list[Mention[str]]:
        """Find the formulas among tokens. `names` are the positions of teams and documents, which are not operands."""
        symbols = [symbol for symbol in _symbols(tokens) if symbol.key not in self._fillers] if self._spellings else []
        found, taken = list[Mention[str]](), set[int]()

        def agrees(place: int, key: str | Quantity) -> bool:
            return _agrees(symbols[place].key, key) or self._stand_ins.get(tokens[symbols[place].at.start].text) == key

        for value, keys in self._spellings:
            for start in range(len(symbols) - len(keys) + 1):
                places = range(start, start + len(keys))
                if taken.isdisjoint(places) and all(map(agrees, places, keys)):
                    taken.update(places)
                    span = range(symbols[start].at.start, symbols[places[-1]].at.stop)
                    sides = (symbols[max(0, start - 4) : start][::-1], symbols[places.stop : places.stop + 4])
                    if not is_operand(tokens, span) and not any(_extends(side, names) for side in sides):
                        found.append(Mention(value, span))
        return found


def _agrees(said: str | Quantity, recorded: str | Quantity) -> bool:
    if isinstance(said, Quantity) and isinstance(recorded, Quantity):
        return said.amounts_to(recorded)
    return said == recorded


def _extends(side: Sequence[_Symbol], names: Collection[int]) -> bool:
    """Whether an operator and one last operand lie beside a formula. After a dash, more words are a remark."""
    rest = [symbol for symbol in side if symbol.key not in ("(", ")")]
    return len(rest) == 2 and rest[0].key in _ARITHMETIC and rest[1].at.start not in names


def is_operand(tokens: tuple[Token, ...], span: range) -> bool:
    """Whether a span is only an operand of something larger: `C` in `C++`, or `3` in `3:1`."""
    before, after = (
        [t.text for t in side]
        for side in (tokens[max(0, span.start - 1) : span.start], tokens[span.stop : span.stop + 1])
    )
    ratio = [token.kind for token in tokens[:4]] == ["number", "mark", "number"] and tokens[1].text == ":"
    sharp = after == ["#"] and len(tokens[span.stop - 1].text) == 1
    return (ratio and len(span) == 1) or sharp or not _OPERATOR_WORDS.isdisjoint(before + after)


def changes_an_operator(value: str, tokens: tuple[Token, ...], span: range) -> bool:
    """Whether a stretch joins two neighbouring words of a wording by another operator, or the other way round."""
    if not (recorded := _relations(tokenize(value))):
        return False
    said = _relations(tokens[span.start : span.stop])
    if not {"<", ">", "≤", "≥"} & set(value):  # in words, "2+ hours" passes for "more than 2 hours"
        recorded, said = (
            {pair: key[:1] if key in ("<=", ">=") else key for pair, key in r.items()} for r in (recorded, said)
        )
    for pair, operator in recorded.items():
        mirrored = said.get(pair[::-1], _MIRRORS.get(operator))
        if said.get(pair, operator) != operator or (pair not in said and mirrored != _MIRRORS.get(operator)):
            return True
    return _swaps_sides(_keys(value), [symbol.key for symbol in _symbols(tokens[span.start : span.stop])])


def _swaps_sides(recorded: list[str | Quantity], said: list[str | Quantity]) -> bool:
    """Whether each side of a subtraction or a division has words that belong on the other."""
    for operator in (key for key in ("-", "/") if recorded.count(key) == said.count(key) == 1):
        (left, right), (first, second) = (
            (set(keys[: keys.index(operator)]), set(keys[keys.index(operator) + 1 :])) for keys in (recorded, said)
        )
        if first & (right - left) and second & (left - right):
            return True
    return False


def _relations(tokens: tuple[Token, ...]) -> dict[tuple[object, object], str]:
    keys = [getattr(symbol.key, "number", symbol.key) for symbol in _symbols(tokens) if symbol.key not in ("(", ")")]
    triples = zip(keys, keys[1:], keys[2:], strict=False)
    return {(left, right): str(key) for left, key, right in triples if key in _MIRRORS or key in ("/", "from")}
