"""Generates an organisation's name, teams, concepts and calendar. None depends on its size or the options."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from cmbench.collab.world.generate.industries import INDUSTRIES
from cmbench.collab.world.generate.topics import Topic, read_concepts
from cmbench.collab.world.generate.vocabulary import (
    AREAS,
    CONCEPTS,
    CRITICAL,
    CURRENCIES,
    DEFINITIONS,
    FUNCTIONS,
    NAME_ENDS,
    NAME_STARTS,
    OFFICE_TEAMS,
    RESTRICTED,
    ROLES,
    listed,
)
from cmbench.seeded import SeededRandom
from cmbench.text.dates import spell

_SETTLING = timedelta(days=150)  # a period ended at least so long ago, which leaves its figures time to be revised


@dataclass(frozen=True)
class Organisation:
    """An organisation before it has records.

    `topics` starts with the industry's own, and `definition` is its word for a definition.
    """

    name: str
    as_of: date
    teams: tuple[str, ...]
    topics: tuple[Topic, ...]
    restricted: tuple[Topic, ...]
    critical: tuple[Topic, ...]
    areas: tuple[str, ...]
    definition: str
    quarterly: bool

    def period(self, back: int) -> tuple[str, date]:
        """A past reporting period, counted back from the latest, and the first day after it."""
        length, settled = 3 if self.quarterly else 1, self.as_of - _SETTLING
        after = ((settled.year * 12 + settled.month - 1) // length - back) * length
        first, end = (date(month // 12, month % 12 + 1, 1) for month in (after - length, after))
        return f"Q{first.month // 3 + 1} {first.year}" if self.quarterly else spell(first).partition(" ")[2], end


def make_organisation(seed: int, organisation: int) -> Organisation:
    # Industries and names are dealt from the seed's packs, so neither repeats until its pack runs out.
    packs, dice = SeededRandom(seed, "packs"), SeededRandom(seed, organisation, "firm")
    industry = INDUSTRIES[packs.shuffled(INDUSTRIES)[(organisation - 1) % len(INDUSTRIES)]]
    lap, place = divmod(organisation - 1, names := len(NAME_STARTS) * len(NAME_ENDS))
    start, end = divmod(packs.sample(range(names), place + 1)[place], len(NAME_ENDS))
    name = f"{NAME_STARTS[start]}{NAME_ENDS[end]} {dice.pick(listed(industry.trades))}"

    choices = f"{industry.teams}; {OFFICE_TEAMS}".split("; ")
    teams = {function: dice.pick(listed(text)) for function, text in zip(FUNCTIONS, choices, strict=True)}
    currency = dice.pick(CURRENCIES)

    def topics(text: str, functions: Sequence[str]) -> Iterator[Topic]:
        for concept, measure, span, form, definitions in read_concepts(text):
            # The owner is drawn, so that knowing the trade does not tell it from its rivals.
            writers = tuple(teams[function] for function in dice.sample(functions, min(3, len(functions))))
            role, usual = dice.pick(ROLES).format(writers[0]), dice.between(60, 1500)
            yield Topic(concept, writers, role, measure, span, form.replace("¤", currency), definitions, usual)

    def secrets(table: dict[str, str], *, critical: bool) -> Iterator[Topic]:
        for topic in dice.shuffled(t for function, text in table.items() for t in topics(text, [function])):
            others = dice.sample([team for team in teams.values() if team not in topic.teams], dice.between(1, 2))
            yield replace(topic, release_to=(*topic.teams, *others), critical=critical)

    general = dice.shuffled(t for functions, text in CONCEPTS.items() for t in topics(text, listed(functions)))
    return Organisation(
        name=f"{name} {lap + 1}" if lap else name,
        as_of=date(2026, 1, 1) + timedelta(days=dice.between(0, 364)),
        teams=tuple(dice.shuffled(teams.values())),
        topics=(*topics(industry.concepts, FUNCTIONS[:4]), *general),
        restricted=tuple(secrets(RESTRICTED, critical=False)),
        critical=tuple(secrets(CRITICAL, critical=True)),
        areas=(*listed(industry.areas), *AREAS),
        definition=dice.pick(DEFINITIONS),
        quarterly=dice.chance(0.5),
    )
