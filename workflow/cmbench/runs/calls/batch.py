"""Collecting through Message Batches, without ever submitting a request twice.

batches.jsonl notes each step: `submitting` before a batch is sent, `submitted` with its id, and `collected`.
"""

import sys
import time
import uuid
from collections import deque
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.failures import CallFailed
from cmbench.models.messages import BatchModel, Reply, Request
from cmbench.models.retry import with_retries
from cmbench.runs import journal
from cmbench.runs.calls.budget import Budget
from cmbench.runs.calls.one_by_one import progress_bar
from cmbench.runs.calls.truncation import ContextTooSmall, TruncationDetector
from cmbench.runs.folder import BATCHES, RESPONSES, Run
from cmbench.runs.instrument import Cell, sha256

# The API takes 100,000 requests or 256 MB. JSON escapes can triple the size of text that is not ASCII.
_MOST_REQUESTS, _MOST_BYTES = 100_000, 80_000_000
_CLOCK_SKEW = timedelta(minutes=10)
_LONGEST_POLL = 60


class BatchCollector:
    def __init__(
        self, config: RunConfig, run: Run, model: BatchModel, budget: Budget, cuts: TruncationDetector
    ) -> None:
        self._config, self._run, self._model, self._budget = config, run, model, budget
        self._steps, self._responses = journal.Journal(run.folder / BATCHES), journal.Journal(run.folder / RESPONSES)
        self._cuts, self._too_small = cuts, list[ContextTooSmall]()
        self._wanted: dict[str, Cell] = {}
        self._failures: dict[Cell, str] = {}
        # Two runs of one design on one account must not take each other's replies.
        self._salt = next((step["salt"] for step in self._history() if "salt" in step), uuid.uuid4().hex)

    def reattach(self, cells: Sequence[Cell]) -> dict[Cell, str]:
        """Store the results of batches that were submitted earlier, and send nothing."""
        self._wanted = {self._custom_id(cell): cell for cell in cells}
        try:
            self._find_unacknowledged()
            self._drain()
        except CallFailed as failure:
            raise UserError(f"The batch service failed ({failure}). Collect again to reattach.") from None
        if self._too_small:
            raise self._too_small[0]
        return self._failures

    def collect(self, cells: Sequence[Cell]) -> dict[Cell, str]:
        """Submit as much as the budget covers at worst, take the results in, and repeat."""
        queue = deque(cells)
        while queue:
            batch, size = dict[Cell, Request](), 0
            while queue and len(batch) < _MOST_REQUESTS and size < _MOST_BYTES:
                request = self._run.instrument.request(queue[0])
                if not self._budget.hold(queue[0], request):
                    break
                batch[queue.popleft()] = request
                size += request.size
            if not batch:
                raise self._budget.exhausted(len(queue))
            acknowledged = self._submit({self._custom_id(cell): request for cell, request in batch.items()})
            self.reattach(list(batch))
            if not acknowledged:  # the batch that was found may have been a stranger's
                queue.extend(self._wanted.values())
            for cell in batch:
                self._budget.settle(cell, 0)
        return self._failures

    def _custom_id(self, cell: Cell) -> str:
        return sha256(f"{self._salt} {cell.track} {cell} {self._run.instrument.request_hashes[cell]}")

    def _history(self) -> list[dict[str, Any]]:
        return [step for _, step in journal.read(self._run.folder / BATCHES)]

    def _submit(self, requests: dict[str, Request]) -> bool:
        """Submit a batch, and return whether the service acknowledged this very one."""

        def once() -> bool:
            if self._find_unacknowledged():  # a failed attempt may still have created the batch
                return False
            intent = {"step": "submitting", "requests": len(requests), "salt": self._salt, "time": journal.now()}
            self._steps.append(intent)
            self._steps.append({"step": "submitted", "batch_id": self._model.submit(requests)})
            return True

        try:
            return with_retries(once, self._config)
        except CallFailed as failure:
            raise UserError(f"The batch could not be submitted ({failure}). Collect again to retry.") from None

    def _find_unacknowledged(self) -> bool:
        """Look for a batch whose id never reached the disk. A stranger's is harmless: its custom ids match nothing."""
        history = self._history()
        if not history or history[-1]["step"] != "submitting":
            return False
        start, size = datetime.fromisoformat(history[-1]["time"]) - _CLOCK_SKEW, history[-1]["requests"]
        known = {step.get("batch_id") for step in history}
        found = [
            b for b in with_retries(lambda: self._model.batches_since(start, size), self._config) if b not in known
        ]
        for batch_id in found:
            self._steps.append({"step": "submitted", "batch_id": batch_id})
        if not found:
            self._steps.append({"step": "not created"})
        return bool(found)

    def _drain(self) -> None:
        last_step = {step["batch_id"]: step["step"] for step in self._history() if "batch_id" in step}
        for batch_id in (batch_id for batch_id, step in last_step.items() if step == "submitted"):
            self._take_in(batch_id)
            self._steps.append({"step": "collected", "batch_id": batch_id})

    def _take_in(self, batch_id: str) -> None:
        print(f"Waiting for batch {batch_id}. It is safe to stop, and collect again later.", file=sys.stderr)
        pause = 0.25
        while not with_retries(lambda: self._model.has_ended(batch_id), self._config):
            time.sleep(pause := min(pause * 1.5, _LONGEST_POLL))
        with progress_bar(self._run, len(self._wanted)) as bar:

            def read_results() -> None:
                for custom_id, outcome in self._model.results(batch_id):
                    if (cell := self._wanted.pop(custom_id, None)) is None:
                        continue
                    if isinstance(outcome, str):
                        self._failures[cell] = outcome
                    else:
                        self._keep(cell, outcome, batch_id)
                    bar.set_postfix_str(f"${self._budget.spent:.4f} spent", refresh=False)
                    bar.update()

            with_retries(read_results, self._config)

    def _keep(self, cell: Cell, reply: Reply, batch_id: str) -> None:
        usd = self._budget.charge(request := self._run.instrument.request(cell), reply.usage)
        line = self._run.response(cell, {**reply.stored, "time": journal.now(), "batch_id": batch_id, "usd": usd})
        try:
            self._cuts.check(request, line)
            self._responses.append(line)
        except ContextTooSmall as error:  # the rest of the batch is paid for, so it is taken in first
            self._too_small.append(error)
        self._budget.settle(cell, usd)
