"""Waiting for a memory that indexes late. The clock is scripted, so nothing sleeps."""

import time
from datetime import date

import pytest

from cmbench.memory.indexing import wait_until_indexed
from cmbench.memory.interface import BackendDown, Hit, Memo

MEMOS = [Memo(f"M{n}", f"note {n}", date(2026, 1, 1)) for n in range(100)]


@pytest.fixture
def searches(monkeypatch):
    """The times of the searches, by a clock that only sleeping moves."""
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))
    return []


def waited(searches, ready_at, timeout=120, hit=lambda memo: Hit(memo.id, memo.text)):
    def search(query, k, scope):
        searches.append(now := time.monotonic())
        return [hit(memo) for n, memo in enumerate(MEMOS) if memo.text == query and ready_at(n) <= now]

    wait_until_indexed(search, MEMOS, timeout)
    return time.monotonic()


def test_a_prompt_memory_is_searched_once(searches):
    assert waited(searches, lambda n: 0) == 0 and len(searches) == 1


@pytest.mark.parametrize(
    "ready_at",
    [lambda n: 0.5, lambda n: 30, lambda n: n / 2, lambda n: 1 + n // 40 * 3, lambda n: 1 + (n % 3 == 1)],
    ids=["soon", "late", "one by one", "in batches", "out of order"],
)
def test_a_late_memory_is_waited_for_and_little_longer(searches, ready_at):
    assert 0 <= waited(searches, ready_at) - max(map(ready_at, range(100))) < 4


def test_so_is_one_that_rewords_its_records(searches):
    assert 5 <= waited(searches, lambda n: 5, hit=lambda memo: Hit("", "something")) < 20


def test_a_record_that_never_turns_up_does_not_take_the_whole_timeout(searches):
    assert waited(searches, lambda n: 1000 * (n == 99)) < 4 and len(searches) < 60


def test_one_that_is_still_indexing_at_the_timeout_is_not_judged(searches):
    with pytest.raises(BackendDown, match="still indexing after 10 seconds"):
        waited(searches, lambda n: n / 2, timeout=10)
