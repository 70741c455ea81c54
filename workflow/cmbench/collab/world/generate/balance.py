"""Generates records' histories so that no shortcut, such as taking the oldest, answers questions about them.

Five items cannot be shared evenly among two or three records, so organisations take turns in rounds of six. Within a
round the ranks of a subject's records stay as they are, while the answer visits each record equally often.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from cmbench.collab.world.generate.organisation import Organisation
from cmbench.collab.world.generate.subjects import Draft, Subject
from cmbench.collab.world.generate.topics import COUNT, DEFINITION, MEASURE, Topic
from cmbench.seeded import SeededRandom

ROUND = 6
# The records on each uncontested subject, by how many `three_way` and `future_dated` take of the 30.
_LENGTHS = {0: (3, 3, 3, 2), 2: (3, 3, 2, 1), 4: (3, 2, 1, 1)}

Answer = tuple[Subject, Draft]


def stream_name(name: str, redraw: int) -> str:
    """The name of a seeded random stream, which differs for each redraw."""
    return f"{name} {redraw}" if redraw else name


@dataclass(frozen=True)
class RoundPosition:
    """An organisation's `place` in its round of six, and the `dice` that the whole round shares."""

    dice: SeededRandom
    place: int

    @classmethod
    def of(cls, seed: int, organisation: int, redraw: int) -> "RoundPosition":
        lap, seat = divmod(organisation - 1, ROUND)
        dice = SeededRandom(seed, stream_name("round", redraw), lap)
        return cls(dice, dice.shuffled(range(ROUND))[seat])


@dataclass(frozen=True)
class Balance:
    """The balanced subjects, and the draft that answers each item.

    `listings` has each subject's drafts in table order.
    """

    split: Subject  # two teams agree, and a third does not
    uncontested: list[Subject]
    entries: list[Answer]  # one stale and one current, both on `split`
    values: list[Answer]  # for HIST
    documents: list[Answer]  # for PROV
    listings: dict[Subject, list[Draft]]


def make_balance(
    dice: SeededRandom, position: RoundPosition, org: Organisation, topics: Sequence[Topic], taken: int
) -> Balance:
    """Generate the balanced subjects from three topics and two restricted ones.

    `taken` counts the records that options add to the contests.
    """
    split = Subject.about(org, topics[0], DEFINITION)
    lone, *pair = _write_split(dice, position, split)
    quiet = zip((*topics[1:], *org.restricted[:2]), (DEFINITION, COUNT, MEASURE, MEASURE), strict=True)
    uncontested = [Subject.about(org, topic, kind, dice.between(0, 1)) for topic, kind in quiet]
    for subject, length in zip(uncontested, _LENGTHS[taken], strict=True):
        _write_history(dice, position, subject, length)

    revised = [subject for subject in uncontested if subject.earlier]
    # Each subject starts a step further on, which spreads the answers within an organisation too.
    visits = [
        (subject, subject.drafts[(position.place + n + lap) % len(subject.drafts)])
        for lap in range(3)
        for n, subject in enumerate(revised)
    ]
    documents = [(s, s.drafts[(position.place + n - 1) % len(s.drafts)]) for n, s in enumerate(uncontested)]
    listings = {split: position.dice.shuffled([lone, *pair])} | {
        s: position.dice.shuffled(s.drafts) for s in uncontested
    }
    # Of the two that agree, the one asked about is never the owner, so that values have to be compared.
    entries = [(split, lone), (split, pair[-1])]
    return Balance(split, uncontested, entries, visits[:5], documents, listings)


def _write_split(dice: SeededRandom, position: RoundPosition, subject: Subject) -> list[Draft]:
    """Write a subject on which two teams agree and one differs, and return the lone draft, then the pair.

    The owner is alone in half of a round, so agreeing proves nothing.
    """
    owner, first, second = subject.topic.teams
    teams = [owner, first, second] if position.place % 2 else [first, owner, second]
    own, shared = position.dice.shuffled(sorted(subject.topic.values(dice, subject.kind, 2), key=len))
    subject.write(dice, teams, [own, shared, shared], position.dice.shuffled(subject.starts(dice, 3)))
    drafts = subject.standing
    for draft, version in zip(drafts, position.dice.shuffled((1, 2, 3)), strict=True):
        draft.version = version
    subject.standing = sorted(drafts, key=lambda draft: draft.team != owner)
    return drafts


def _write_history(dice: SeededRandom, position: RoundPosition, subject: Subject, length: int) -> None:
    """Write `length` records by the owner, each of which ends as the next begins."""
    values = position.dice.shuffled(sorted(subject.topic.values(dice, subject.kind, length), key=len))
    starts = subject.starts(dice, length)
    subject.write(dice, subject.topic.teams[:1], [values.pop()], [starts.pop()])
    subject.standing[0].version = length
    while values:
        subject.precede(dice, subject.drafts[0], values.pop(), starts.pop())
