"""Asking a model call by call, and storing each reply as it arrives."""

import sys
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Never

from tqdm import tqdm

from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.failures import CallFailed
from cmbench.models.messages import Model
from cmbench.runs.calls.budget import Budget
from cmbench.runs.calls.buyer import AllCallsFailed, Buyer
from cmbench.runs.calls.truncation import TruncationDetector
from cmbench.runs.folder import RESPONSES, Run
from cmbench.runs.instrument import Cell
from cmbench.runs.interrupts import interruptible
from cmbench.runs.journal import Journal, read

_FAILURES_IN_AN_OUTAGE = 16
_MOST_CAUSES_SHOWN = 3


def progress_bar(run: Run, left: int) -> "tqdm[Never]":
    total, interval = len(run.instrument.cells), 0.2 if sys.stderr.isatty() else 10
    layout = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} calls{postfix}, {remaining} left"
    return tqdm(desc=run.folder.name, total=total, initial=total - left, mininterval=interval, bar_format=layout)


class CallCollector:
    def __init__(
        self, config: RunConfig, run: Run, model: Model, budget: Budget, cuts: TruncationDetector, journal: Journal
    ) -> None:
        self._config, self._run, self._budget, self._journal = config, run, budget, journal
        # What the shards hold is of this collection, though it came from another job or from this one's first attempt.
        self._stop, earlier = threading.Event(), sum(1 for _ in read(run.folder / RESPONSES))
        self._buyer = Buyer(config, model, budget, cuts, self._stop, earlier)
        self._error: UserError | None = None
        self._failures: dict[Cell, CallFailed] = {}
        self._failed_in_a_row, self._causes = 0, set[str]()

    def collect(self, cells: Sequence[Cell]) -> dict[Cell, str]:
        """Ask for each cell, and return why those that failed did."""
        waves = self._waves(cells)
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
        if self._failures and (self._buyer.server_down or self._config.shards == 1) and not self._run.responses():
            raise AllCallsFailed(self._config, next(iter(self._failures.values())))
        return {cell: str(failure) for cell, failure in self._failures.items()}

    def _waves(self, cells: Sequence[Cell]) -> list[deque[Cell]]:
        """Order the cells for the cache: one call per context first, or a few contexts at a time if it is small."""
        instrument, most = self._run.instrument, PROVIDERS[self._config.provider].contexts_cached
        context_of, tracks = instrument.context_of, list(dict.fromkeys(cell.track for cell in cells))
        # By the whole run's shuffled order, so that the groups are random, and the same when it is resumed.
        place = {context: n for n, context in enumerate(dict.fromkeys(map(context_of, instrument.cells)))}
        if most and len(place) > most:
            return [deque(sorted(cells, key=lambda cell: (tracks.index(cell.track), place[context_of(cell)] // most)))]
        ends = [{context_of(cell): cell for cell in order} for order in (reversed(cells), cells)]
        # From either end in turn, so that a track which always fails is not taken for a dead server.
        warming = {ends[n % 2][context] for n, context in enumerate(ends[1])}
        return [deque(cell for cell in cells if (cell in warming) == first) for first in (True, False)]

    def _drop_what_is_down(self, queue: deque[Cell], pool: ThreadPoolExecutor, bar: "tqdm[Never]") -> None:
        """Try one call of each track and arm, so that calls which always fail cannot hold the others back.

        Where nothing has had a reply, try only the last: a resumed run begins with the calls that failed before.
        """
        probes = {(cell.track, cell.arm): cell for cell in ([queue[-1]] if self._buyer.server_down else queue)}
        self._send(unsent := deque(probes.values()), pool, bar, probing=True)
        if self._buyer.server_down:
            self._stop.set()
        sent, self._failed_in_a_row = set(probes.values()) - set(unsent), 0
        down = {where for where, cell in probes.items() if cell in self._failures}
        kept = [cell for cell in queue if cell not in sent and (cell.track, cell.arm) not in down]
        queue.clear()
        queue.extend(kept)

    def _send(self, queue: deque[Cell], pool: ThreadPoolExecutor, bar: "tqdm[Never]", *, probing: bool = False) -> bool:
        """Send the queued calls, and return whether some were held back after too many failures in a row."""
        flying: dict[Future[None], Cell] = {}
        most = max(_FAILURES_IN_AN_OUTAGE, 2 * self._config.concurrency)
        while True:
            outage = not probing and (self._buyer.server_down or self._failed_in_a_row >= most)
            while queue and len(flying) < self._config.concurrency and not (outage or self._stop.is_set()):
                if not self._budget.hold(queue[0], self._run.instrument.request(queue[0])):
                    break
                cell = queue.popleft()
                flying[pool.submit(self._ask, cell)] = cell
            if not flying:
                return outage and bool(queue) and not self._stop.is_set()
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                self._settle(flying.pop(future), future, bar)
                bar.set_postfix_str(f"${self._budget.spent:.4f} spent, {len(self._failures)} failed", refresh=False)
                bar.update()

    def _ask(self, cell: Cell) -> None:
        request = self._run.instrument.request(cell)
        self._buyer.buy(cell, request, self._run.response(cell, {}), lambda _, line: self._journal.append(line))

    def _settle(self, cell: Cell, future: Future[None], bar: "tqdm[Never]") -> None:
        try:
            future.result()
            self._failed_in_a_row = 0
        except AllCallsFailed as error:
            self._failures[cell] = error.failure
        except UserError as error:
            self._halt(error)
        except CallFailed as failure:
            if str(failure) not in self._causes and len(self._causes) < _MOST_CAUSES_SHOWN:
                self._causes.add(str(failure))
                bar.write(f"No reply to {cell}: {failure}", file=sys.stderr)
            self._failures[cell] = failure
            self._failed_in_a_row += 1

    def _halt(self, error: UserError) -> None:
        self._error = self._error or error
        self._stop.set()
