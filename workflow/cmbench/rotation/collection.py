"""Runs the fleets that a run still lacks, within its spend cap, reusing the model's stored replies."""

import sys
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from cmbench import models
from cmbench.config.fleets import FleetConfig
from cmbench.config.live_arms import code_digest
from cmbench.errors import UserError
from cmbench.memory.extraction import Extractor
from cmbench.memory.interface import BackendDown
from cmbench.models.failures import CallFailed
from cmbench.models.messages import Model, Reply
from cmbench.rotation.arms import Arm, Recall
from cmbench.rotation.cost_estimate import plan
from cmbench.rotation.fleet import Fleet
from cmbench.rotation.layout import OUTCOMES, TOOLS
from cmbench.rotation.run_folder import Entry, FleetCell, FleetRun, Turn, open_fleet_run, restart_cut_fleets
from cmbench.rotation.sandbox import open_sandbox
from cmbench.runs import journal
from cmbench.runs.calls.budget import LOST, Budget
from cmbench.runs.calls.buyer import AllCallsFailed, Buyer
from cmbench.runs.calls.collection import say_why
from cmbench.runs.calls.truncation import TruncationDetector
from cmbench.runs.folder import CUT, RESPONSES
from cmbench.runs.interrupts import interruptible


def collect(config: FleetConfig, folder: Path) -> str:
    """Run the fleets that a locked run lacks, and return why any is not measured."""
    run, cuts = open_fleet_run(folder), TruncationDetector(config.run, folder / CUT)
    cuts.review((run.conversation(turn), line) for turn, line in run.responses.items())
    restart_cut_fleets(folder)
    run = open_fleet_run(folder)
    with models.connect(config.run, run.manifest["provenance"]) as model:
        return say_why(_Collector(config, folder, run, model, cuts).collect())


class _Stopped(Exception):
    """The whole collection is ending."""


class _Collector:
    def __init__(
        self, config: FleetConfig, folder: Path, run: FleetRun, model: Model, cuts: TruncationDetector
    ) -> None:
        self._config, self._run, self._sandbox = config.run, run, open_sandbox(confined=config.sandbox)
        self._budget = Budget(config.run, self._run.paid, folder / LOST)
        self._journals = {name: journal.Journal(folder / name) for name in (RESPONSES, TOOLS, OUTCOMES)}
        self._calls = ThreadPoolExecutor(config.run.concurrency)
        self._stop, self._errors = threading.Event(), list[UserError]()
        self._products = config.products
        self._code = {name: code_digest(product) for name, product in config.products.items()}
        self._buyer = Buyer(config.run, model, self._budget, cuts, self._stop, len(run.paid))
        self._extractor = Extractor(config.run, self._buyer, self._budget, folder, run.extractions, self._stop)
        self._failure: CallFailed | None = None
        self._calls_left = plan(config, self._run)["calls_left"]

    def collect(self) -> Counter[str]:
        left, causes = [cell for cell in self._run.cells if not self._run.judged(cell)], Counter[str]()
        # Fleets that failed before go last, so that those which always fail are not taken for a dead server.
        begun = {FleetCell(turn.trial, turn.arm) for turn in self._run.responses}
        cells = [cell for cell in left if cell not in begun] + [cell for cell in reversed(left) if cell in begun]
        at_once = max(1, self._config.concurrency // len(self._run.agents))
        layout = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} fleets{postfix}, {remaining} left"
        with (
            interruptible(self._halt),
            self._calls,
            ThreadPoolExecutor(at_once) as fleets,
            tqdm(desc=self._config.name, total=len(cells), bar_format=layout) as bar,
        ):
            for cell, cause in zip(cells, fleets.map(self._fleet, cells), strict=True):
                if cause:
                    causes[cause] += 1
                    bar.write(f"Trial {cell.trial}, arm {cell.arm}, is not measured: {cause}", file=sys.stderr)
                bar.set_postfix_str(f"${self._budget.spent:.4f} spent", refresh=False)
                bar.update()
        if self._errors:
            raise self._errors[0]
        if self._failure and not self._run.responses and not self._run.outcomes:
            raise AllCallsFailed(self._config, self._failure)
        return causes

    def _fleet(self, cell: FleetCell) -> str | None:
        """Run one fleet. Return why it was not measured, unless it was or the collection is ending."""
        try:
            try:
                self._go_on()
                outcome = Fleet(self._run, cell, self._sandbox, self._recall, self._buy, self._keep).work()
            except BackendDown as down:
                outcome = {"not_measured": f"its memory failed: {down}"}
            self._run.outcomes[cell] = entry = {**cell._asdict(), **outcome, "time": journal.now()}
            self._journals[OUTCOMES].append(entry)
            return outcome.get("not_measured")
        except CallFailed as failure:
            self._failure = failure
            return f"a call got no reply ({failure}); collect again to go on"
        except UserError as error:
            self._halt(error)
        except _Stopped:
            pass
        except BaseException:
            self._stop.set()
            raise
        return None

    def _recall(self, cell: FleetCell) -> Recall:
        arm, complete = Arm.named(cell.arm), self._extractor.for_store(cell._asdict())
        return Recall(arm, self._run.trials[cell.trial], self._products.get(arm.backend), complete)

    def _buy(self, turns: Sequence[Turn]) -> None:
        calls = [self._calls.submit(self._ask, turn) for turn in turns]
        wait(calls)
        for call in sorted(calls, key=lambda call: isinstance(call.exception(), _Stopped)):  # a cause comes first
            call.result()

    def _ask(self, turn: Turn) -> None:
        self._go_on()
        conversation = self._run.conversation(turn)
        about = {**turn._asdict(), "request_hash": self._run.request_hash(conversation)}

        def keep(reply: Reply, line: Entry) -> None:
            entry = line | {"tool_calls": [asdict(call) for call in reply.calls]}
            self._journals[RESPONSES].append(entry := entry | ({"thinking": reply.thinking} if reply.thinking else {}))
            self._run.responses[turn] = entry
            self._calls_left -= 1

        try:
            if not self._budget.hold(turn, conversation):
                raise self._budget.exhausted(self._calls_left)
            self._buyer.buy(turn, conversation, about, keep)
        except AllCallsFailed as error:
            self._stop.set()
            raise error.failure from None
        except UserError as error:
            self._halt(error)
            raise

    def _keep(self, turn: Turn, results: Entry) -> None:
        code = self._code.get(Arm.named(turn.arm).backend)
        self._journals[TOOLS].append(entry := {**turn._asdict(), **results, **({"code": code} if code else {})})
        self._run.results[turn] = entry

    def _go_on(self) -> None:
        if self._stop.is_set():
            raise _Stopped

    def _halt(self, error: UserError) -> None:
        self._errors.append(error)
        self._stop.set()
