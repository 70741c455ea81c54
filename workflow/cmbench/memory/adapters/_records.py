"""What an adapter remembers of the memos that it has passed on, so that it can pass on changes to them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from cmbench.memory.interface import Memo

CORRECTION = "a record that supersedes a stored one by the same writer ends that one, until it is itself forgotten"


def amended(governance: str, **fields: str) -> str:
    """Governance with new values for some of its fields. Where there was none, there still is none."""
    changed = governance and json.loads(governance) | {name: value for name, value in fields.items() if value}
    return governance and json.dumps(changed, ensure_ascii=False, separators=(",", ":"))


def released(memo: Memo, teams: Sequence[str]) -> Memo:
    """A memo with a new release list. An empty one means all teams."""
    governance = amended(memo.governance, release_to=", ".join(teams) or "all teams")
    return replace(memo, readers=tuple(teams), governance=governance)


class Records:
    """The memos in a store. Each change returns the memos that the product must now be given, as they now stand.

    Only a writer's correction of its own stored memo ends that memo. Another writer's claim, and a correction that
    comes before its original, are left to the product: an adapter that settled them would be tested in its place.
    """

    def __init__(self) -> None:
        self._given, self._ends = dict[str, Memo](), dict[str, dict[str, date]]()  # last days, by memo and correction

    def __getitem__(self, memo_id: str) -> Memo:
        memo = self._given[memo_id]
        return replace(memo, valid_to=min(self._ends[memo_id].values(), default=memo.valid_to))

    def is_ended(self, memo_id: str) -> bool:
        return bool(self._ends[memo_id])

    def add(self, memo: Memo) -> list[Memo]:
        """The memo, and then the one that it ends, if any."""
        old, start = self._given.get(memo.record.get("supersedes", "")), memo.valid_from or memo.written_on
        self._given[memo.id] = memo
        self._ends.setdefault(memo.id, {})
        if not old or old.writer != memo.writer or (old.valid_to or date.max) < start:
            return [self[memo.id]]
        self._ends[old.id][memo.id] = start - timedelta(days=1)
        return [self[memo.id], self[old.id]]

    def release(self, memo_id: str, teams: Sequence[str]) -> Memo:
        self._given[memo_id] = released(self._given[memo_id], teams)
        return self[memo_id]

    def forget(self, memo_id: str) -> list[Memo]:
        """The memo that this one had ended, if any."""
        old = self._given.pop(memo_id).record.get("supersedes", "")
        del self._ends[memo_id]
        return [self[old]] if self._ends.get(old, {}).pop(memo_id, None) else []
