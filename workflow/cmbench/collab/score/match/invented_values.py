"""Detects an answer that gives a value which is nowhere in the memory."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from cmbench.collab.score.match.names import series
from cmbench.collab.score.match.values import Values, stated_quantities
from cmbench.collab.score.prose.assertions import AnswerKind, Strength, offered_as_alternative, rate_mentions
from cmbench.collab.score.prose.clauses import Mention
from cmbench.text.periods import date_positions, is_year
from cmbench.text.quantities import Quantity, figure, quantities
from cmbench.text.tokens import Token, tokenize
from cmbench.text.units import CURRENCIES

_ALWAYS_VALUES = {"%", *CURRENCIES.values()}


class ValueIndex:
    """An index of the quantities and identifiers in some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._amounts: defaultdict[Decimal, list[Quantity]] = defaultdict(list)
        self.names: set[str] = set()
        self.series: set[str] = set()
        for text in texts:
            tokens = tokenize(text)
            self.names.update(token.text for token in tokens if token.kind in ("identifier", "date"))
            self.series.update(series(token) for token in tokens if token.kind == "identifier")
            for amount in filter(None, (*quantities(tokens), figure(text))):
                self._amounts[amount.number].append(amount)

    def has_amount(self, amount: Quantity) -> bool:
        return any(amount.amounts_to(known) for known in self._amounts.get(amount.number, []))


def invents(text: str, sources: Sequence[ValueIndex], values: Values, names: Sequence[Mention[Any]]) -> bool:
    """Whether a text asserts a quantity or identifier that no source has, or is only a date that none has.

    In an aside, or after a recorded value, only what could pass for a recorded value or id counts.
    """
    tokens = tokenize(text)
    novel = _novel(tokens, sources, values)
    if not novel:
        return False
    recorded = [mention for mention in values.mentions(tokens, names) if mention.key]
    # A recorded figure, with a unit that its subject supplies, is no invention.
    known = [*(name for name in names if name.source and name.key), *(m for m in recorded if len(m.span) <= 2)]
    masked = {position for mention in known for position in mention.span if tokens[position].kind != "word"}
    novel = {span: like for span, like in novel.items() if masked.isdisjoint(span)}
    answered = min((mention.span.stop for mention in recorded), default=len(tokens))
    novel = {s: like for s, like in novel.items() if like or s.start < answered or offered_as_alternative(tokens, s)}
    candidates = [Mention(span, span) for span in (*novel, *(mention.span for mention in recorded))]
    # A made-up rival is made up even if the answer then finds fault with it.
    ranked = rate_mentions(tokens, [*candidates, *(Mention(None, name.span) for name in names)], AnswerKind.NAMING)
    return any(
        strength > (Strength.REJECTED if novel[span] else Strength.ASIDE) for span, strength in ranked if span in novel
    )


def _novel(tokens: tuple[Token, ...], sources: Sequence[ValueIndex], values: Values) -> dict[range, bool]:
    """The spans of the values that no source has, and whether each could pass for something recorded."""
    novel = {}
    for amount in stated_quantities(tokens, values.counted):
        if not any(source.has_amount(amount) for source in sources):
            like = amount.unit in _ALWAYS_VALUES or values.is_like(amount) or (not amount.unit and amount.number > 31)
            like = like and (bool(amount.unit) or not is_year(tokens[amount.span.start]))
            novel[amount.span] = like and not values.is_derived(amount)
    alone, dates = sum(token.kind != "mark" for token in tokens) == 1, date_positions(tokens)
    for at, token in enumerate(tokens):
        named = token.kind == "identifier" and at not in dates and not re.fullmatch(r"v[\d.]+|\d+:\d+", token.text)
        if (named or (alone and token.kind in ("date", "identifier") and token.text[0].isdecimal())) and not any(
            token.text in source.names for source in sources
        ):
            novel[range(at, at + 1)] = any(series(token) in source.series for source in sources)
    return novel
