"""Walking back in time along shared entities: our reimplementation of the shape of Vestige's backfill."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from cmbench.memory.interface import Memo

_IDENTIFIER = re.compile(r"[A-Za-z]\w*+(?:[-./]\w+)+|[A-Za-z]++_\w+|[a-z]++[A-Z]\w*")


def extracted_entities(text: str) -> tuple[str, ...]:
    """The words of a text that look like names in code: joined by - . / or _, or in camel case."""
    words = (word for word in text.split() if not (word.isalpha() and word.islower()))  # a plain word holds no name
    return tuple(dict.fromkeys(name.casefold() for name in _IDENTIFIER.findall(" ".join(words))))


def linked(start: Memo, memos: Sequence[Memo]) -> list[str]:
    """The earlier memos that share an entity with `start`. Rarer entities weigh more, and then the newer is first."""
    earlier = [memo for memo in memos if memo.id != start.id and memo.written_on <= start.written_on]
    holders = Counter(entity for memo in earlier for entity in memo.entities if entity in start.entities)
    weights = {memo.id: math.fsum(1 / holders[e] for e in memo.entities if e in holders) for memo in earlier}
    found = [memo for memo in earlier if weights[memo.id]]
    return [memo.id for memo in sorted(found, key=lambda memo: (-weights[memo.id], -memo.written_on.toordinal()))]


def backfilled(start: Memo, memos: Sequence[Memo], ranking: Sequence[str]) -> list[str]:
    """`start`, then what is linked to it, then the rest of a ranking."""
    return list(dict.fromkeys([start.id, *linked(start, memos), *ranking]))
