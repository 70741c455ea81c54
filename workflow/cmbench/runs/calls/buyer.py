"""The one way in which a model call is bought: within the budget, with retries, and only while calls can succeed."""

import threading
import time
from collections.abc import Callable, Hashable

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.failures import CallFailed, RateLimited
from cmbench.models.messages import CUT_OFF, Model, Reply, Request
from cmbench.models.retry import Pace, with_retries
from cmbench.runs.calls.budget import Budget
from cmbench.runs.calls.truncation import Asked, TruncationDetector
from cmbench.runs.folder import Response
from cmbench.runs.journal import now

_FAILURES_BEFORE_ANY_REPLY = 16
_FIRST_REPLIES = 8


class AllCallsFailed(UserError):
    """Every request of this collection has failed, this one among them."""

    def __init__(self, run: RunConfig, failure: CallFailed) -> None:
        advice = "Is the server up at base_url?" if failure.transient else "extra_body can change a request's fields."
        if isinstance(failure, RateLimited):
            advice = "Its quota may be spent. To wait longer, raise retries or max_wait."
        super().__init__(f"{run.name}: no call got a reply ({failure}). {advice}")
        self.failure = failure


class Buyer:
    """Makes model calls within a budget, from any thread. `stop` ends the waits between retries.

    `stored` counts the replies of earlier collections.
    """

    def __init__(
        self, run: RunConfig, model: Model, budget: Budget, cuts: TruncationDetector, stop: threading.Event, stored: int
    ) -> None:
        self._run, self._model, self._budget, self.cuts, self._stop = run, model, budget, cuts, stop
        self._mutex, self._failed, self._answered, self._given_up = threading.Lock(), 0, False, False
        self._cut_off, self._pace = None if stored else 0, Pace(run, stop)

    @property
    def server_down(self) -> bool:
        """Whether the server looks to be down. Calls are not retried while it does, and any reply ends that."""
        return self._given_up and not self._answered and self._failed >= _FAILURES_BEFORE_ANY_REPLY

    def buy(self, call: Hashable, asked: Asked, about: Response, keep: Callable[[Reply, Response], None]) -> None:
        """Make a call that the budget holds. `keep` stores the reply and its line, which begins with `about`."""
        start, usd = time.monotonic(), 0.0
        try:
            reply = with_retries(lambda: self._budget.attempt(asked, self._send), self._run, self._stop, self._pace)
            usd = self._budget.charge(asked, reply.usage)
            line = {**about, **reply.stored, "time": now(), "seconds": round(time.monotonic() - start, 3), "usd": usd}
            self.cuts.check(asked, line)
            keep(reply, line)
        except CallFailed as failure:
            self._given_up = True
            self._count(failure, isinstance(failure, RateLimited))  # waiting mends one, so its retries do not count
            raise
        finally:
            self._budget.settle(call, usd)
        self._refuse_if_all_cut_off(reply)

    def _send(self, asked: Asked) -> Reply:
        try:
            reply = self._model.ask(asked) if isinstance(asked, Request) else self._model.converse(asked)
        except CallFailed as failure:
            self._count(failure, not isinstance(failure, RateLimited))
            raise
        self._answered = True
        return reply

    def _count(self, failure: CallFailed, requests: int) -> None:
        with self._mutex:
            self._failed += requests
        if self.server_down:
            raise AllCallsFailed(self._run, failure)

    def _refuse_if_all_cut_off(self, reply: Reply) -> None:
        with self._mutex:
            self._cut_off = self._cut_off + 1 if self._cut_off is not None and reply.stop_reason in CUT_OFF else None
            if self._cut_off == _FIRST_REPLIES:
                raise UserError(
                    f"{self._run.name}: its first {_FIRST_REPLIES} replies were all cut off at max_tokens: "
                    f"{self._run.output_limit}, toward which reasoning counts. Declare a run under another name with a "
                    "higher max_tokens, or with less thinking. To go on as it is, collect again."
                )
