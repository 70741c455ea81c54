"""The resolver: settles conflicts between records, by finding the one in force for a subject on a day."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import accumulate
from typing import Generic, Protocol, TypeVar


class Dated(Protocol):
    """A whole record, or an arm's projection of one, in which the dates may be absent."""

    @property
    def team(self) -> str: ...
    @property
    def valid_from(self) -> date | None: ...
    @property
    def valid_to(self) -> date | None: ...


R = TypeVar("R", bound=Dated)
_FEW = 12  # so few records are quicker to go through than to index


def covering(records: Iterable[R], day: date) -> list[R]:
    """The records that are valid on a day."""
    return [r for r in records if r.valid_from is not None and r.valid_from <= day <= (r.valid_to or date.max)]


def latest_of(records: Iterable[R], team: str, day: date) -> R | None:
    """One team's own entry on a day: of its records that cover the day, the one that starts last."""
    own = [record for record in covering(records, day) if record.team == team]
    start = max((record.valid_from or date.min for record in own), default=None)
    last = [record for record in own if record.valid_from == start]
    return last[0] if len(last) == 1 else None


def in_force(records: Iterable[R], owner: str | None, day: date) -> R | None:
    """The record that stands among those on one subject, or None when no single one does.

    The owning team's prevails. Where the owner is silent, a lone other team's stands.
    """
    candidates = covering(records, day)
    teams = {record.team for record in candidates}
    if owner is not None and owner in teams:
        return latest_of(candidates, owner, day)
    return latest_of(candidates, teams.pop(), day) if len(teams) == 1 else None


class Timeline(Generic[R]):
    """One subject's records, indexed so that a day's can be resolved without going through every version."""

    def __init__(self, records: Sequence[R]) -> None:
        self.records = records
        teams: dict[str, list[R]] = defaultdict(list)
        for record in sorted(records, key=_start) if len(records) > _FEW else ():
            teams[record.team] += [record] if record.valid_from else []
        # Each team's records by start, with the last day that any up to each one covers.
        self._series = [(own, list(accumulate((r.valid_to or date.max for r in own), max))) for own in teams.values()]

    def contenders(self, day: date) -> Sequence[R]:
        """A subset of the records on which `in_force` and `latest_of` give the same result for this day as on all."""
        return [r for own, reach in self._series for r in _latest(own, reach, day)] if self._series else self.records


def _latest(by_start: Sequence[R], reach: Sequence[date], day: date) -> Iterator[R]:
    """The two records that cover a day and start last. The second shows whether the first is tied."""
    place, found = bisect_right(by_start, day, key=_start), 0
    while found < 2 and (place := place - 1) >= 0 and reach[place] >= day:
        if (by_start[place].valid_to or date.max) >= day:
            found += 1
            yield by_start[place]


def _start(record: Dated) -> date:
    return record.valid_from or date.min
