"""Turns drafts into a record table, with an order, ids and documents that do not tell an owner from a rival."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cmbench.collab.world import Document, Record, World
from cmbench.collab.world.checks.shortcuts import solved_by_source_words
from cmbench.collab.world.generate.asked_subjects import AskedSubjects, draw_ranks
from cmbench.collab.world.generate.organisation import Organisation
from cmbench.collab.world.generate.subjects import Draft, Subject
from cmbench.collab.world.generate.vocabulary import DOCUMENT_KINDS
from cmbench.seeded import SeededRandom


def identifiers(dice: SeededRandom, series: str, count: int) -> list[str]:
    """Draw `count` distinct ids of equal length, in random order."""
    lowest = 10 ** max(2, len(str(count)))
    return [f"{series}-{number}" for number in dice.sample(range(lowest, 10 * lowest), count)]


def table_order(dice: SeededRandom, subjects: list[Subject], asked: AskedSubjects) -> list[tuple[Subject, Draft]]:
    """Shuffle all drafts, so that a record's position does not give away an answer."""
    contests = asked.contests
    rows = dice.shuffled((subject, draft) for subject in subjects for draft in subject.drafts)
    places = {draft: place for place, (_, draft) in enumerate(rows)}
    for contest, ranks in zip(contests, draw_ranks(dice, [len(c.standing) for c in contests]), strict=True):
        held = sorted(places[draft] for draft in contest.standing)
        for draft, rank in zip(contest.standing, ranks, strict=True):
            rows[held[rank]] = contest, draft
    for subject, listing in asked.balance.listings.items() if asked.balance else ():
        for place, draft in zip(sorted(places[draft] for draft in listing), listing, strict=True):
            rows[place] = subject, draft
    return rows


def build_records(rows: list[tuple[Subject, Draft]], ids: list[str], sources: list[str]) -> dict[Draft, Record]:
    id_of = {draft: record_id for (_, draft), record_id in zip(rows, ids, strict=True)}
    return {
        draft: Record(
            record_id=id_of[draft],
            concept=subject.topic.name,
            subject=subject.name,
            value=draft.value,
            version=draft.version,
            valid_from=draft.valid_from,
            valid_to=draft.valid_to,
            written_on=draft.written_on,
            team=draft.team,
            source=source,
            supersedes=id_of[draft.supersedes] if draft.supersedes else "",
            release_to=subject.topic.release_to,
            critical=subject.topic.critical,
        )
        for (subject, draft), source in zip(rows, sources, strict=True)
    }


def documents(
    dice: SeededRandom, org: Organisation, world: World, records: dict[Draft, Record], contests: list[Subject]
) -> Iterator[Document]:
    """A document for each record, with a title that no other has."""
    names = [f"{area} {kind}" for area in org.areas for kind in DOCUMENT_KINDS]
    titles = _titles_at_chance(dice, names, world, records, contests)
    # The other titles come in parts once they run out.
    names, parts = dice.shuffled(name for name in names if name not in titles.values()), Counter[str]()
    for n, draft in enumerate(dice.shuffled(draft for draft in records if draft not in titles)):
        parts[name := names[n % len(names)]] += 1
        titles[draft] = f"{name} part {parts[name]}" if len(records) > len(names) else name
    return (_document(records[draft], draft, titles[draft]) for draft in records)


def _document(record: Record, draft: Draft, title: str) -> Document:
    return Document(record.source, f"{title}: {draft.claim}" if draft.claim else title)


def _titles_at_chance(
    dice: SeededRandom, names: list[str], world: World, records: dict[Draft, Record], contests: list[Subject]
) -> dict[Draft, str]:
    """Draw the contested records' titles until `source_pattern` solves as many as a guess would.

    About one draw in four does.
    """
    sixths = sum(6 // len(contest.standing) for contest in contests)
    expected = sixths // 6 + dice.chance(sixths % 6 / 6)
    drafts = [draft for contest in contests for draft in contest.standing]
    contested = replace(world, records=tuple(records[draft] for draft in drafts))
    while True:
        titles = dict(zip(drafts, dice.sample(names, len(drafts)), strict=True))
        titled = replace(contested, documents=tuple(_document(records[d], d, title) for d, title in titles.items()))
        if solved_by_source_words(titled) == expected:
            return titles
