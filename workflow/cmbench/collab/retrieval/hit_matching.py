"""Reading a memory's hits: the records and owners that they hold, and whether they can decide an item."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from cmbench.collab.arms.projection import CONFLICT_RULE
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.retrieval.track import needed
from cmbench.collab.retrieval.wording import (
    calls_owner,
    has_date,
    has_name,
    labels,
    name_pattern,
    normalised,
    team_pattern,
)
from cmbench.collab.world import Item, Record, World
from cmbench.collab.world.families import family_of
from cmbench.collab.world.resolve import covering
from cmbench.memory.quoted_records import Tracer, words
from cmbench.runs.folder import Response

Hits = Sequence[Response]
_OWNING = re.compile(r"own(?:er|s|ed|ing)|accountab|authorit|steward|responsib|govern|maintain|custod|belong|in charge")
_NO_OWNER = re.compile(r"owner(?: is)?\W+(?:unknown|none|null)\b|owner['\"]?[:=] ?(?:''|\"\")")
_FIGURE = re.compile(r"(?<![\w.,:/-])\d+(?:[.,]\d+)*(?![\d]|[-/:.,]\d)")
_BETWEEN_RECORDS = ("\n\n", "\n", "}, {", "},{", " | ", "; ")


def untraced(hit: Response) -> bool:
    return not (hit["from"] or hit["quotes"])


def is_of(record: Record, hit: Response) -> bool:
    """Whether a hit is about a record. An extractor may file another record's text under this one."""
    filed = hit["from"] == record.record_id
    return record.record_id in hit["quotes"] or (filed and (not hit["quotes"] or states(hit["text"], record.concept)))


def states(text: str, value: object) -> bool:
    """Whether a text contains a value, or a date in any usual form."""
    return has_date(normalised(text), value) if isinstance(value, date) else words(value) in words(normalised(text))


class Passage(NamedTuple):
    """The part of a hit that may speak of some `records`, which share a value, or all of a hit that has none.

    It is `mixed` if it runs into what the hit says of another concept.
    """

    text: str
    hit: str
    records: Sequence[Record] = ()
    word_for_word: bool = False
    mixed: bool = False


class Reader:
    """Divides hits into passages about the records of one world."""

    def __init__(self, world: World) -> None:
        self.world, self._records = world, {record.record_id: record for record in world.records}
        given = memos(world, "metadata")
        self._tracer = Tracer(replace(m, record={**m.record, "value": normalised(m.record["value"])}) for m in given)
        self._by_concept, self._passages = defaultdict[str, list[Record]](list), cache(self._divide)
        for record in world.records:
            self._by_concept[record.concept].append(record)

    def read(self, hits: Hits, k: int | None = None) -> "Reading":
        """What the first `k` records of some hits say. One hit that holds many records counts as many."""
        every = [p for hit in hits for p in self._passages(normalised(hit["text"]), hit["from"], bool(hit["quotes"]))]
        return Reading(self.world, every[:k])

    def _divide(self, text: str, origin: str, was_quoted: bool) -> list[Passage]:
        places = self._tracer.places(text)
        if len(places) == 1 and origin in places[0][1]:
            places = [(places[0][0], [origin])]
        if not places:
            return [self._reworded(line, "" if was_quoted else origin) for line in self._lines(text)]
        held = [[self._records[name] for name in names] for _, names in places]
        starts, ends, mixed = [0], [], set[int]()
        for n, ((left, _), (right, _)) in enumerate(pairwise(places)):
            cuts = [text.find(mark, left) for mark in _BETWEEN_RECORDS if text.count(mark, left, right) == 1]
            ends.append(cuts[0] if cuts else right)
            starts.append(cuts[0] if cuts else left)
            if not cuts and held[n][0].concept != held[n + 1][0].concept:
                mixed |= {n, n + 1}
        spans = enumerate(zip(starts, [*ends, len(text)], strict=True))
        return [Passage(text[start:end], text, held[n], True, n in mixed) for n, (start, end) in spans]

    def _lines(self, text: str) -> list[str]:
        """A hit's lines if several hold a reworded record, or else the hit."""
        lines = text.splitlines()
        return lines if sum(bool(self._reworded(line, "").records) for line in lines) > 1 else [text]

    def _reworded(self, text: str, origin: str) -> Passage:
        """Match a text that quotes no record to the one that it came from, or else to the likeliest."""
        plain = re.sub(r"[\W_]", "", text)
        named = (own for name, own in self._by_concept.items() if _stem(name) in plain and _names(text, name))
        records = [self._records[origin]] if origin in self._records else [r for own in named for r in own]
        fits = {r: (_likeness(r.value, text), _fields_in(r, text)) for r in records}
        best = max(fits.values(), default=(0, 0))
        return Passage(text, text, [record for record in records if fits[record] == best and best[0] >= 0.5])


def _stem(name: str) -> str:
    return re.sub(r"[\W_]", "", normalised(name)).removesuffix("s")


def _names(text: str, concept: str) -> bool:
    return any(has_name(text, name) for name in (concept, f"{concept}s", f"{concept}es", concept.removesuffix("s")))


def _likeness(value: str, text: str) -> float:
    """The share of a value's figures and longer words that a text has. It is 0 unless it has every figure."""
    value = normalised(value)
    ours, theirs = ({re.sub(r"\D", "", n.removesuffix(".00")) for n in _FIGURE.findall(t)} for t in (value, text))
    stems = [word[:5] in text for word in re.findall(r"[^\W\d]{4,}", value)] or [value in text] * (not ours)
    return (2 * len(ours) + sum(stems)) / (2 * len(ours) + len(stems)) if ours <= theirs else 0


