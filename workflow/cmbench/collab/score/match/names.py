"""Finds the teams, roles, documents and records that a text names."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from cmbench.collab.score.match.short_names import short_names, written_as_names
from cmbench.collab.score.prose.assertions import AnswerKind, asserted, offered_as_alternative
from cmbench.collab.score.prose.clauses import Mention
from cmbench.collab.world import World
from cmbench.text.tokens import FUNCTION_WORDS, Token, fold, name_key, tokenize

K = TypeVar("K", bound=Hashable)
_OPENING = 6  # letters, by which most words are seen to begin no name
_SLASH = Token("mark", "/")


class NameIndex(Generic[K]):
    """Finds whole names, longest first. Of two things with one name, the one given first keeps it."""

    def __init__(self, names: Iterable[tuple[str, K | None]]) -> None:
        self._names: dict[str, K | None] = {}
        self._longest = 1
        for name, thing in names:
            if tokens := tokenize(name):
                self._names.setdefault(name_key(tokens), thing)
                self._longest = max(self._longest, len(tokens) + 2)
        self._openings = {name[: length + 1] for name in self._names for length in range(_OPENING)}

    def find(self, tokens: tuple[Token, ...]) -> list[Mention[K]]:
        mentions: list[Mention[K]] = []
        free = 0
        for start, token in enumerate(tokens):
            if start >= free and token.text[:_OPENING] in self._openings and (mention := self._at(tokens, start)):
                mentions.append(mention)
                free = mention.span.stop
        return mentions

    def _at(self, tokens: tuple[Token, ...], start: int) -> Mention[K] | None:
        for stop in range(min(len(tokens), start + self._longest), start, -1):
            stretch = tokens[start:stop]
            trimmed = len(stretch) == 1 or "mark" not in (stretch[0].kind, stretch[-1].kind)
            if trimmed and (name := name_key(stretch)) in self._names:
                around = (*tokens[max(0, start - 1) : start], *tokens[stop : stop + 1])
                if _SLASH not in stretch or _SLASH not in around:  # part of a longer path is another document
                    return Mention(self._names[name], range(start, stop))
        return None


class Teams:
    """Finds teams in text by name, short name or role. A role that teams share counts only for the concept at hand."""

    def __init__(self, world: World) -> None:
        holders = defaultdict(set)
        for concept in world.concepts:
            holders[concept.role].add(concept.owner)
        self._roles = {concept.concept: (concept.role, concept.owner) for concept in world.concepts}
        self._holders, self._masked = holders, ("", list[Mention[Any]]())
        self._small_words = [team for team in world.teams if team.casefold() in FUNCTION_WORDS]
        short = [(re.sub(r"(?i)^the | (team|department)$", "", team), team) for team in world.teams]
        clipped = short_names(world)
        # A team's name inside a concept or a title names no team: "churned accounts", "Sales handbook".
        masked = [*world.owners, *(f"{concept}s" for concept in world.owners), *world.titles.values()]
        self._index = NameIndex[tuple[str, str]](
            [
                *((name, ("team", team)) for name, team in [*((team, team) for team in world.teams), *short]),
                *((role, ("role", role)) for role in holders),
                *((text, None) for text in [*masked, *(record.value for record in world.records)]),
                *((name, ("team" if " " in name.replace(" and ", "") else name, t)) for name, t in clipped.items()),
            ]
        )

    def mentions(self, text: str, concept: str) -> list[Mention[str]]:
        """Find the teams in a text. Concepts, titles and quoted values are returned as masks, with no key."""
        mentions: list[Mention[str]] = []
        names = None
        for found in self._index.find(self.tokens(text)):
            kind, name = found.key or ("", "")
            if kind in ("", "team", "role"):
                mentions.append(Mention(self._team(kind, name, concept) if kind else None, found.span, bool(kind)))
            elif kind in (names := written_as_names(text) if names is None else names):
                mentions.append(Mention(name, found.span, source=True))
        return self._without_ordinary_words(text, mentions)

    def _without_ordinary_words(self, text: str, mentions: list[Mention[str]]) -> list[Mention[str]]:
        """Drop "legal" or "people" in lower case as a team, if the text capitalises another team."""
        if len(mentions) < 2:
            return mentions
        teams = {mention.key for mention in mentions if mention.key and mention.key[0].isupper()}
        lower = {team for team in teams if team not in text and team.upper() not in text}
        if not lower or lower == teams:
            return mentions
        tokens = self.tokens(text)

        def is_word(span: range) -> bool:
            before_team = any(token.text == "team" for token in tokens[span.stop : span.stop + 1])
            return len(span) == 1 and not before_team and not offered_as_alternative(tokens, span)

        return [
            m for m in mentions if not (m.key in lower and tokens[m.span.start].text == fold(m.key) and is_word(m.span))
        ]

    def named(self, text: str | None, concept: str) -> set[str]:
        return asserted(self.tokens(text or ""), self.mentions(text or "", concept))

    def names_another_role(self, text: str, concept: str) -> bool:
        """Whether the only role in a text is accountable for something else, and no team is named."""
        found = {mention.key for mention in self._index.find(self.tokens(text)) if mention.key}
        role, owner = self._roles.get(concept, ("", ""))
        unnamed = owner.casefold() not in text.casefold()  # "Engineering Lead" names Engineering
        return bool(role and found and unnamed) and all(kind == "role" and name != role for kind, name in found)

    def masks(self, text: str) -> list[Mention[Any]]:
        """The spans that `mentions` finds, without keys, for a text whose answer is not a team."""
        if text != self._masked[0]:  # several measures read one field in turn
            self._masked = text, [Mention(None, mention.span, mention.source) for mention in self.mentions(text, "")]
        return self._masked[1]

    def tokens(self, text: str) -> tuple[Token, ...]:
        """Tokenize a text, keeping "it" from being read as a team called IT.

        Such a name needs its capitals, or "team", or to stand alone.
        """
        for team in self._small_words if self._small_words and len(re.findall(r"\w+", text)) > 1 else []:
            text = re.sub(rf"\b(?!{team.upper()})(?i:{team}\b(?! team| department))", "this", text)
        return tokenize(text)

    def _team(self, kind: str, name: str, concept: str) -> str | None:
        if kind == "team":
            return name
        role, owner = self._roles.get(concept, ("", ""))
        return owner if name == role else next(iter(self._holders[name])) if len(self._holders[name]) == 1 else None


class Citations:
    """Finds citations of records: a record's id, a document's id or title, or an id that the arm made up."""

    def __init__(self, world: World, handles: Mapping[str, list[str]]) -> None:
        self._sources = {record.record_id: record.source for record in world.records}
        in_document, under_title = defaultdict(set), defaultdict(set)
        for record in world.records:
            in_document[record.source].add(record.record_id)
            under_title[world.titles.get(record.source, "")].add(record.record_id)
        ids = [*((record_id, [record_id]) for record_id in self._sources), *in_document.items()]
        self.names = {source: [source, world.titles.get(source, ""), *own] for source, own in in_document.items()}
        for handle, records in handles.items():
            for source in {self._sources[record] for record in records}:
                self.names[source].append(handle)
        self._series = {series(token) for name, _ in ids for token in tokenize(name) if token.kind == "identifier"}
        self._ids = NameIndex[frozenset[str]](
            (name, frozenset(records) or None) for name, records in [*ids, *handles.items()]
        )
        self._titles = NameIndex[frozenset[str]]((title, frozenset(records)) for title, records in under_title.items())

    def mentions(self, tokens: tuple[Token, ...]) -> list[Mention[frozenset[str]]]:
        """Find each citation and its record ids.

        An unknown id that looks like the memory's cites the empty set. Beside an id, a title only explains it.
        """
        found = self._ids.find(tokens)
        taken = {position for mention in found for position in mention.span}
        found += [
            Mention(frozenset(), range(position, position + 1))
            for position, token in enumerate(tokens)
            if token.kind == "identifier" and position not in taken and series(token) in self._series
        ]
        titles = [title for title in self._titles.find(tokens) if taken.isdisjoint(title.span)]
        if titles and self._leads_with_id(tokens, found, titles):
            return found + [t if offered_as_alternative(tokens, t.span) else Mention(None, t.span) for t in titles]
        return found + titles

    @staticmethod
    def _leads_with_id(tokens: tuple[Token, ...], ids: list[Mention[K]], titles: list[Mention[K]]) -> bool:
        by_kind = [Mention(kind, m.span) for kind, some in (("id", ids), ("title", titles)) for m in some if m.key]
        return "id" in asserted(tokens, by_kind)

    def documents(self, text: str, teams: Teams, asked: AnswerKind, besides: str = "") -> set[str]:
        """The documents that a text cites `besides` one, with an empty name for one that does not exist."""
        tokens = tokenize(text)
        mentions = [
            Mention(None, m.span) if m.key and all(self._sources[record] == besides for record in m.key) else m
            for m in self.mentions(tokens)
        ]
        bare = all(m.key is None or len(m.span) == len(tokens) for m in mentions)  # then no other name can matter
        cited = asserted(tokens, mentions if bare else [*mentions, *teams.masks(text)], asked)
        return {self._sources.get(record_id, "") for records in cited for record_id in records or [""]}


def series(identifier: Token) -> str:
    """An identifier's pattern, with `#` for each number."""
    return re.sub(r"\d+", "#", identifier.text)
