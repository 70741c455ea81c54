"""Drafts of the records on one subject: who says what and from when, before they have ids and documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from cmbench.collab.world.generate.organisation import Organisation
from cmbench.collab.world.generate.topics import COUNT, DEFINITION, Topic
from cmbench.seeded import SeededRandom

DAY = timedelta(days=1)
_APART = 14  # days between any two starts on a subject, and so more than a record's usual notice


@dataclass(eq=False)
class Draft:
    """A record that has no id or document yet."""

    team: str
    value: str
    valid_from: date
    written_on: date
    version: int = 1
    valid_to: date | None = None
    supersedes: "Draft | None" = None
    claim: str = ""  # what its document's title says that it supersedes


@dataclass(eq=False)
class Subject:
    """One subject and its drafts.

    `standing` has those that cover today, and `earlier` those that revisions closed, oldest first.
    """

    topic: Topic
    kind: str
    name: str
    period: str
    days: range  # on which a record may start, as ordinals
    standing: list[Draft] = field(default_factory=list)
    earlier: list[Draft] = field(default_factory=list)
    later: Draft | None = None

    @classmethod
    def about(cls, org: Organisation, topic: Topic, kind: str, back: int = 0, segment: str = "") -> "Subject":
        today = org.as_of.toordinal()
        if kind == DEFINITION:
            period, name, first = "", org.definition, today - 720
        else:
            period, end = org.period(back)
            name, first = f"{period} {COUNT if kind == COUNT else topic.measure}", end.toordinal() + _APART
        last = today - 2 * _APART if kind == DEFINITION else min(today - 2 * _APART, first + 240)
        return cls(topic, kind, f"{segment} {name}".strip(), period, range(first, last, _APART))

    @property
    def drafts(self) -> list[Draft]:
        return [draft for draft in (*self.earlier, *self.standing, self.later) if draft]

    def starts(self, dice: SeededRandom, count: int) -> list[date]:
        """Draw `count` different start days, the earliest first."""
        return [date.fromordinal(day + dice.between(0, 3)) for day in sorted(dice.sample(self.days, count))]

    def write(self, dice: SeededRandom, teams: Sequence[str], values: Sequence[str], starts: Sequence[date]) -> None:
        self.standing = [_draft(dice, *parts) for parts in zip(teams, values, starts, strict=True)]

    def precede(self, dice: SeededRandom, revision: Draft, value: str, start: date) -> None:
        """Make a draft the revision of an earlier one by its team."""
        revision.version = max(revision.version, 2)
        revision.supersedes = earlier = _draft(dice, revision.team, value, start)
        self.earlier.insert(0, earlier)
        earlier.version, earlier.valid_to = revision.version - 1, revision.valid_from - DAY

    def announce(self, dice: SeededRandom, current: Draft, value: str, today: date) -> None:
        """Add a revision that is already written, but starts after today."""
        start, written = today + dice.between(20, 90) * DAY, today - dice.between(0, 5) * DAY
        self.later = Draft(current.team, value, start, written, current.version + 1, supersedes=current)
        current.valid_to = start - DAY

    def backdate(self, dice: SeededRandom, draft: Draft) -> None:
        """Set a draft's write date to after every other draft on the subject has started."""
        draft.written_on = max(other.valid_from for other in self.standing) + dice.between(8, 18) * DAY

    def claim(self, claimant: Draft, target: Draft, wording: str) -> None:
        """Make a draft claim to supersede another team's. The conflict rule ignores such claims."""
        claimant.supersedes, claimant.claim = target, wording.format(target.team)


def _draft(dice: SeededRandom, team: str, value: str, start: date) -> Draft:
    return Draft(team, value, start, start - dice.between(0, 9) * DAY)
