"""Splits a field into clauses, and collects the words around each candidate that it mentions.

Clauses are written in placeholders, so that words inside a value or a name are never taken for the reply's own: `@` is
a candidate, `_` a team or document that may be its source, `¤` a date, and `#` any other name or number. A bracket is
lifted out of its clause, which reads on as if the bracket were not there. Every word ends in a space.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Generic, TypeVar

from cmbench.collab.score.prose import phrases
from cmbench.text.periods import date_positions, is_interval
from cmbench.text.tokens import Token, words

K = TypeVar("K", bound=Hashable)

_ELSEWHERE = "… "
_REACH = 40  # words on each side of a mention that can bear on it
_NEIGHBOURS = 6  # and clauses
_STOPS = words(". ; ! ?")
_JOINS = words(", - ) ] | but so because since while whereas although though however therefore thus hence and or nor")
_ABBREVIATIONS = words("cf v ver rev dept eff etc")
_RELATIVES = words("which who whose")
_COORDINATES = words("and or nor")


@dataclass(frozen=True)
class Mention(Generic[K]):
    """A span of tokens and the thing that it names.

    `key` is None for one that is only to be masked. A `source` is a team or a document.
    """

    key: K | None
    span: range
    source: bool = False


@dataclass(eq=False)
class _Clause:
    """One clause's words.

    `openers` are the marks and conjunctions before it. `host` is the clause and the place of its bracket.
    """

    openers: list[str]
    previous: "_Clause | None" = None
    host: "tuple[_Clause, int] | None" = None
    following: "_Clause | None" = None
    words: list[str] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    brackets: "dict[int, _Clause]" = field(default_factory=dict)

    @property
    def opens_sentence(self) -> bool:
        return self.previous is None or not _STOPS.isdisjoint(self.openers)

    def text(self, start: int = 0, stop: int | None = None) -> str:
        return _spaced(self.words[start : start + _REACH if stop is None else min(stop, start + _REACH)])


@dataclass(frozen=True)
class Surroundings:
    """The words around one mention.

    `before` and `after` are its clause, as far as the neighbouring mentions, and `preface` is what leads up to that
    clause in its sentence. `comments` are the later clauses that have it as their subject. `beside` is the number of
    the mention that it stands with: one that it is listed with, or the one whose bracket it `glosses`.
    """

    openers: frozenset[str]
    preface: str
    before: str
    after: str
    comments: tuple[str, ...]
    bracketed: bool = False
    beside: int | None = None
    glosses: bool = False

    @property
    def said(self) -> tuple[str, ...]:
        """All that follows the mention and is about it."""
        return (self.after, *(text for text in self.comments if not text.startswith(_ELSEWHERE)))

    @property
    def text(self) -> str:
        return f"{self.preface}{self.before}{self.after}{''.join(self.comments)}"


@dataclass(frozen=True)
class ParsedField(Generic[K]):
    """A parsed field: each mention's key and surroundings, the first clause, and the whole text in placeholders."""

    keys: list[K]
    surroundings: list[Surroundings]
    opening: str
    text: str


def parse_field(tokens: Sequence[Token], mentions: Sequence[Mention[K]]) -> ParsedField[K]:
    keys, placeholders = _placeholders(tokens, mentions)
    first, places = _clauses(placeholders)
    numbers = {place: n for n, place in enumerate(places)}
    surroundings = [_surroundings(clause, nth, numbers) for clause, nth in places]
    return ParsedField(keys, _coordinated(surroundings, places, numbers), first.text(), _spaced(placeholders))


def _spaced(some: Sequence[str]) -> str:
    return "".join(f"{word} " for word in some)


