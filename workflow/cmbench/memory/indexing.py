"""Waiting for a memory that indexes its records some time after it has taken them."""

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence

from cmbench.memory.interface import BackendDown, Hit, Memo, Scope, pauses
from cmbench.memory.quoted_records import Tracer

GRACE = 2.0  # seconds in which a memory that has never been late may still catch up
_HITS = 10
_AHEAD = 3  # records that are tried together, since a memory may rightly hold one back, such as a rival's

Searching = Callable[[str, int, Scope], list[Hit]]


def scope_of(memo: Memo) -> Scope:
    """A day and a reader for which a memory may return a record."""
    return Scope(memo.valid_from or memo.written_on, next(iter(memo.readers), memo.writer))


def wait_until_indexed(search: Searching, memos: Sequence[Memo], timeout: float) -> None:
    """Return once the last record can be found, or no more are turning up. A prompt memory is searched once.

    Raises `BackendDown` if they still are after `timeout` seconds.
    """
    if not (memos and timeout):
        return
    tracer, seen = Tracer(memos), set[str]()

    def found(memo: Memo) -> bool:
        hits = search(memo.text, _HITS, scope_of(memo))
        seen.update(hit.id or hit.text for hit in hits)
        return any(memo.id == hit.id or memo.id in tracer.quoted(hit.text) for hit in hits)

    def indexed(known: int) -> int:
        """How many records have turned up, if they do so in the order of writing."""
        if found(memos[-1]):
            return len(memos)

        def is_beyond(place: int) -> bool:
            return not any(map(found, memos[place : place + _AHEAD]))

        return known if is_beyond(known) else bisect_left(range(len(memos) - 1), True, known, key=is_beyond)

    start = changed = time.monotonic()
    count, lag = indexed(0), 0.0
    for _ in pauses(timeout, first=0.25) if count < len(memos) else ():
        before, now = (count, len(seen)), time.monotonic()
        count = indexed(count)
        if (count, len(seen)) != before:  # a memory that rewords its records shows only that there are more
            changed, lag = now, max(lag, now - changed)
        if count == len(memos):
            time.sleep(max(0, min(GRACE, 2 * lag, start + timeout - now)))  # for those that are indexed out of order
            return
        if seen and now - changed > GRACE + 2 * lag:
            return
    if lag:
        raise BackendDown(f"it was still indexing after {timeout:g} seconds. Give the product a longer `timeout`")
