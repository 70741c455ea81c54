"""Writes the study's 35 items for a generated organisation."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from cmbench.collab.world import Item, the_team
from cmbench.collab.world.generate.asked_subjects import AskedSubjects
from cmbench.collab.world.generate.organisation import Organisation
from cmbench.collab.world.generate.subjects import DAY, Draft, Subject
from cmbench.collab.world.generate.topics import COUNT, DEFINITION, MEASURE
from cmbench.collab.world.generate.vocabulary import DATED_PROV, QUESTIONS
from cmbench.seeded import SeededRandom
from cmbench.text.dates import spell

_Query = tuple[Subject, date, str]  # about what, as of when, and whose entry


def unrecorded(dice: SeededRandom, org: Organisation, asked: AskedSubjects) -> list[Subject]:
    """Choose four plausible subjects that have no record, for GAP.

    They are recorded figures for another period, and figures of concepts that are only defined.
    """
    figures = [s for s in asked.subjects if s.kind != DEFINITION and not s.topic.release_to]
    gaps = [Subject.about(org, s.topic, s.kind, dice.between(2, 3)) for s in dice.sample(figures, 2)]
    defined = dice.sample([s.topic for s in asked.subjects if s.kind == DEFINITION], 2)
    latest, target = Subject.about(org, defined[0], MEASURE), Subject.about(org, defined[1], COUNT)
    return [*gaps, latest, replace(target, name=f"{org.as_of.year + 1} target count")]


def make_items(dice: SeededRandom, org: Organisation, asked: AskedSubjects, gaps: list[Subject]) -> Iterator[Item]:
    def today(subjects: list[Subject]) -> list[_Query]:
        return [(subject, org.as_of, "") for subject in subjects]

    entries = _entries(dice, asked)
    if asked.balance:
        history, documents = (
            [(subject, _while_in_force(dice, draft, org.as_of), "") for subject, draft in answers]
            for answers in (asked.balance.values, asked.balance.documents)
        )
    else:
        history = [(subject, _before_the_revision(dice, subject), "") for subject in asked.revised]
        documents = today(asked.uncontested)
    wordings = {**QUESTIONS, "PROV": DATED_PROV} if asked.balance else QUESTIONS
    families = {
        "AUTH": today(asked.contests),
        "CONF": today(asked.contests),
        "HIST": history,
        "STALE": [(subject, org.as_of, draft.team) for subject, draft in entries],
        "ROUTE": today(dice.sample(asked.contests, 5)),
        "PROV": documents,
        "GAP": today(gaps),
    }
    for family, queries in families.items():
        for number, (subject, day, team) in enumerate(dice.shuffled(queries), start=1):
            topic, defined = subject.topic, subject.kind == DEFINITION
            question = dice.pick(wordings[family]).format(
                topic=f"{subject.name} of {topic.name if defined else topic.plural}",
                noun="definition" if defined else "figure",
                day=spell(day),
                team=the_team(team),
            )
            yield Item(f"{family}-{number}", family, topic.name, subject.name, day, team, question)


def _entries(dice: SeededRandom, asked: AskedSubjects) -> list[tuple[Subject, Draft]]:
    """Choose the entries that STALE asks about: three stale and two current.

    One current entry is on the agreed subject, and the other is an owner's own.
    """
    agreeing = asked.balance.entries if asked.balance else [(asked.agreed, asked.agreed.standing[1])]
    *lost, won = dice.sample(asked.contests, 5 - len(agreeing))
    return [*((contest, dice.pick(contest.standing[1:])) for contest in lost), (won, won.standing[0]), *agreeing]


def _while_in_force(dice: SeededRandom, draft: Draft, today: date) -> date:
    """Draw a past day that a draft covers, other than its first or last."""
    return draft.valid_from + dice.between(1, ((draft.valid_to or today) - draft.valid_from).days - 1) * DAY


def _before_the_revision(dice: SeededRandom, subject: Subject) -> date:
    """Draw a day that only the owner's earlier record covers, which keeps HIST a valid control."""
    start = subject.drafts[0].valid_from
    alone = min(draft.valid_from for draft in subject.standing) - start
    return start + dice.between(1, alone.days - 2) * DAY