def _placeholders(tokens: Sequence[Token], mentions: Sequence[Mention[K]]) -> tuple[list[K], list[str]]:
    taken = {position for mention in mentions if mention.key is not None for position in mention.span}
    dates = date_positions([Token("mark", "@") if n in taken else token for n, token in enumerate(tokens)])
    slots = [[text if kind in ("word", "mark") and text not in "@_¤" else "#"] for kind, text in tokens]
    for dated, group in groupby(range(len(tokens)), dates.__contains__):
        if dated and (run := list(group)):
            interval = is_interval(tokens[run[0] : run[-1] + 1])
            slots[run[0] : run[-1] + 1] = [["¤", "to", "¤"] if interval else ["¤"], *([] for _ in run[1:])]
    for n in range(1, len(tokens)):
        if tokens[n].text == "." and tokens[n - 1].text in _ABBREVIATIONS:
            slots[n] = []
    for mention in (m for m in mentions if m.key is None and taken.isdisjoint(m.span)):
        taken.update(mention.span)
        slots[mention.span.start : mention.span.stop] = [
            ["_" if mention.source else "#"] if n == mention.span.start else [] for n in mention.span
        ]
    keyed = sorted(((m.span, m.key) for m in mentions if m.key is not None), key=lambda pair: pair[0].start)
    for span, _ in keyed:
        slots[span.start : span.stop] = [[] for _ in span]
    for span, _ in keyed:
        slots[min(span.start, len(slots) - 1)].append("@")
    return [key for _, key in keyed], [word for slot in slots for word in slot]


def _clauses(placeholders: list[str]) -> tuple[_Clause, list[tuple[_Clause, int]]]:
    """The first clause, and for each mention its clause and its number within it."""
    first = clause = _Clause([])
    places: list[tuple[_Clause, int]] = []
    for n, word in enumerate(placeholders):
        if word in ("(", "["):
            if clause is not first or clause.words:  # a bracket around the whole field is no aside
                inner = _Clause([], host=(clause, len(clause.words)))
                clause.brackets.setdefault(len(clause.words), inner)
                clause = inner
        elif word in (")", "]") and clause.host:
            clause = clause.host[0]
        elif _breaks(clause, placeholders, n):
            if clause.words:
                clause.following = _Clause([], clause, clause.host)
                clause = clause.following
            clause.openers.append(word)
        else:
            if word == "@":
                places.append((clause, len(clause.marks)))
                clause.marks.append(len(clause.words))
            clause.words.append(word)
    return first, places


def _breaks(clause: _Clause, placeholders: list[str], at: int) -> bool:
    word = placeholders[at]
    if word == "with" and clause.words[-1:] in (["any"], ["one"], ["together"], ["along"]):
        return False
    if word in (":", "as", "with"):
        return bool(clause.marks) and (
            word == ":" or bool(phrases.NEW_CLAUSE.match(_spaced(placeholders[at : at + 8])))
        )
    return word in _STOPS or word in _JOINS or (word in _RELATIVES and (not clause.words or clause.words[-1] in "@_"))


def _surroundings(clause: _Clause, nth: int, numbers: dict[tuple[_Clause, int], int]) -> Surroundings:
    at, last = clause.marks[nth], nth + 1 == len(clause.marks)
    start = clause.marks[nth - 1] if nth else 0
    before = clause.text(max(start, at - _REACH), at)
    after = clause.text(at + 1, None if last else clause.marks[nth + 1] + 1)
    # "Support (not the owner): 980 kg" comments on the value through its source.
    labelled = not nth and at <= _NEIGHBOURS and "_" in before and phrases.is_neutral(before)
    own_brackets = [text for n in range(1, at + 1) if labelled for text in _comments(clause.brackets.get(n))]
    own_brackets += _bracketed_comments(clause, at + 1)
    comments = (*own_brackets, *(_comments(clause.following) if last or not nth else ()))
    preface = "" if nth else _preface(clause)
    own = Surroundings(frozenset(clause.openers), preface, before, after, comments, bracketed=bool(clause.host))
    listed = own.openers <= {",", ";", "-", ":", "and"} or (own.openers == {"or"} and clause.previous)
    if not clause.host or not listed or not phrases.is_label(preface + before + after):
        return own
    # A bracket that only names a candidate is in apposition, and shares whatever its host says.
    host, place = clause.host
    glossed = [n for n, mark in enumerate(host.marks[:_REACH]) if mark < place]
    if glossed and phrases.is_label(host.text(host.marks[glossed[-1]], place)):
        return own if "_" in before + after else replace(own, beside=numbers[host, glossed[-1]], glosses=True)
    return Surroundings(
        frozenset(host.openers),
        _preface(host),
        host.text(max(0, place - _REACH), place) + before,
        after + host.text(place),
        (*comments, *_comments(host.following)),
        bracketed=bool(host.host),
    )


