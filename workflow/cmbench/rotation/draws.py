"""Seeded choices that are the same on every Python. Each purpose has a stream of its own."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def draw(options: Sequence[T], seed: int, purpose: str) -> T:
    return options[int.from_bytes(hashlib.sha256(f"{purpose}:{seed}".encode()).digest()) % len(options)]
