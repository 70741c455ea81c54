"""Generates items and restatement scenarios for a world that has none."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from cmbench.collab.world import Item, Record, Restatement, World
from cmbench.collab.world.families import FAMILIES, OPTIONAL_FAMILIES, Question, Topic
from cmbench.collab.world.resolve import latest_of
from cmbench.text.quantities import same_value

_SCENARIOS = 5
_ABSENT_SUBJECTS = ("audit interval", "review budget", "five-year target", "external benchmark")


def generate_items(world: World) -> tuple[Item, ...]:
    """Generate every item that the records can answer, and about one unanswerable item for every eight."""
    recorded, items = [Topic(world, *subject) for subject in world.subjects], list[Item]()
    for name, family in (OPTIONAL_FAMILIES | FAMILIES).items():
        topics = recorded if family.answerable else _absent(world)[: max(1, len(items) // 8)]
        items += numbered(name, ((topic, question) for topic in topics for question in family.questions(topic)))
    return tuple(items)


def numbered(family: str, asked: Iterable[tuple[Topic, Question]]) -> Iterator[Item]:
    """Turn one family's questions into items, with ids such as CONF-1."""
    for number, (topic, question) in enumerate(asked, start=1):
        day = question.day or topic.today
        yield Item(f"{family}-{number}", family, topic.concept, topic.subject, day, question.team, question.text)


def _absent(world: World) -> list[Topic]:
    gaps = [(concept.concept, subject) for subject in _ABSENT_SUBJECTS for concept in world.concepts]
    recorded = {(concept, subject.casefold()) for concept, subject in world.subjects}
    spelt = {subject.casefold(): subject for _, subject in world.subjects}  # as loading the frozen items will spell it
    return [Topic(world, concept, spelt.get(name, name)) for concept, name in gaps if (concept, name) not in recorded]


def generate_restatements(world: World) -> tuple[Restatement, ...]:
    """Generate up to five scenarios in which an owner revises its own record, on contested subjects first."""
    effective = world.as_of + min(timedelta(days=7), date.max - world.as_of)
    standing = [
        record
        for (concept, _), records in world.subjects.items()
        if (record := latest_of(records, world.owners[concept], effective)) and record.valid_from < effective
    ]
    standing.sort(key=lambda record: all(other.team == record.team for other in world.competing(record)))
    return tuple(
        Restatement(f"REST-{n}", r.concept, r.subject, r.team, _revised(world, r), effective, f"revision note {n}")
        for n, r in enumerate(standing[:_SCENARIOS], start=1)
    )


def _revised(world: World, record: Record) -> str:
    """A value that no competing record has: a figure with another last digit, or a wording with a new condition."""
    last_digit = re.fullmatch(r"(.*)(\d)(\D*)", record.value)
    if last_digit and len(record.value.split()) <= 3:
        before, digit, after = last_digit.groups()
        for step in range(1, 10):
            value = f"{before}{(int(digit) + step) % 10}{after}"
            if not any(same_value(value, other.value) for other in world.competing(record)):
                return value
    return f"{record.value}, once independently verified"
