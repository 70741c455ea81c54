"""Find the records that a returned text quotes. A memory that returns bare text gives no other clue."""

import re
from collections import defaultdict
from collections.abc import Iterable

from cmbench.memory.interface import Memo

_TELLING = ("record_id", "subject", "team", "source", "valid_from")


def words(text: object) -> str:
    """The text in lower case, spaced so that `in` finds whole words: 30 days is not in 130 days or 1.30 days."""
    found = re.findall(r"\d+(?:[.,]\d+)+|\w+|[%<>≤≥]", str(text).casefold())
    return f" {' '.join(found) or str(text).strip()} "


class Tracer:
    def __init__(self, memos: Iterable[Memo] = ()) -> None:
        self._by_value, self._known = defaultdict[str, list[Memo]](list), dict[tuple[str, str], list[str]]()
        self.learn(memos)

    def learn(self, memos: Iterable[Memo]) -> None:
        self._known.clear()
        for memo in memos:
            self._by_value[words(memo.columns["value"])].append(memo)

    def quoted(self, text: str, origin: str = "") -> list[str]:
        """The memos whose value it holds word for word. `origin` is the one that the product says it came from."""
        if (text, origin) not in self._known:
            self._known[text, origin] = self._find(words(text), origin)
        return self._known[text, origin]

    def _find(self, text: str, origin: str) -> list[str]:
        held = [(value, memo) for value, memos in self._by_value.items() if value in text for memo in memos]
        if own := [memo.id for _, memo in held if memo.id == origin]:
            return own
        held = [(value, memo) for value, memo in held if words(memo.columns["concept"]) in text] or held
        values, found = dict.fromkeys(value for value, _ in held), []
        for value in values:
            if text.count(value) <= sum(text.count(longer) for longer in values if value in longer != value):
                continue  # it is only part of a longer one
            # Records can share a value, and then their other fields decide.
            fits = {m.id: sum(words(m.columns[name]) in text for name in _TELLING) for v, m in held if v == value}
            found += [name for name, fit in fits.items() if fit == max(fits.values())]
        return found
