"""Seeded choices that are the same on every Python. Of `random`, only `Random(seed).random()` promises that.

Stored runs and generated worlds depend on every stream here, so none may change.
"""

import hashlib
import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def lot(*purpose: int | str) -> int:
    """The number that every choice for a purpose follows from."""
    return _hashed(":".join(map(str, purpose)))


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest())


def draw(options: Sequence[T], seed: int, purpose: str) -> T:
    return options[_hashed(f"{purpose}:{seed}") % len(options)]


def shuffled(things: Iterable[T], seed: int, purpose: str) -> list[T]:
    return [thing for _, thing in sorted(enumerate(things), key=lambda pair: lot(purpose, seed, pair[0]))]


class SeededRandom:
    """One stream for each purpose, so that drawing more for one changes no other."""

    def __init__(self, *purpose: int | str) -> None:
        self._random = random.Random(lot(*purpose)).random

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def between(self, low: int, high: int) -> int:
        """Both ends included."""
        return low + int(self._random() * (high - low + 1))

    def pick(self, things: Sequence[T]) -> T:
        return things[self.between(0, len(things) - 1)]

    def sample(self, things: Sequence[T], count: int) -> list[T]:
        """Fisher and Yates's shuffle, stopped after `count` and with no copy of `things`."""
        moved, drawn = dict[int, int](), []
        for place in range(count):
            other = self.between(place, len(things) - 1)
            drawn.append(things[moved.get(other, other)])
            moved[other] = moved.get(place, place)
        return drawn

    def shuffled(self, things: Iterable[T]) -> list[T]:
        listed = list(things)
        return self.sample(listed, len(listed))
