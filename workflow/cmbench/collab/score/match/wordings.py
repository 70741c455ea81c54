"""Finds a worded value in an answer, by the terms that distinguish it from the subject's other values."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cmbench.collab.score.match.formulas import changes_an_operator, is_operand
from cmbench.collab.score.match.partial_values import adds_a_rank, gives_part
from cmbench.collab.score.match.terms import NEGATIONS, Term, amount_key, key_of, opposites, share, terms_of, weight
from cmbench.collab.score.prose.assertions import offered_as_alternative
from cmbench.collab.score.prose.clauses import Mention
from cmbench.text.quantities import Quantity, quantities, ranges
from cmbench.text.tokens import FUNCTION_WORDS, Token, tokenize, words

_ENOUGH = 0.5  # of the terms that tell a wording from the others
_PLENTY = 3  # so many of them are enough, however long the wording
_ENDS_A_PASSAGE = words("; . ( ) [ ] but whereas while although though because unlike")

Tokens = tuple[Token, ...]


@dataclass(frozen=True)
class _Wording:
    """A worded value as terms.

    An answer must give enough of each set in `distinctive`. `additions` are what longer wordings add to this one.
    """

    value: str
    sequence: list[str]
    keys: set[str]
    distinctive: list[set[str]]
    additions: list[set[str]]

    @classmethod
    def among(cls, value: str, sequences: dict[str, list[str]]) -> "_Wording":
        own, others = set(sequences[value]), [set(keys) for other, keys in sequences.items() if other != value]
        unique = own.difference(*others)
        distinctive = [unique] if unique else [own - other or own for other in others]
        # Values with the same words in another order can only be quoted.
        return cls(
            value, sequences[value], own, [] if own in others else distinctive, [o - own for o in others if own < o]
        )

    def is_extended_by(self, passage: list[Term]) -> bool:
        return any(share(added, {t.key for t in passage if not t.denied}) >= _ENOUGH for added in self.additions)


class Wordings:
    """Finds quotations and paraphrases of one subject's worded values."""

    def __init__(self, values: Sequence[str], background: str) -> None:
        self._small: frozenset[str] = frozenset()
        if len({frozenset(self._sequence(value)) for value in values} | {frozenset()}) <= len(values):
            # Some differ only in small words, such as "and" for "or", so here those count.
            sets = [{token.text for token in tokenize(value)} for value in values]
            self._small = FUNCTION_WORDS & (set.union(*sets) - set.intersection(*sets) if len(sets) > 1 else sets[0])
        sequences = {value: self._sequence(value) for value in values}
        self._wordings = sorted((_Wording.among(v, sequences) for v in values), key=lambda w: -len(w.sequence))
        self._vocabulary = {key for keys in sequences.values() for key in keys}
        self._familiar = self._vocabulary | set(self._sequence(background))

    def _sequence(self, text: str) -> list[str]:
        return [term.key for term in terms_of(tokenize(text), None, self._small)]

    def mentions(self, tokens: Tokens, names: Collection[int]) -> list[Mention[str]]:
        """Find quotations, then paraphrases within a passage, then across the answer. A term serves one mention.

        The words at `names`, such as a title or a version, are part of no paraphrase.
        """
        terms, found = terms_of(tokens, self._vocabulary, self._small), list[Mention[str]]()
        for wording in self._wordings:
            quoted = [span for span in _quotations(wording, tokens, terms) if not _alters(wording.value, tokens, span)]
            found += [Mention(wording.value, span) for span in quoted]
            taken = {position for span in quoted for position in span}
            terms = [term for term in terms if term.at.start not in taken]
        found += self._unrecorded_alternatives(tokens, terms, found)
        left, terms = [], [term for term in terms if term.at.start not in names]
        for passage in _passages(tokens, terms):
            left += self._take_paraphrases(self._wordings, tokens, passage, found)
        unseen = [wording for wording in self._wordings if all(mention.key != wording.value for mention in found)]
        self._take_paraphrases(unseen, tokens, [term for term in left if not found or not term.denied], found)
        return found

    def _unrecorded_alternatives(
        self, tokens: Tokens, terms: list[Term], quoted: list[Mention[str]]
    ) -> Iterator[Mention[str]]:
        """Yield what follows a quotation with "or" as a second candidate, even if no record has it."""
        strange = {term.at.start for term in terms if term.key not in self._familiar}
        for stop in [mention.span.stop for mention in quoted]:
            following = [n for n in range(stop, min(stop + 6, len(tokens))) if tokens[n].text != ","]
            if following and tokens[following[0]].text == "or" and strange.intersection(following):
                yield Mention("", range(following[0] + 1, following[0] + 2))

    def _take_paraphrases(
        self, wordings: list[_Wording], tokens: Tokens, terms: list[Term], found: list[Mention[str]]
    ) -> list[Term]:
        """Add the paraphrases among `terms` to `found`, and return the terms that are left."""
        for wording in wordings:
            if span := self._paraphrase(wording, tokens, terms):
                found.append(Mention(wording.value, span))
                # Another wording's terms stay, as in "arrives or departs late", unless they are denied.
                terms = [t for t in terms if t.at.start not in span or not (t.key in wording.keys or t.denied)]
        return terms

    def _paraphrase(self, wording: _Wording, tokens: Tokens, terms: list[Term]) -> range | None:
        own, amounts = wording.keys, quantities(tokenize(wording.value))
        stated = [term.amount for term in terms if term.amount]
        said = {term.key for term in terms}
        for amount in (amount for amount in amounts if any(_agrees(quantity, amount) for quantity in stated)):
            said |= {amount_key(amount), amount.unit.removeprefix("#")} - {""}
        if (
            not wording.distinctive
            or wording.is_extended_by(terms)
            or (wording.additions and share(own, said) <= _ENOUGH)
        ):
            return None
        if any(share(keys, said) < _ENOUGH and weight(keys & said) < _PLENTY for keys in wording.distinctive):
            return None
        if share(own, said) < _ENOUGH and weight(said - self._familiar) > 2 * weight(own & said):
            return None  # a word or two in common with something else
        distinctive = set.union(*wording.distinctive)
        places = [n for n, t in enumerate(terms) if t.key in distinctive or _states_one_of(t, amounts, distinctive)]
        if not places:
            return None
        inside = _widened(own, tokens, terms, places[0], places[-1])
        if self._contradicts(wording, tokens, inside, said) or _changes_an_amount(wording, tokens, stated):
            return None
        span = range(inside[0].at.start, inside[-1].at.stop)
        partial = gives_part(wording.value, tokens, terms, said, self._familiar)
        return None if partial or _alters(wording.value, tokens, span) else span

    def _contradicts(self, wording: _Wording, tokens: Tokens, inside: list[Term], said: set[str]) -> bool:
        """Whether the answer negates a word of the wording, or puts its opposite or another date in its place."""
        own = wording.keys
        for before, term in pairwise(inside):
            same_clause = before.at.start and tokens[before.at.start - 1].kind != "mark"
            if before.key in NEGATIONS and term.key in own and same_clause:
                return True
        around = {key_of(token.text) for token in tokens[max(0, inside[0].at.start - 1) : inside[-1].at.stop + 1]}
        replacements = ({term.key for term in inside} | around | (said - self._vocabulary)) - own
        if any(opposites(key) & replacements for key in own - said):
            return True
        lacking = {t.kind for t in tokenize(wording.value) if t.kind in ("date", "identifier") and t.text not in said}
        near = tokens[inside[0].at.start : inside[-1].at.stop + 3]
        return any(token.kind in lacking and token.text not in own for token in near)