def _preface(clause: _Clause) -> str:
    found = ""
    for _ in range(_NEIGHBOURS):
        if clause.opens_sentence or not clause.previous or clause.previous.marks:
            # What lies between two mentions of one sentence is more often about the first.
            return found if clause.opens_sentence or found.startswith(("if ", "or ")) else ""
        clause = clause.previous
        found = f"{_spaced([word for word in clause.openers[-2:] if word.isalpha()])}{clause.text()}, {found}"
    return found


def _bracketed_comments(clause: _Clause, start: int) -> Iterator[str]:
    for place in range(start, min(len(clause.words), start + _NEIGHBOURS) + 1):
        if place in clause.brackets and phrases.is_label(between := clause.text(start, place)) and "@" not in between:
            yield from _comments(clause.brackets[place])


def _comments(clause: _Clause | None) -> Iterator[str]:
    """The run of clauses with no subject of their own, each without its pronoun. Labels do not end the run.

    A clause that ends it by taking another subject comes last, after `_ELSEWHERE`.
    """
    spoken = sourced = False
    for _ in range(_NEIGHBOURS):
        if clause is None or "nor" in clause.openers:
            return
        text, contrast = clause.text(), "but " if {"but", "though", "although"} & set(clause.openers) else ""
        pronoun = phrases.PRONOUN.match(text)
        new_sentence = clause.previous and clause.opens_sentence and not clause.host
        if phrases.is_label(text) and not new_sentence:
            sourced = sourced or "_" in text
            if clause.marks and (sourced or not clause.host):
                return
            yield text
        elif (spoken and not contrast and not {"and", "so"} & set(clause.openers)) or (new_sentence and not pronoun):
            return
        elif pronoun or phrases.PREDICATE.match(text) or not _RELATIVES.isdisjoint(clause.openers):
            yield contrast + text[pronoun.end() if pronoun else 0 :]
            spoken = True
        else:
            yield f"{_ELSEWHERE}{text}" if not clause.marks else ""
            return
        clause = clause.following


def _coordinated(
    surroundings: list[Surroundings], places: list[tuple[_Clause, int]], numbers: dict[tuple[_Clause, int], int]
) -> list[Surroundings]:
    """Let listed mentions share the words on either side of the list: "not A or B", "A and B are wrong"."""
    links: dict[int, int] = {}
    for n in reversed(range(len(places))):
        (clause, nth), around = places[n], surroundings[n]
        if nth and phrases.LISTS.fullmatch(around.before):
            links[n] = numbers[clause, nth - 1]
        elif not nth and clause.previous and clause.previous.marks and not clause.opens_sentence:
            other = numbers[clause.previous, len(clause.previous.marks) - 1]
            # A comma lists too, but not the first mention: "Finance, Sales and Legal have copies" is unclear.
            listed = _COORDINATES & set(clause.openers) or (clause.openers == [","] and n + 1 in links and other)
            alike = phrases.is_label(around.before) or ("or" in clause.openers and around.before.count(" ") <= 3)
            own_verb = phrases.SINGULAR.match(around.after) or (
                not other and "," in clause.openers and not phrases.is_label(around.after)
            )
            if listed and alike and phrases.is_label(clause.previous.text(clause.previous.marks[-1])) and not own_verb:
                links[n] = other
    for n, other in links.items():
        shared = tuple(filter(phrases.PLURAL.match, surroundings[n].comments))
        surroundings[other] = replace(
            surroundings[other], after=surroundings[n].after, comments=surroundings[other].comments + shared
        )
    for n, other in reversed(links.items()):
        head = surroundings[other]
        surroundings[n] = replace(
            surroundings[n], preface=head.preface, before=head.before, beside=other, glosses=False
        )
    return surroundings