def _shape(value: str) -> str:
    return _FIGURE.sub("0", value)


def _fields_in(record: Record, text: str) -> int:
    names = (record.subject, record.team, record.source)
    return sum(has_name(text, name) for name in names if name) + has_date(text, record.valid_from)


@dataclass(frozen=True)
class Reading:
    """What some hits say."""

    world: World
    passages: Sequence[Passage]

    @cached_property
    def quoted(self) -> list[str]:
        """The records whose value is there word for word."""
        return list(dict.fromkeys(r.record_id for p in self.passages if p.word_for_word for r in p.records))

    def _of(self, record: Record) -> list[Passage]:
        return [passage for passage in self.passages if record in passage.records]

    def text_of(self, record: Record) -> str:
        return "\n".join(passage.text for passage in self._of(record))

    def has_source(self, record: Record) -> bool:
        return bool(self._of(record)) and has_name(self.text_of(record), record.source)

    def owners(self, concept: str) -> set[str]:
        """The teams that are given as a concept's owner. What is said in so many words outweighs what is implied."""
        called, implied, owner, teams = set[str](), set[str](), self.world.owners[concept], self.world.teams
        for passage in self.passages:
            own = [record for record in passage.records if record.concept == concept]
            if not (own or (not passage.records and _names(passage.text, concept))):
                continue
            text = self._besides(passage.text, concept, own)
            named = {team: n for team in teams if (n := len(re.findall(team_pattern(team, teams), text)))}
            writers, cued = {record.team for record in own}, _OWNING.search(_NO_OWNER.sub("", text))
            counted = {owner} if passage.mixed else named.keys()
            called |= {team for team in counted if calls_owner(text, team, teams)}
            if owner in named.keys() - writers and (own or cued):
                implied.add(owner)
            elif not labels(text):  # a writer may be named as nothing more
                implied |= {team for team in writers & named.keys() & counted if cued or named[team] > 1}
        return called or implied

    def _besides(self, text: str, concept: str, records: Sequence[Record]) -> str:
        """A text without the rule, and without the fields in which a team's name may stand for something else."""
        fields = [name for r in records for name in (r.value, r.subject, self.world.titles.get(r.source, ""))]
        for name in (CONFLICT_RULE, *fields, concept):
            if name and not any(_stem(name) in _stem(team) for team in self.world.teams):
                text = re.sub(name_pattern(name), "it", text)
        for teams in {record.release_to for record in records if record.release_to}:
            listed = r"(?:\W+|\W+and\W+)".join(map(name_pattern, teams))
            text = re.sub(rf"(?:releas|read|visib|access|restrict)\w*(?:\W+\w+)?\W+{listed}", "", text)
        return text

    def lacks(self, item: Item, *, by_owner: bool) -> Iterator[str]:
        """Each reason why these hits cannot decide an item. `by_owner` says that it takes the concept's owner."""
        family, owner = family_of(self.world, item), self.world.owners[item.concept]
        owners = self.owners(item.concept)
        if by_owner and owners != {owner}:
            too = " too" * (owner in owners)
            yield f"{'another team' if owners else 'no team'} came back as the owner of {item.concept}{too}"
        records = [] if family.rests_on == "owner" else needed(self.world, item)
        for record in records:
            yield from (f"{record.record_id} {why}" for why in self._omissions(item, record))
        if family.rests_on == "owner":
            about = (p for p in self.passages if not p.records or p.records[0].concept == item.concept)
            if not any(_names(passage.hit, item.concept) for passage in about):
                yield f"nothing that came back names {item.concept}"
            return
        deciding, *compared = records
        for other in (other for other in self.world.competing(item) if other not in records and self._of(other)):
            differs = family.answer(self.world, item, other) != family.answer(self.world, item, deciding)
            confused = [deciding] * differs + [r for r in compared if r.team == other.team and r.value != other.value]
            if not all(self._rules_out(other, r, item.as_of, by_owner=owners == {r.team}) for r in confused):
                is_rival = other.team != deciding.team and covering([other], item.as_of)
                yield f"{other.record_id} came back without its {'writer' if is_rival else 'dates'}"

    def _omissions(self, item: Item, record: Record) -> Iterator[str]:
        text = self.text_of(record)
        if not text:
            yield "did not come back"
        if not any(_names(passage.hit, record.concept) for passage in self._of(record)):
            yield "came back without its concept"
        beside = (r for p in self.passages for r in p.records if r.concept == record.concept)
        alike = any(r.subject != record.subject and _shape(r.value) == _shape(record.value) for r in beside)
        if alike and not any(has_name(passage.hit, record.subject) for passage in self._of(record)):
            yield "came back without its subject"
        if item.as_of != self.world.as_of and not has_date(text, record.valid_from):
            yield "came back without its dates"
        if family_of(self.world, item).judged_as == "document" and not self.has_source(record):
            yield "came back without its source"
        if record.team == item.team and not has_name(text, record.team):
            yield "came back without its writer"

    def _rules_out(self, other: Record, record: Record, day: date, *, by_owner: bool) -> bool:
        """Whether a label, the writer or the dates show that `record` stands on a day, and `other` does not."""
        theirs, ours = self.text_of(other), self.text_of(record)
        if labels(theirs) - labels(ours) or (by_owner and other.team != record.team and has_name(theirs, other.team)):
            return True
        end = other.valid_to
        if end and end < day and any(has_date(theirs, end + timedelta(days)) for days in (0, 1)):
            return True
        replaced = other.team == record.team and has_date(ours, record.valid_from)
        return (other.valid_from > day or replaced) and has_date(theirs, other.valid_from)
