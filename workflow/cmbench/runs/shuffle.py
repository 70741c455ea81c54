"""A seeded shuffle that gives the same order on every Python, which `random.shuffle` does not promise."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def shuffled(things: Iterable[T], seed: int, purpose: str) -> list[T]:
    ranked = sorted(enumerate(things), key=lambda pair: hashlib.sha256(f"{purpose}:{seed}:{pair[0]}".encode()).digest())
    return [thing for _, thing in ranked]
