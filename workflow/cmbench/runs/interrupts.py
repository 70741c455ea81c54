"""Handling Ctrl-C while model calls are in flight."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cmbench.errors import UserError


@contextmanager
def interruptible(halt: Callable[[UserError], None]) -> Iterator[None]:
    """Turn Ctrl-C into a stop that waits for the calls in flight, which are paid for. A second one quits."""
    signals = (signal.SIGINT, signal.SIGTERM)

    def wind_down(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        halt(UserError("Interrupted. Every reply received is stored; collect again to go on."))

    previous = [signal.signal(number, wind_down) for number in signals]
    try:
        yield
    finally:
        for number, handler in zip(signals, previous, strict=True):
            signal.signal(number, handler)
