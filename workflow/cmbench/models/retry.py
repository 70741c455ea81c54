"""Retries with bounded waits, and one pace for all the calls that share a rate limit."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from cmbench.config.runs import RunConfig
from cmbench.models.failures import CallFailed, RateLimited

T = TypeVar("T")
_FIRST_GAP, _EASING = 0.05, 0.7  # seconds, and what is left of the gap after a reply


class Pace:
    """Spaces out the calls of all workers. The gap doubles after a 429, and shrinks with each reply.

    A call that gets a 429 is sent again, until the server has given nothing else for too long.
    """

    def __init__(self, run: RunConfig, stop: threading.Event) -> None:
        self._max_wait, self._stop, self._mutex = run.max_wait, stop, threading.Lock()
        # By default that outlasts a limit per minute, even at the half that a server gets until its first reply.
        self._patience, self._answered = (run.retries + 1) * max(run.max_wait, 1), False
        self._gap = self._next = self._slowed_at = 0.0
        self._in_flight = list[float]()
        self._limited_since: float | None = None
        self._given_up = False

    def send(self, action: Callable[[], T]) -> T:
        while True:
            sent = self._take_turn()
            try:
                result = action()
            except RateLimited as refusal:
                if not self._slow_down(sent, refusal.retry_after):
                    refusal.transient = False
                    raise
            else:
                with self._mutex:
                    self._gap *= _EASING
                    self._answered, self._limited_since, self._given_up = True, None, False
                return result
            finally:
                with self._mutex:
                    self._in_flight.remove(sent)

    def _take_turn(self) -> float:
        """Wait until a call may go, and return the time."""
        while True:
            with self._mutex:
                now = time.monotonic()
                if (left := self._next - now) <= 0 or self._given_up:
                    self._next = now + self._gap
                    self._in_flight.append(now)
                    return now
            if self._stop.wait(min(left, 1)):
                raise CallFailed("stopped while waiting for the rate limit", transient=False)

    def _slow_down(self, sent: float, retry_after: float) -> bool:
        """Widen the gap after a 429, and return whether to send the call again."""
        with self._mutex:
            now = time.monotonic()
            if sent >= self._slowed_at:  # calls that were in flight together count as one refusal
                self._gap, self._slowed_at = max(min(2 * self._gap, self._max_wait), _FIRST_GAP), now
            self._next = max(self._next, now + max(self._gap, min(retry_after, self._max_wait)))
            self._limited_since = self._limited_since or now
            overdue = now - self._limited_since > (self._patience if self._answered else self._patience / 2)
            # An earlier call that is still in flight may be a slow reply, for which the others are being held off.
            self._given_up |= overdue and sent == min(self._in_flight)
            return not (self._given_up or self._stop.is_set())


def with_retries(
    action: Callable[[], T], run: RunConfig, stop: threading.Event | None = None, pace: Pace | None = None
) -> T:
    """Run an action, and retry it after a transient failure. What a reply says never causes a retry."""
    import tenacity  # here, since planning and scoring import this module and call nothing

    stopped = threading.Event() if stop is None else stop

    def pause(state: Any) -> None:
        """Wait before a retry, or raise if stopped. After tenacity's own sleep it would always call again."""
        failure = state.outcome.exception()
        if stopped.wait(min(max(state.upcoming_sleep, failure.retry_after), run.max_wait)):
            raise failure

    paced = pace or Pace(run, stopped)
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: isinstance(error, CallFailed) and error.transient),
        stop=tenacity.stop_after_attempt(run.retries + 1),
        wait=tenacity.wait_exponential(0.4) + tenacity.wait_random(0, 0.2),
        before_sleep=pause,
        sleep=lambda _: None,
        reraise=True,
    )(lambda: paced.send(action))
