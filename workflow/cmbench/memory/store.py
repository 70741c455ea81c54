"""The memory interface, and the proof that a store is alive and starts empty."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Protocol

# Given texts, a function from a query to all their positions, best first.
Ranker = Callable[[Sequence[str]], Callable[[str], list[int]]]


@dataclass(frozen=True)
class Memo:
    """One thing remembered. `entities` are names that it shares with others."""

    id: str
    text: str
    written_on: date
    entities: tuple[str, ...] = ()


class Store(Protocol):
    def add(self, memos: Sequence[Memo]) -> None: ...

    def search(self, query: str, k: int) -> list[str]:
        """The ids of at most `k` memos, best first."""

    def close(self) -> None: ...


class BackendDown(Exception):
    """The memory did not work, so whatever relied on it was not measured."""


class RankedStore:
    def __init__(self, ranker: Ranker) -> None:
        self._ranker, self._memos = ranker, list[Memo]()

    def add(self, memos: Sequence[Memo]) -> None:
        self._memos += memos
        self._rank = self._ranker([memo.text for memo in self._memos])

    def search(self, query: str, k: int) -> list[str]:
        return [self._memos[position].id for position in self._rank(query)[:k]] if self._memos else []

    def close(self) -> None:
        self._memos.clear()


@contextmanager
def as_backend_failure() -> Iterator[None]:
    """A backend may raise anything."""
    try:
        yield
    except BackendDown:
        raise
    except Exception as error:
        raise BackendDown(" ".join(f"{type(error).__name__}: {error}".split())[:300]) from None


def proven_store(open_store: Callable[[], Store], memos: Sequence[Memo]) -> Store:
    """A store with these memos alone. A canary goes into one store and is found; the next must then hold nothing."""
    canary = Memo("canary", f"The canary of this trial is called {uuid.uuid4().hex}.", date(2000, 1, 1))
    with as_backend_failure():
        with closing(open_store()) as earlier:
            earlier.add([canary])
            if not earlier.search(canary.text, 1):
                raise BackendDown("it did not find what was just stored")
        store = open_store()
        try:
            if store.search(canary.text, 1):
                raise BackendDown("a new store was not empty")
            store.add(memos)
            if not store.search(memos[0].text, 1):
                raise BackendDown("it found none of the trial's memories")
        except BaseException:
            store.close()
            raise
    return store
