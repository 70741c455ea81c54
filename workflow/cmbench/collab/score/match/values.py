"""Finds which of a subject's values an answer asserts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cmbench.collab.score.match.formulas import Formulas, is_formula, is_operand, may_be_a_label, pauses_at_the_dash
from cmbench.collab.score.match.partial_values import changes_the_rest
from cmbench.collab.score.match.wordings import Wordings
from cmbench.collab.score.prose.assertions import AnswerKind, asserted, offered_as_alternative
from cmbench.collab.score.prose.clauses import Mention
from cmbench.text.periods import date_positions, is_year
from cmbench.text.quantities import Quantity, figure, quantities, same_value
from cmbench.text.tokens import Token, stem, tokenize, words
from cmbench.text.units import same_unit

# Numbers that are about the memory, and not values in it: "two teams", "version 2", "15 July".
_OF_THE_MEMORY = words("""
teams records entries definitions versions sources documents figures values counts rates edges facts candidates answers
""")
_COUNTS_OF_THE_MEMORY = frozenset(f"#{stem(noun)}" for noun in _OF_THE_MEMORY)
_COMPARATIVES = words("more fewer less higher lower later earlier newer older ago above below")
_LIMITS = {"<=": words("limit ceiling cap maximum max allowance"), ">=": words("minimum min floor threshold")}
_TIMES = ("yr", "mo", "wk", "d", "h", "min", "s")
_FALLS = "loss|deficit|decrease|decline|drop|fall|reduction|shortfall"
_FALLS_BEFORE = re.compile(rf"\b(?:(?:down|fell|dropped|decreased|declined)(?: by)?|minus|(?:{_FALLS}) of)$")
_FALLS_AFTER = re.compile(rf"(?:{_FALLS}|negative|overdrawn)\b")
_DATING = words("in for of the since from until to valid , ( [")
_LABELS = words("version ver v revision rev page section line row step rule clause item entry #")


def _labels(tokens: tuple[Token, ...], counted: frozenset[str]) -> set[range]:
    """The spans of the numbers that are dates, versions or page numbers, and so not values."""
    dates = date_positions(tokens)

    def is_label(quantity: Quantity) -> bool:
        start = quantity.span.start
        at = next((n for n in quantity.span if tokens[n].kind == "number"), start)
        before = [token.text for token in tokens[max(0, start - 2) : start] if token.text not in (":", "=", ".")][-1:]
        if quantity.unit and not quantity.unit.startswith("#"):
            return False
        if at in dates:  # "Q2 2026 customers" counts nothing, but "in July 12 customers" does
            return quantity.unit[1:] not in counted or is_year(tokens[at])
        if is_year(tokens[at]):
            dated = not _DATING.isdisjoint(before) or (start > 0 and tokens[start - 1].kind == "number")
            return dated and quantity.unit[1:] not in counted
        return quantity.number <= 31 and quantity.unit[1:] not in counted and not _LABELS.isdisjoint(before)

    return {quantity.span for quantity in quantities(tokens, counted) if is_label(quantity)}


def _is_day(value: str, amount: Quantity) -> bool:
    return not date_positions(tokenize(value)).isdisjoint(amount.span) and not value.lstrip().startswith("0")


def _signs(amount: Quantity, tokens: tuple[Token, ...]) -> tuple[int, ...]:
    """The signs that an amount may have, likeliest first. A word such as "loss" says more than brackets or a dash."""
    before = " ".join(token.text for token in tokens[max(0, amount.span.start - 2) : amount.span.start])
    after = " ".join(token.text for token in tokens[amount.span.stop : amount.span.stop + 2])
    if amount.number <= 0:
        return (1,)
    if _FALLS_BEFORE.search(before) or _FALLS_AFTER.match(after):
        return (-1, 1)
    return (1, -1) if before == "-" or (before.endswith("(") and after.startswith(")")) else (1,)


def _halves(tokens: tuple[Token, ...], amounts: Sequence[Quantity]) -> set[range]:
    """The amounts that together are one length of time, as in "2 days and 4 hours"."""
    return {
        half.span
        for one, other in pairwise(amount for amount in amounts if amount.unit in _TIMES)
        if _TIMES.index(one.unit) < _TIMES.index(other.unit)
        and [token.text for token in tokens[one.span.stop : other.span.start]] in ([], ["and"])
        for half in (one, other)
    }


def stated_quantities(tokens: tuple[Token, ...], counted: frozenset[str] = frozenset()) -> list[Quantity]:
    def is_no_value(quantity: Quantity) -> bool:
        following = {token.text for token in tokens[quantity.span.stop : quantity.span.stop + 1]}
        return bool(following & _COMPARATIVES or (not quantity.unit and following & _OF_THE_MEMORY))

    labels = _labels(tokens, counted)
    values = (q for q in quantities(tokens, counted) if q.span not in labels and not is_no_value(q))
    return [q for q in values if q.unit not in _COUNTS_OF_THE_MEMORY or q.unit[1:] in counted]


class Values:
    """Matches answers to the distinct values of some competing records.

    A figure that is in none of them is given as "".
    """

    def __init__(self, values: Iterable[str], background: str) -> None:
        self._values: list[str] = []
        for value in values:
            if not any(same_value(value, known) for known in self._values):
                self._values.append(value)
        formulas = list(filter(is_formula, self._values))
        others = [value for value in self._values if value not in formulas]
        self._formulas = Formulas(formulas, others)
        self._dashed = formulas if len(formulas) == 1 and may_be_a_label(formulas[0]) else []
        # The 31 of "31 March" is no amount, and cannot stand for the whole.
        figures = {value: amount for value in others if (amount := figure(value)) and not _is_day(value, amount)}
        # Two values with one amount, such as 30 days from invoice or from delivery, differ only as wordings.
        self._figures = {
            value: amount
            for value, amount in figures.items()
            if not any(
                amount == rival for other in self._values if other != value for rival in quantities(tokenize(other))
            )
        }
        worded = [value for value in others if value not in self._figures] + self._dashed
        self._wordings = Wordings(worded, background) if worded else None
        self._has_labels = any(_labels(tokenize(value), frozenset()) for value in worded)
        self._kinds = {tokenize(value)[0].kind for value in worded if len(tokenize(value)) == 1} - {"word"}
        asked = {token.text for token in tokenize(background)}
        self._limits = {bound for bound, names in _LIMITS.items() if names & asked}
        nouns = (stem(token.text) for token in tokenize(background) if token.kind == "word")
        self.counted = frozenset(amount.unit[1:] for amount in figures.values() if amount.unit.startswith("#"))
        self._asked_units = {unit for noun in nouns for unit in (f"#{noun}", quantities(tokenize(f"2 {noun}"))[0].unit)}

    def canonical(self, value: str) -> str:
        return next(known for known in self._values if same_value(value, known))

    def mentions(self, tokens: tuple[Token, ...], names: Sequence[Mention[Any]] = ()) -> list[Mention[str]]:
        found = self._formulas.mentions(tokens, {position for name in names for position in name.span})
        operands = {position for mention in found for position in mention.span}
        found += [mention for mention in self._worded(tokens, names) if not operands.issuperset(mention.span)]
        # A number inside a source's name is no value, but "40 accounts" is one, even where accounts is a team.
        masks = [n.span for n in names if n.source and any(tokens[at].kind != "word" for at in n.span)]
        taken = {position for span in (*masks, *(mention.span for mention in found)) for position in span}
        amounts = self._amounts(tokens, worded=bool(found)) if self._figures else []
        halves = _halves(tokens, amounts)
        for amount in (amount for amount in amounts if taken.isdisjoint(amount.span)):
            matched = self._matching(amount, _signs(amount, tokens))
            matched = [v for v in matched if not changes_the_rest(v, self._figures[v], tokens, amount.span)]
            matched = [] if is_operand(tokens, amount.span) or amount.span in halves else matched
            if matched or self._competes(amount, tokens):
                found += [Mention(value, amount.span) for value in matched or [""]]
        # Where the values are dates or identifiers, another one counts only if it is offered as a candidate.
        spans = (range(n, n + 1) for n, token in enumerate(tokens) if token.kind in self._kinds and n not in taken)
        near = {position + step for position in taken for step in (-2, -1, 1, 2)} if self._kinds else set()
        offered = (
            s for s in spans if s.start in near or any(t.text == "or" for t in tokens[max(0, s.start - 2) : s.start])
        )
        return found + [Mention("", span) for span in offered if offered_as_alternative(tokens, span)]

    def asserted(
        self, text: str | None, asked: AnswerKind = AnswerKind.TODAY, names: Sequence[Mention[Any]] = ()
    ) -> set[str]:
        """The values that a text asserts. `names` are its teams and documents, which are not values."""
        tokens = tokenize(text or "")
        if exact := [value for value in self._values if same_value(text or "", value)]:
            return set(exact)
        masks = [Mention[str](None, name.span, name.source) for name in names]
        return asserted(tokens, self.mentions(tokens, names) + masks, asked)

    def near_miss(self, text: str) -> str:
        """Explain how a text that asserts no value comes close to one, or give ""."""
        tokens = tokenize(text)
        if named := [mention.key for mention in self.mentions(tokens) if mention.key]:
            return f"mentions {named[0]} but does not give it as the answer"
        numbers = {amount.number for amount in quantities(tokens, self.counted)}
        alike = [value for value, recorded in self._figures.items() if recorded.number in numbers]
        return f"has the number of {alike[0]} but not its unit or bound" if alike else ""

    def is_like(self, amount: Quantity) -> bool:
        """Whether an amount could pass for one of the values."""
        return any(same_unit(amount.unit, own.unit) for value in self._values for own in quantities(tokenize(value)))

    def is_derived(self, amount: Quantity) -> bool:
        """Whether an amount is the difference between two of the values."""
        numbers = {figure.number for figure in self._figures.values()}
        return any(number + abs(amount.number) in numbers for number in numbers)

    def _matching(self, amount: Quantity, signs: tuple[int, ...]) -> list[str]:
        """The recorded figures that an amount gives. A fall never gives one that is recorded with a plus sign."""
        figures = [(v, recorded) for v, recorded in self._figures.items() if signs[0] > 0 or not v.startswith("+")]
        for said in (amount if sign > 0 else replace(amount, number=-amount.number) for sign in signs):
            for agrees in (Quantity.states, self._implies):
                if matched := [value for value, recorded in figures if agrees(said, recorded)]:
                    return matched
        return []

    def _amounts(self, tokens: tuple[Token, ...], *, worded: bool) -> Sequence[Quantity]:
        """The quantities that may be values.

        A recorded figure counts even where it reads like a year or a difference: "of 2050", "18% below list".
        """
        stated = {amount.span for amount in stated_quantities(tokens, self.counted)}
        every, dates = quantities(tokens, self.counted), date_positions(tokens)
        unmistakable = (q for q in every if (q.unit or q.number > 31) and dates.isdisjoint(q.span))
        stated |= {q.span for q in unmistakable if any(map(q.states, self._figures.values()))}
        return [amount for amount in every if amount.span in stated] or (() if worded else every)

    def _worded(self, tokens: tuple[Token, ...], names: Sequence[Mention[Any]]) -> list[Mention[str]]:
        if not self._wordings:
            return []
        titles = [name.span for name in names if name.source and len(name.span) > 1]
        # A wording may have a day or a version of its own: "paid by 15 July".
        labels = set() if self._has_labels else _labels(tokens, self.counted)
        found = self._wordings.mentions(tokens, {position for span in (*titles, *labels) for position in span})
        return [m for m in found if m.key not in self._dashed or pauses_at_the_dash(m.key, tokens)]

    def _implies(self, amount: Quantity, recorded: Quantity) -> bool:
        """Whether an amount matches, given the subject's unit or bound: "delay in days", "up to 18%" for a ceiling."""
        asked = not recorded.unit and amount.unit in self._asked_units and amount.number == recorded.number
        bounded = (
            amount.bound == recorded.bound
            or (not amount.bound and recorded.bound in _LIMITS)
            or (not recorded.bound and amount.bound in self._limits)
        )
        return bounded and (asked or amount.amounts_to(recorded))

    def _competes(self, amount: Quantity, tokens: tuple[Token, ...]) -> bool:
        alike = any(same_unit(amount.unit, recorded.unit) for recorded in self._figures.values())
        return alike or offered_as_alternative(tokens, amount.span)
