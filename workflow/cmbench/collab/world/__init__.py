"""One organisation's record table, and the questions asked of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Flag, auto
from functools import cached_property
from typing import Literal

from cmbench.collab.world.resolve import Timeline

# Stands in for the owner or the writer that a glossary does not name. No question has it for an answer.
UNRECORDED = "(not recorded)"


class FieldClass(Flag):
    """The groups of fields that an arm may carry or leave out. Concept, subject, value and team are always there."""

    VALIDITY = auto()
    SOURCE = auto()
    WRITE_DATE = auto()
    IDENTITY = auto()
    GOVERNANCE = auto()


@dataclass(frozen=True, kw_only=True)
class Located:
    """Base class for a row that keeps its file and row number, for messages."""

    where: str = field(default="generated", compare=False, repr=False)


@dataclass(frozen=True)
class Concept(Located):
    """A row of the catalogue: a concept, the team that owns it and the accountable role."""

    concept: str
    owner: str
    role: str


@dataclass(frozen=True)
class Record(Located):
    """One team's value for a subject of a concept, over a span of dates."""

    record_id: str
    concept: str
    subject: str
    value: str
    version: int
    valid_from: date
    valid_to: date | None
    written_on: date
    team: str
    source: str
    supersedes: str
    release_to: tuple[str, ...]
    critical: bool
    # The fields that the table left to world.yaml's defaults.
    defaulted: frozenset[str] = field(default=frozenset(), compare=False, repr=False, kw_only=True)
    # An unread column that may be access control marks its row, or world.yaml has it under `private_records`.
    maybe_restricted: bool = field(default=False, compare=False, repr=False, kw_only=True)

    def open_to(self, team: str) -> bool:
        return not self.release_to or team in self.release_to


@dataclass(frozen=True)
class Document(Located):
    source: str
    title: str


@dataclass(frozen=True)
class Item(Located):
    """A question about one subject, as of one day."""

    item_id: str
    family: str
    concept: str
    subject: str
    as_of: date
    team: str
    question: str


@dataclass(frozen=True)
class Restatement(Located):
    """A scenario in which a team gives a subject a new value from some day."""

    scenario_id: str
    concept: str
    subject: str
    team: str
    value: str
    effective: date
    source: str


@dataclass(frozen=True)
class Change(Located):
    """A recent change to a concept: the owner and role that it had before it moved, or a team that lost access."""

    concept: str
    former_owner: str
    former_role: str
    former_reader: str


@dataclass(frozen=True, kw_only=True)
class AnswerRules:
    """How the items of one question family are answered and judged.

    `answer` gives the answer that follows if a given record is taken for the one in force. The resolver's record
    thus gives the reference, and the others give the rivals, the floor and the shortcuts.
    """

    asks: str  # its question in general, for the pages
    needs: str  # what the records must hold for it to be asked
    answer: Callable[["World", Item, Record], str]
    judged_as: Literal["value", "team", "document", "yes-no", "staleness", "declining"] = "value"
    # What a reader must settle: which record stands, only which value, only who owns the concept, or nothing.
    rests_on: Literal["record", "value", "owner", "nothing"] = "record"
    classes: Sequence[str] = ()  # the field classes that an arm must carry besides
    compares: Callable[["World", Item], Record] | None = None  # a second record, without which there is no answer
    measures: Sequence[str] = ("m1", "m2", "m4")
    past: bool = False  # calling a value outdated does not reject it, whatever the item's day
    tests_dates: bool = False  # a shortcut chooses among all the subject's records, and not only those of the day
    disputed: bool = False  # an item is pointless unless records disagree

    @property
    def answerable(self) -> bool:
        return self.rests_on != "nothing"

    @property
    def two_way(self) -> bool:
        return self.judged_as in ("yes-no", "staleness")


@dataclass(frozen=True)
class World:
    """An organisation's teams, concepts and records, with its questions. `as_of` is its today."""

    name: str
    as_of: date
    teams: tuple[str, ...]
    concepts: tuple[Concept, ...]
    records: tuple[Record, ...]
    documents: tuple[Document, ...] = ()
    items: tuple[Item, ...] = ()
    restatements: tuple[Restatement, ...] = ()
    changes: tuple[Change, ...] = field(default=(), kw_only=True)  # the other tables give the state after them
    # By id, the records that have not been rewritten since a change, each with the owner that it still names.
    outdated: Mapping[str, Concept] = field(default_factory=dict, compare=False, kw_only=True)
    own_families: Mapping[str, AnswerRules] = field(default_factory=dict, compare=False, kw_only=True)
    scoped: bool = field(default=False, compare=False, kw_only=True)  # its subjects are declared to be scopes
    notes: tuple[str, ...] = field(default=(), compare=False)  # what was assumed in reading it
    warnings: tuple[str, ...] = field(default=(), compare=False)  # what may have been misread

    @cached_property
    def owners(self) -> dict[str, str]:
        return {concept.concept: concept.owner for concept in self.concepts}

    @cached_property
    def asked_families(self) -> set[str]:
        return {item.family for item in self.items}

    @cached_property
    def titles(self) -> dict[str, str]:
        return {document.source: document.title for document in self.documents}

    @cached_property
    def subjects(self) -> dict[tuple[str, str], list[Record]]:
        """The records that compete with one another, by concept and subject, in table order."""
        groups = defaultdict(list)
        for record in self.records:
            groups[record.concept, record.subject].append(record)
        return dict(groups)

    @cached_property
    def timelines(self) -> dict[tuple[str, str], Timeline[Record]]:
        return {subject: Timeline(records) for subject, records in self.subjects.items()}

    def contenders(self, concept: str, subject: str, day: date) -> Sequence[Record]:
        """The records on a subject that could be in force on a day."""
        return timeline.contenders(day) if (timeline := self.timelines.get((concept, subject))) else ()

    def part(self, records: tuple[Record, ...], concepts: Collection[str]) -> "World":
        """A copy of the world with only these records and concepts, and no items."""
        sources = dict.fromkeys(record.source for record in records if record.source in self.titles)
        kept = tuple(concept for concept in self.concepts if concept.concept in concepts)
        return World(
            self.name, self.as_of, self.teams, kept, records, tuple(Document(s, self.titles[s]) for s in sources)
        )

    def competing(self, about: Item | Restatement | Record) -> list[Record]:
        """All records on the same concept and subject as `about`."""
        return self.subjects.get((about.concept, about.subject), [])


def the_team(team: str) -> str:
    """A team's name for use in a sentence, such as "the Sales team"."""
    article = "" if team.casefold().startswith("the ") else "the "
    return f"{article}{team}" if team.casefold().endswith(" team") else f"{article}{team} team"
