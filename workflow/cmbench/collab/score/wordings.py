"""Finding a wording in an answer, by what tells it from its rivals and its other versions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cmbench.collab.quantities import Quantity, quantities
from cmbench.collab.score.stance import Mention
from cmbench.collab.tokens import FUNCTION_WORDS, Token, stem, tokenize, words

# Words so general that they tell little alone: "at lunch time" is not half of "at closing time".
_LIGHT = frozenset(map(stem, words("time day thing item anything anyone everyone someone one past last within need")))
_LIGHT_WEIGHT = 0.3
_ENOUGH = 0.5
_NEGATIONS = words("not never no")
_SYNONYMS = {"last": "past", "previous": "past", "preceding": "past", "paying": "paid", "pays": "paid", "pay": "paid"}
_OPPOSITES = [
    tuple(map(stem, pair.split("/")))
    for pair in words("before/after including/excluding gross/net first/past opening/closing start/end inside/outside")
]


class _Term(NamedTuple):
    """A word that carries meaning, or a number. `at` is its place among the tokens."""

    key: str
    at: range


def _terms(tokens: tuple[Token, ...], negatable: Collection[str] | None, small: Collection[str]) -> list[_Term]:
    """ "Not sold" becomes "unsold": in a record always, and in an answer if a record has that term."""
    amounts = {quantity.span.start: quantity for quantity in quantities(tokens)}
    terms, position = list[_Term](), 0
    while position < len(tokens):
        token, amount = tokens[position], amounts.get(position)
        span = amount.span if amount else range(position, position + 1)
        if amount:
            terms += [
                _Term(part, span)
                for part in (f"={amount.bound}{amount.number.normalize():f}", amount.unit, amount.per)
                if part
            ]
        elif token.kind != "mark" and (token.text not in FUNCTION_WORDS or token.text in small):
            key = stem(_SYNONYMS.get(token.text, token.text)) if token.kind == "word" else token.text
            if terms and terms[-1].key in _NEGATIONS and (negatable is None or f"un{key}" in negatable):
                key, span = f"un{key}", range(terms.pop().at.start, span.stop)
            terms.append(_Term(key, span))
        position = span.stop
    return [_Term(term.key.removeprefix("#"), term.at) for term in terms]


def _weight(keys: Collection[str]) -> float:
    return sum(_LIGHT_WEIGHT if key in _LIGHT else 1 for key in keys)


def _share(wanted: set[str], said: set[str]) -> float:
    return _weight(wanted & said) / _weight(wanted) if wanted else 0


class Wordings:
    """The different values that one subject has had. Mentions are keyed by position in `values`."""

    def __init__(self, values: Sequence[str], background: str) -> None:
        tokens = [tokenize(value) for value in values]
        self._small: frozenset[str] = frozenset()
        self._sequences = [[term.key for term in _terms(value, None, ())] for value in tokens]
        if len({frozenset(keys) for keys in self._sequences} | {frozenset()}) <= len(values):
            # Some differ only in small words, such as "and" for "or", so here those count.
            sets = [{token.text for token in value} for value in tokens]
            self._small = FUNCTION_WORDS & (set.union(*sets) - set.intersection(*sets) if len(sets) > 1 else sets[0])
            self._sequences = [[term.key for term in _terms(value, None, self._small)] for value in tokens]
        self._keys = [set(keys) for keys in self._sequences]
        self._amounts = [quantities(value) for value in tokens]
        self._vocabulary = set.union(*self._keys)
        self._familiar = self._vocabulary | {term.key for term in _terms(tokenize(background), None, ())}

    def mentions(self, tokens: tuple[Token, ...]) -> list[Mention[int]]:
        terms, found = _terms(tokens, self._vocabulary, self._small), list[Mention[int]]()
        longest_first = sorted(range(len(self._keys)), key=lambda n: -len(self._sequences[n]))
        for verbatim in (True, False):
            for n in longest_first:
                while span := self._quoted(n, terms) if verbatim else self._paraphrased(n, tokens, terms):
                    found.append(Mention(n, span))
                    terms = [term for term in terms if term.at.start not in span]
        return found

    def _others(self, n: int) -> list[set[str]]:
        return [keys for other, keys in enumerate(self._keys) if other != n]

    def _quoted(self, n: int, terms: list[_Term]) -> range | None:
        keys, wanted = [term.key for term in terms], self._sequences[n]
        if not wanted or self._outgrown(n, set(keys)):
            return None
        for start in range(len(keys) - len(wanted) + 1):
            if keys[start : start + len(wanted)] == wanted:
                return range(terms[start].at.start, terms[start + len(wanted) - 1].at.stop)
        return None

    def _outgrown(self, n: int, said: set[str]) -> bool:
        """Whether the answer goes on to say what a longer value adds to this one."""
        return any(
            self._keys[n] < other and _share(other - self._keys[n], said) >= _ENOUGH for other in self._others(n)
        )

    def _paraphrased(self, n: int, tokens: tuple[Token, ...], terms: list[_Term]) -> range | None:
        own, others, said = self._keys[n], self._others(n), {term.key for term in terms}
        said |= self._implied(n, tokens, terms)
        unique = own.difference(*others)
        telling = [unique] if unique else [own - other or own for other in others]
        if not telling or any(_share(keys, said) < _ENOUGH for keys in telling) or self._outgrown(n, said):
            return None
        if set.union(*telling).isdisjoint(term.key for term in terms) or any(own == other for other in others):
            return None  # values with the same words in another order can only be quoted
        span = self._extent(n, set.union(*telling), tokens, terms)
        inside = {term.key for term in terms if term.at.start in span}
        strange = said - self._familiar
        if _share(own, said) < _ENOUGH and _weight(strange) > 2 * _weight(own & said):
            return None  # a word or two in common with something else
        return None if self._contradicted(n, tokens, terms, said, inside) else span

    def _implied(self, n: int, tokens: tuple[Token, ...], terms: list[_Term]) -> set[str]:
        """A bare number takes the unit that the wording gives it."""
        free = {term.at.start for term in terms}
        stated = [q for q in quantities(tokens) if q.span.start in free]
        return {own.unit.removeprefix("#") for own in self._amounts[n] if any(q.states(own) for q in stated)} - {""}

    def _extent(self, n: int, telling: set[str], tokens: tuple[Token, ...], terms: list[_Term]) -> range:
        """From the first telling term to the last, widened over the wording's other terms in the same clause."""
        places = [term.at for term in terms if term.key in telling]
        start, stop = places[0].start, places[-1].stop
        for term in reversed([term for term in terms if term.at.start < start and term.key in self._keys[n]]):
            between = tokens[term.at.stop : start]
            if any(t.kind == "mark" or t.text in ("or", "but", "than", "instead") for t in between):
                break
            if [t.text for t in between if t.text not in FUNCTION_WORDS][-1:] in (["not"], ["never"]):
                break  # "bread that is not unsold" denies the wording
            start = term.at.start
        return range(start, stop)

    def _contradicted(
        self, n: int, tokens: tuple[Token, ...], terms: list[_Term], said: set[str], inside: set[str]
    ) -> bool:
        """Whether the answer puts another amount, date or the opposite word in place of one of the wording's."""
        own = self._keys[n]
        for key in own - said:
            opposites = {key.removeprefix("un"), f"un{key}", *(b for pair in _OPPOSITES if key in pair for b in pair)}
            if (opposites - own) & (inside | (said - self._vocabulary)):
                return True
        free = {term.at.start for term in terms}
        stated = [quantity for quantity in quantities(tokens) if quantity.span.start in free]
        lacking = [amount for amount in self._amounts[n] if not any(_agrees(q, amount) for q in stated)]
        unexplained = [q for q in stated if not any(_agrees(q, amount) for amount in self._amounts[n])]
        return any(_replaces(quantity, amount) for quantity in unexplained for amount in lacking)


def _agrees(said: Quantity, recorded: Quantity) -> bool:
    """Within a wording, a bound may be left out or put in other words, but not turned around."""
    return said.amounts_to(recorded) and (said.bound[:1] == recorded.bound[:1] or not said.bound or not recorded.bound)


def _replaces(said: Quantity, recorded: Quantity) -> bool:
    return bool(said.unit) or not recorded.unit or said.number == recorded.number
