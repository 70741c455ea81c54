"""Which of a subject's values an answer asserts, and whether it invents one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from cmbench.collab.quantities import Quantity, figure, quantities, same_value
from cmbench.collab.score.stance import Mention, Stance, asserted, offered_as_alternative, stances
from cmbench.collab.score.wordings import Wordings
from cmbench.collab.tokens import Token, stem, tokenize, words
from cmbench.collab.units import same_unit

# Numbers that are about the memory, and not values in it: "two teams", "version 2", "15 July".
_COUNTS_OF_THE_MEMORY = frozenset(
    f"#{stem(noun)}" for noun in words("teams records entries definitions versions sources documents figures values")
)
_COMPARATIVES = words("more fewer less higher lower")
_LIMITS = {"<=": words("limit ceiling cap maximum max allowance"), ">=": words("minimum min floor threshold")}
_LABELS = words("""
version v page section line row step january february march april may june july august september october november
december jan feb mar apr jun jul aug sep sept oct nov dec
""")


def stated_quantities(tokens: tuple[Token, ...], counted: frozenset[str] = frozenset()) -> list[Quantity]:
    def is_label(quantity: Quantity) -> bool:
        span = quantity.span
        before, after = tokens[max(0, span.start - 1) : span.start], tokens[span.stop : span.stop + 1]
        calendar = quantity.number <= 31 or 1900 <= quantity.number <= 2100
        year = 1900 <= quantity.number <= 2100 and any(
            t.text in ("in", "for", "of") or t.kind == "identifier" for t in before
        )
        if year and re.fullmatch(r"[qh][1-4]", before[0].text):
            return True  # "Q2 2026 customers" counts nothing
        return not quantity.unit and calendar and (year or any(token.text in _LABELS for token in (*before, *after)))

    def is_difference(quantity: Quantity) -> bool:
        return any(token.text in _COMPARATIVES for token in tokens[quantity.span.stop : quantity.span.stop + 1])

    values = (q for q in quantities(tokens, counted) if not is_label(q) and not is_difference(q))
    return [q for q in values if q.unit not in _COUNTS_OF_THE_MEMORY or q.unit[1:] in counted]


class Values:
    """The distinct values among some competing records. An answer's own figure, in none of them, is the empty text."""

    def __init__(self, values: Iterable[str], background: str) -> None:
        self._values: list[str] = []
        for value in values:
            if not any(same_value(value, known) for known in self._values):
                self._values.append(value)
        figures = {value: amount for value in self._values if (amount := figure(value))}
        # Two values with one amount, such as 30 days from invoice or from delivery, differ only as wordings.
        self._figures = {
            value: amount
            for value, amount in figures.items()
            if not any(
                amount == rival for other in self._values if other != value for rival in quantities(tokenize(other))
            )
        }
        worded = [value for value in self._values if value not in self._figures]
        self._wordings = Wordings(worded, background) if worded else None
        self._kinds = {tokenize(value)[0].kind for value in worded if len(tokenize(value)) == 1} - {"word"}
        asked = {token.text for token in tokenize(background)}
        self._limits = {bound for bound, names in _LIMITS.items() if names & asked}
        nouns = (stem(token.text) for token in tokenize(background) if token.kind == "word")
        self.counted = frozenset(amount.unit[1:] for amount in figures.values() if amount.unit.startswith("#"))
        self._asked_units = {unit for noun in nouns for unit in (f"#{noun}", quantities(tokenize(f"2 {noun}"))[0].unit)}

    def canonical(self, value: str) -> str:
        return next(known for known in self._values if same_value(value, known))

    def mentions(self, tokens: tuple[Token, ...], masks: Sequence[range] = ()) -> list[Mention[str]]:
        found = self._wordings.mentions(tokens) if self._wordings else []
        taken = {position for span in (*masks, *(mention.span for mention in found)) for position in span}
        amounts = stated_quantities(tokens, self.counted) or ([] if found else quantities(tokens, self.counted))
        for amount in (amount for amount in amounts if self._figures and taken.isdisjoint(amount.span)):
            matched = [value for value, recorded in self._figures.items() if amount.states(recorded)]
            matched = matched or [value for value, recorded in self._figures.items() if self._implies(amount, recorded)]
            if matched or self._competes(amount, tokens):
                found += [Mention(value, amount.span) for value in matched or [""]]
        # Where the values are dates or identifiers, another one counts only if it is offered as a candidate.
        spans = (range(n, n + 1) for n, token in enumerate(tokens) if token.kind in self._kinds and n not in taken)
        return found + [Mention("", span) for span in spans if offered_as_alternative(tokens, span)]

    def asserted(self, text: str | None, *, past: bool = False, masks: Sequence[range] = ()) -> set[str]:
        tokens = tokenize(text or "")
        if exact := [value for value in self._values if same_value(text or "", value)]:
            return set(exact)
        mentions = self.mentions(tokens, masks)
        taken = {position for mention in mentions for position in mention.span}
        names = [Mention[str](None, span) for span in masks if taken.isdisjoint(span)]
        return asserted(tokens, mentions + names, past=past)

    def _implies(self, amount: Quantity, recorded: Quantity) -> bool:
        """The subject may supply a unit or a bound: "delay in days", or "up to 18%" for a ceiling."""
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


class Known:
    """The quantities and identifiers in some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._amounts: defaultdict[Decimal, list[Quantity]] = defaultdict(list)
        self._names: set[str] = set()
        for text in texts:
            tokens = tokenize(text)
            self._names.update(token.text for token in tokens if token.kind in ("identifier", "date"))
            for amount in filter(None, (*quantities(tokens), figure(text))):
                self._amounts[amount.number].append(amount)

    def has_amount(self, amount: Quantity) -> bool:
        return any(amount.amounts_to(known) for known in self._amounts.get(amount.number, []))

    def has_name(self, name: str) -> bool:
        return name in self._names


def invents(text: str, sources: Sequence[Known], counted: frozenset[str], masks: Sequence[range]) -> bool:
    """Whether a text puts forward a quantity or identifier that no source has, or nothing but such a date."""
    tokens, masked = tokenize(text), {position for span in masks for position in span}
    kinds = ("identifier", "date") if sum(token.kind != "mark" for token in tokens) == 1 else ("identifier",)
    spans = [q.span for q in stated_quantities(tokens, counted) if not any(source.has_amount(q) for source in sources)]
    spans += [
        range(position, position + 1)
        for position, token in enumerate(tokens)
        if token.kind in kinds
        and not re.fullmatch(r"v\d+|[qh][1-4]", token.text)
        and not any(source.has_name(token.text) for source in sources)
    ]
    novel = [Mention(span, span) for span in spans if masked.isdisjoint(span)]
    return any(stance is not Stance.REJECTED for _, stance in stances(tokens, novel))