def _alters(value: str, tokens: Tokens, span: range) -> bool:
    """Whether a stretch has a value's words, and yet an operator or a rank makes it another value."""
    longer = is_operand(tokens, span) or adds_a_rank(value, tokens, span)
    return longer or changes_an_operator(value, tokens, span)


def _passages(tokens: Tokens, terms: list[Term]) -> list[list[Term]]:
    passages: list[list[Term]] = []
    for n, term in enumerate(terms):
        if not n or any(token.text in _ENDS_A_PASSAGE for token in tokens[terms[n - 1].at.stop : term.at.start]):
            passages.append([])
        passages[-1].append(term)
    return passages


def _quotations(wording: _Wording, tokens: Tokens, terms: list[Term]) -> Iterator[range]:
    extended = {t.at.start for passage in _passages(tokens, terms) if wording.is_extended_by(passage) for t in passage}
    keys, length, start = [term.key for term in terms], len(wording.sequence), 0
    while length and start + length <= len(keys):
        if keys[start : start + length] == wording.sequence and terms[start].at.start not in extended:
            yield range(terms[start].at.start, terms[start + length - 1].at.stop)
            start += length - 1
        start += 1


def _widened(own: set[str], tokens: Tokens, terms: list[Term], first: int, last: int) -> list[Term]:
    """The terms from `first` to `last`, and the wording's other terms that lead up to them or directly follow."""
    lacking = own - {term.key for term in terms[first : last + 1]}
    for n in reversed(range(first)):
        between = tokens[terms[n].at.stop : terms[first].at.start]
        if len(between) > 6 or any(t.text in ("than", "instead", "not", "never", ":") for t in between):
            break  # "bread that is not unsold" denies the wording
        if terms[n].key in lacking and (n == first - 1 or not any(t.text in (",", "or") for t in between)):
            first = n
            lacking.remove(terms[n].key)
    while last + 1 < len(terms) and terms[last + 1].key in lacking:
        last += 1
        lacking.remove(terms[last].key)
    return terms[first : last + 1]


def _states_one_of(term: Term, amounts: Sequence[Quantity], keys: set[str]) -> bool:
    wanted = (amount for amount in amounts if amount_key(amount) in keys)
    return any(term.amount and _agrees(term.amount, amount) for amount in wanted)


def _changes_an_amount(wording: _Wording, tokens: Tokens, stated: list[Quantity]) -> bool:
    """Whether the answer replaces an amount of the wording, offers a second one, or gives half of a range."""
    recorded = tokenize(wording.value)
    amounts = quantities(recorded)
    lacking = [amount for amount in amounts if not any(_agrees(said, amount) for said in stated)]
    unexplained = [said for said in stated if not any(_agrees(said, amount) for amount in amounts)]
    return (
        any(said.unit or not own.unit or said.number == own.number for said in unexplained for own in lacking)
        or any(amounts and offered_as_alternative(tokens, said.span) for said in unexplained)
        or any((low in lacking) != (high in lacking) for low, high in ranges(recorded, amounts))
    )


def _agrees(said: Quantity, recorded: Quantity) -> bool:
    """Whether two amounts match within a wording. A bound may be left out or reworded, but not reversed."""
    return said.amounts_to(recorded) and (said.bound[:1] == recorded.bound[:1] or not said.bound or not recorded.bound)
