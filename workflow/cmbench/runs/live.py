"""Asking a model call by call, and storing each reply as it arrives."""

import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from typing import Never

from tqdm import tqdm

from cmbench.config import RunConfig
from cmbench.errors import UserError
from cmbench.models.calls import CallFailed, Model
from cmbench.runs.instrument import Cell
from cmbench.runs.journal import Journal
from cmbench.runs.money import Budget
from cmbench.runs.retry import with_retries
from cmbench.runs.store import RESPONSES, Run

_FAILURES_IN_AN_OUTAGE = 16


def progress_bar(run: Run, left: int) -> "tqdm[Never]":
    total, interval = len(run.instrument.cells), 0.2 if sys.stderr.isatty() else 10
    layout = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} calls{postfix}, {remaining} left"
    return tqdm(desc=run.folder.name, total=total, initial=total - left, mininterval=interval, bar_format=layout)


class LiveCollector:
    def __init__(self, config: RunConfig, run: Run, model: Model, budget: Budget) -> None:
        self._config, self._run, self._model, self._budget = config, run, model, budget
        self._journal = Journal(run.folder / RESPONSES)
        self._stop = threading.Event()
        self._error: UserError | None = None
        self._failures: dict[Cell, str] = {}
        self._failed_in_a_row = 0

    def collect(self, cells: Sequence[Cell]) -> dict[Cell, str]:
        """Ask for each cell, and return why those that failed did. One call per arm goes first, to warm its cache."""
        warming = {cell.arm: cell for cell in reversed(cells)}
        waves = [deque(cell for cell in cells if (warming[cell.arm] == cell) == first) for first in (True, False)]
        with (
            self._interruptible(),
            progress_bar(self._run, len(cells)) as bar,
            ThreadPoolExecutor(self._config.concurrency) as pool,
        ):
            for wave in waves:
                self._send(wave, pool, bar)
                if wave and not self._stop.is_set():
                    self._halt(self._budget.exhausted(sum(map(len, waves))))
        if self._error:
            raise self._error
        return self._failures

    def _send(self, queue: deque[Cell], pool: ThreadPoolExecutor, bar: "tqdm[Never]") -> None:
        flying: dict[Future[float], Cell] = {}
        while True:
            while queue and len(flying) < self._config.concurrency and not self._stop.is_set():
                if not self._budget.hold(queue[0], self._run.instrument.request(queue[0])):
                    break
                cell = queue.popleft()
                flying[pool.submit(self._ask, cell)] = cell
            if not flying:
                return
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                self._settle(flying.pop(future), future)
                bar.set_postfix_str(f"${self._budget.spent:.4f} spent, {len(self._failures)} failed", refresh=False)
                bar.update()

    def _ask(self, cell: Cell) -> float:
        request, start = self._run.instrument.request(cell), time.monotonic()
        reply = with_retries(lambda: self._model.ask(request), self._config, self._stop)
        usd = self._budget.charge(request, reply.usage)
        self._journal.append(self._run.response(cell, reply, seconds=round(time.monotonic() - start, 3), usd=usd))
        return usd

    def _settle(self, cell: Cell, future: Future[float]) -> None:
        usd = 0.0
        try:
            usd, self._failed_in_a_row = future.result(), 0
        except UserError as error:
            self._halt(error)
        except CallFailed as failure:
            self._failures[cell] = str(failure)
            self._failed_in_a_row += failure.transient
            if self._failed_in_a_row >= max(_FAILURES_IN_AN_OUTAGE, 2 * self._config.concurrency):
                self._stop.set()
        self._budget.settle(cell, usd)

    def _halt(self, error: UserError) -> None:
        self._error = self._error or error
        self._stop.set()

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Ctrl-C sends nothing more but waits for the calls in flight, which are paid for. A second one quits."""
        signals = (signal.SIGINT, signal.SIGTERM)

        def wind_down(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            self._halt(UserError("Interrupted. Every reply received is stored; collect again to go on."))

        previous = [signal.signal(number, wind_down) for number in signals]
        try:
            yield
        finally:
            for number, handler in zip(signals, previous, strict=True):
                signal.signal(number, handler)
