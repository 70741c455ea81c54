"""One subject of one concept, as a family sees it when it makes questions."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from cmbench.collab.world import Record, World
from cmbench.collab.world.phrasing import phrase
from cmbench.collab.world.resolve import covering, in_force


@dataclass(frozen=True)
class Topic:
    """A subject's records, its owner and the record in force, for a family to write questions about."""

    world: World
    concept: str
    subject: str

    def __str__(self) -> str:
        """The topic in words that can follow "the", such as "definition of churn"."""
        return self._words

    @cached_property
    def _words(self) -> str:
        return " of ".join(phrase(self.world, self.concept, self.subject))

    @property
    def records(self) -> list[Record]:
        return self.world.subjects.get((self.concept, self.subject), [])

    @property
    def owner(self) -> str:
        return self.world.owners[self.concept]

    @property
    def today(self) -> date:
        return self.world.as_of

    @cached_property
    def current(self) -> Record | None:
        return self.in_force(self.today)

    @cached_property
    def others(self) -> list[Record]:
        """The records that cover today and were written by another team than the one in force."""
        return [r for r in covering(self.records, self.today) if self.current and r.team != self.current.team]

    def in_force(self, day: date) -> Record | None:
        return in_force(self.world.contenders(self.concept, self.subject, day), self.owner, day)
