"""Asking a model call by call, and storing each reply as it arrives."""

import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Never

from tqdm import tqdm

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.calls import CallFailed, Model
from cmbench.runs.budget import Budget
from cmbench.runs.instrument import Cell
from cmbench.runs.interrupts import interruptible
from cmbench.runs.journal import Journal
from cmbench.runs.retry import with_retries
from cmbench.runs.store import Run

_FAILURES_IN_AN_OUTAGE = 16


def progress_bar(run: Run, left: int) -> "tqdm[Never]":
    total, interval = len(run.instrument.cells), 0.2 if sys.stderr.isatty() else 10
    layout = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} calls{postfix}, {remaining} left"
    return tqdm(desc=run.folder.name, total=total, initial=total - left, mininterval=interval, bar_format=layout)


class LiveCollector:
    def __init__(self, config: RunConfig, run: Run, model: Model, budget: Budget, journal: Journal) -> None:
        self._config, self._run, self._model, self._budget = config, run, model, budget
        self._journal = journal
        self._stop = threading.Event()
        self._error: UserError | None = None
        self._failures: dict[Cell, str] = {}
        self._failed_in_a_row = 0

    def collect(self, cells: Sequence[Cell]) -> dict[Cell, str]:
        """Ask for each cell, and return why those that failed did. One call per context goes first, to cache it."""
        warming = set({self._run.instrument.context_of(cell): cell for cell in reversed(cells)}.values())
        waves = [deque(cell for cell in cells if (cell in warming) == first) for first in (True, False)]
        with (
            interruptible(self._halt),
            progress_bar(self._run, len(cells)) as bar,
            ThreadPoolExecutor(self._config.concurrency) as pool,
        ):
            for wave in waves:
                while self._send(wave, pool, bar):
                    self._drop_what_is_down(wave, pool, bar)
                if wave and not self._stop.is_set():
                    self._halt(self._budget.exhausted(sum(map(len, waves))))
        if self._error:
            raise self._error
        return self._failures

    def _drop_what_is_down(self, queue: deque[Cell], pool: ThreadPoolExecutor, bar: "tqdm[Never]") -> None:
        """Try one call of each track and arm, so that calls which always fail cannot hold the others back."""
        probes = {(cell.track, cell.arm): cell for cell in queue}
        unsent, self._failed_in_a_row = deque(probes.values()), -len(probes)
        self._send(unsent, pool, bar)
        sent, self._failed_in_a_row = set(probes.values()) - set(unsent), 0
        kept = [cell for cell in queue if cell not in sent and probes[cell.track, cell.arm] not in self._failures]
        queue.clear()
        queue.extend(kept)

    def _send(self, queue: deque[Cell], pool: ThreadPoolExecutor, bar: "tqdm[Never]") -> bool:
        """Return whether calls were held back because too many in a row had failed."""
        flying: dict[Future[float], Cell] = {}
        while True:
            outage = self._failed_in_a_row >= max(_FAILURES_IN_AN_OUTAGE, 2 * self._config.concurrency)
            while queue and len(flying) < self._config.concurrency and not (outage or self._stop.is_set()):
                if not self._budget.hold(queue[0], self._run.instrument.request(queue[0])):
                    break
                cell = queue.popleft()
                flying[pool.submit(self._ask, cell)] = cell
            if not flying:
                return outage and bool(queue) and not self._stop.is_set()
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                self._settle(flying.pop(future), future)
                bar.set_postfix_str(f"${self._budget.spent:.4f} spent, {len(self._failures)} failed", refresh=False)
                bar.update()

    def _ask(self, cell: Cell) -> float:
        request, start = self._run.instrument.request(cell), time.monotonic()
        reply = with_retries(lambda: self._budget.attempt(request, self._model.ask), self._config, self._stop)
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
        self._budget.settle(cell, usd)

    def _halt(self, error: UserError) -> None:
        self._error = self._error or error
        self._stop.set()
