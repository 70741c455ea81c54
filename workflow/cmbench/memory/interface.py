"""The memory interface, and the proof that a store is alive and starts empty.

Products import this module in their own environments, so it needs the standard library alone.
"""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from typing import Any, Protocol

from cmbench.errors import UserError

_ERROR_CHARACTERS = 2000
# Given texts, a function from a query to the positions of those that it finds, best first.
Ranker = Callable[[Sequence[str]], Callable[[str], list[int]]]


@dataclass(frozen=True)
class Memo:
    """One thing remembered. `entities` are names that it shares with others, and no `readers` means everyone.

    `governance` is for a product's metadata. `record` is the row of the record table, where it comes from one.
    A memo that `is_message` is given to a user's memory as dated text from a team, with no other field.
    """

    id: str
    text: str
    written_on: date
    entities: tuple[str, ...] = ()
    writer: str = "unknown"
    source: str = ""
    title: str = ""
    valid_from: date | None = None
    valid_to: date | None = None
    readers: tuple[str, ...] = ()
    governance: str = ""
    record: Mapping[str, Any] = field(default_factory=dict, compare=False)
    is_message: bool = False

    @property
    def given(self) -> dict[str, Any]:
        """The dict that a user's own memory is given."""
        message = {"record_id": self.id, "text": self.text, "team": self.writer, "written_on": self.written_on}
        return message if self.is_message else self.columns

    @property
    def columns(self) -> dict[str, Any]:
        """The memo as a row of the record table, with its governance and its text."""
        concept, start = next(iter(self.entities), self.id), self.valid_from or self.written_on
        return {
            **{"record_id": self.id, "concept": concept, "subject": "note", "value": self.text, "version": 1},
            **{"valid_from": start, "valid_to": self.valid_to, "written_on": self.written_on, "team": self.writer},
            **{"source": self.source, "supersedes": "", "release_to": list(self.readers)},
            **{"owner": "", "role": "", "rule": "", "text": self.text, **self.record},
        }


@dataclass(frozen=True)
class Scope:
    """The day that a search is about, and who asks, if anyone. A backend applies as much of it as its filters can.

    With `raw`, the hits of a user's own memory are neither cut to k nor traced to their memos.
    """

    day: date
    reader: str = ""
    raw: bool = False


@dataclass(frozen=True)
class Hit:
    """One result of a search. `id` is its memo's, or empty if there is none. `fields` is the product's own record.

    `governance` is the memo's, as the product handed it back. An `inferred` id is our guess from the text.
    """

    id: str
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    governance: str = ""
    inferred: bool = False


class Store(Protocol):
    """One memory's records. It may also have `release` and `transfer`, which return False as `forget` does."""

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        """Store the memos. With `extract`, the product's own model pipeline decides what is kept."""

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        """Return at most `k` hits, best first."""

    def forget(self, memo_id: str) -> bool:
        """Delete a memo. Returns False if the memory has no way to."""

    def close(self) -> None: ...


class BackendDown(Exception):
    """The memory did not work, so whatever relied on it was not measured."""


class RankedStore:
    def __init__(self, ranker: Ranker) -> None:
        self._ranker, self._memos = ranker, list[Memo]()

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        self._memos += memos
        self._rank = self._ranker([memo.text for memo in self._memos])

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        best = self._rank(query)[:k] if self._memos else []
        return [Hit(memo.id, memo.text, {}, memo.governance) for memo in (self._memos[n] for n in best)]

    def forget(self, memo_id: str) -> bool:
        kept, self._memos = [memo for memo in self._memos if memo.id != memo_id], []
        if kept:
            self.add(kept)
        return True

    def close(self) -> None:
        self._memos.clear()


def in_a_line(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    worded = isinstance(error, BackendDown | UserError)
    return " ".join((str(error) if worded else f"{type(error).__name__}: {error}")[:_ERROR_CHARACTERS].split())


@contextmanager
def as_backend_failure() -> Iterator[None]:
    """A backend may raise anything."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise BackendDown(in_a_line(error)[:300]) from None


def pauses(timeout: float, first: float = 0.05) -> Iterator[None]:
    """Yield after each of a series of growing pauses, until `timeout` seconds have passed."""
    end, pause = time.monotonic() + timeout, first
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(2 * pause, 1)
        yield


def proven_store(
    open_store: Callable[[], Store], memos: Sequence[Memo], *, extract: bool = False, timeout: float = 0
) -> Store:
    """Open a store and fill it, after a test record (a canary) was found in one store and not in the next.

    The canary is never extracted, so that nothing is spent on a dead backend. A late index gets `timeout` seconds.
    """
    name = uuid.uuid4().hex
    canary = Memo("canary", f"The canary of this trial is called {name}.", date(2000, 1, 1), record={"value": name})
    with as_backend_failure():
        with closing(open_store()) as earlier:
            earlier.add([canary])
            hits = (hit for _ in chain([None], pauses(timeout)) for hit in earlier.search(canary.text, 1))
            if not any(hit.id in (canary.id, "") for hit in hits):  # it may be reworded
                raise BackendDown("its search did not find what was just stored")
        store = open_store()
        try:
            if store.search(canary.text, 1):
                raise BackendDown("a new store was not empty, and no two may share their records")
            if memos:
                store.add(memos, extract=extract)
            if memos and not any(store.search(m.text, 1) for _ in chain([None], pauses(timeout)) for m in memos):
                raise BackendDown("it found none of the memories that it was given")
        except BaseException:
            store.close()
            raise
    return store
