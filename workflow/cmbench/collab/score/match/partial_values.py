"""Detects an answer that gives only part of a value, or replaces one part with something else."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from cmbench.collab.score.match.terms import CALENDAR, Term, key_of, opposites, terms_of
from cmbench.text.quantities import Quantity, quantities
from cmbench.text.tokens import FUNCTION_WORDS, Token, tokenize, words

_SHORT = 3  # terms, so few that each of them matters
_RANKS = words("deputy assistant vice acting associate senior junior former interim sub")
_OFF = words("below under discount reduction")  # 18% off the list price
_ARTICLES = words("a an the")

Tokens = tuple[Token, ...]


def gives_part(value: str, tokens: Tokens, terms: Sequence[Term], said: set[str], familiar: Collection[str]) -> bool:
    """Whether an answer leaves out or replaces an essential part of a value.

    `said` has the keys of the answer's `terms`. `familiar` has those of the question and the other values.
    """
    recorded = tokenize(value)
    own = [term for term in terms_of(recorded, None) if term.amount or len(term.at) > 1 or _is_word(recorded, term)]
    own = [term for term in own if term.amount or not any(other.amount and other.at == term.at for other in own)]
    lacking = [term for term in own if term.key not in said]
    names = {key_of(token.text) for name in _capitalised(value) for token in tokenize(name)}
    exact = [t for t in own if t.key in CALENDAR or t.key in names or recorded[t.at.start].kind not in ("word", "mark")]
    amounts = [term for term in own if term.amount]
    tight = len(own) - len(amounts) <= _SHORT or len(exact) == len(own)
    if tight and any(term in exact or term.amount for term in lacking):
        return True
    if len(own) <= 2 and lacking and not amounts:
        return True
    if _reorders(amounts, terms) or _drops_an_item(recorded, own, said, familiar):
        return True
    # In a sentence the new word may be a synonym, but a short noun phrase is as good as a name.
    phrase = len(own) <= _SHORT and all(t.text not in FUNCTION_WORDS - _ARTICLES - {"of"} for t in recorded)
    slots = lacking if phrase else [term for term in lacking if term in exact]
    passage = tokens[terms[0].at.start : terms[-1].at.stop]
    return any(_replaced(recorded, term.at, passage, {term.key for term in own}) for term in slots)


def changes_the_rest(value: str, amount: Quantity, tokens: Tokens, said: range) -> bool:
    """Whether the words after a figure differ from the record's: 5% of profit, for 5% of revenue."""
    recorded = tokenize(value)
    own = {key_of(token.text): n for n, token in enumerate(recorded) if n >= amount.span.stop and token.kind != "mark"}
    rest = tuple(takewhile(lambda token: token.text not in ",;.(-", tokens[said.stop - 1 : said.stop + 6]))
    given = {key_of(token.text) for token in rest} | {"off" for token in rest if token.text in _OFF}
    return any(
        opposites(key) & given or (recorded[at - 1].kind != "number" and _follows(recorded, at, rest, own))
        for key, at in own.items()
        if key not in given and recorded[at].text not in FUNCTION_WORDS
    )


def adds_a_rank(value: str, tokens: Tokens, span: range) -> bool:
    """Whether a stretch is part of another title: a Deputy Director is not the Director."""
    return span.start > 0 and tokens[span.start - 1].text in _RANKS and value[:1].isupper()


def _is_word(recorded: Tokens, term: Term) -> bool:
    return recorded[term.at.start].kind != "mark"


def _capitalised(value: str) -> list[str]:
    """The words of a value's names. A capital that only opens the value shows none."""
    found = re.findall(r"[^\W\d_]+", value)
    names = [word for word in found[1:] if word[0].isupper()]
    titled = names and all(word[0].isupper() or word in FUNCTION_WORDS for word in found)
    return found if titled else names


def _reorders(amounts: Sequence[Term], terms: Sequence[Term]) -> bool:
    """Whether bare numbers come in another order, as in a ratio that is turned over."""
    wanted = [term.key for term in amounts if term.amount and not term.amount.unit]
    given = [term.key for term in terms if term.key in wanted]
    return given != wanted and sorted(given) == sorted(wanted)


def _drops_an_item(recorded: Tokens, own: Sequence[Term], said: set[str], familiar: Collection[str]) -> bool:
    """Whether an item of a list or a pair is left out, with no new word that might stand for it."""
    if not said.issubset(familiar):
        return False
    texts = [token.text for token in recorded]
    joins = [n for n, text in enumerate(texts) if text in ("and", "or", "plus")]
    joins += [n for n, text in enumerate(texts) if text == "," and joins and n < joins[-1]]
    edges = [-1, *sorted(joins), len(texts)]
    items = [[t for t in own if edges[n] < t.at.start < edges[n + 1]] for n in range(len(edges) - 1)] if joins else []
    return any(item and not any(term.key in said for term in item) for item in items)


def _replaced(recorded: Tokens, at: range, tokens: Tokens, own: Collection[str]) -> bool:
    """Whether another word stands beside the same neighbour, on either side."""
    mirrored = len(recorded) - at.stop
    return _follows(recorded, at.start, tokens, own) or _follows(recorded[::-1], mirrored, tokens[::-1], own)


def _follows(recorded: Tokens, at: int, tokens: Tokens, own: Collection[str]) -> bool:
    """Whether the word before place `at` of a record is followed, in an answer, by a word that the record lacks."""
    before = [key_of(token.text) for token in recorded[:at] if token.text not in _ARTICLES][-1:]
    kept = [token for token in tokens if token.text not in _ARTICLES]
    known = {*own, *(key_of(token.text) for token in recorded)}
    amounts = {n for amount in quantities(tuple(kept)) for n in amount.span if kept[n].kind == "word"}
    return any(
        [key_of(kept[n - 1].text)] == before
        and token.kind != "mark"
        and token.text not in FUNCTION_WORDS
        and key_of(token.text) not in known
        and n not in amounts
        for n, token in enumerate(kept)
        if n
    )
