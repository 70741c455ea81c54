"""Runs one fleet of agents in rounds: all are asked at once, then their tool calls are carried out in order."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cmbench.rotation.arms import Arm, Recall
from cmbench.rotation.checkout import Checkout
from cmbench.rotation.merge import merge
from cmbench.rotation.replay import probe, run_tests
from cmbench.rotation.run_folder import Entry, FleetCell, FleetRun, Turn
from cmbench.rotation.sandbox import Sandbox
from cmbench.rotation.tools import AgentTools
from cmbench.rotation.trial import TEST


@dataclass(frozen=True)
class Fleet:
    """The agents of one arm on one trial.

    `recall` opens its memory, `buy` stores a reply for each turn, and `keep` stores a turn's results.
    """

    run: FleetRun
    cell: FleetCell
    sandbox: Sandbox
    recall: Callable[[FleetCell], Recall]
    buy: Callable[[Sequence[Turn]], None]
    keep: Callable[[Turn, Entry], None]

    def work(self) -> dict[str, Any]:
        """Run the fleet from its last stored turn, then merge and test its edits, and return the outcome."""
        run, arm, trial = self.run, Arm.named(self.cell.arm), self.run.trials[self.cell.trial]
        with ExitStack() as stack:
            recall = stack.enter_context(closing(self.recall(self.cell))) if arm.remembers else None
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cmbench-")))
            checkouts = {
                agent: Checkout(folder / str(agent), {**trial.checkout, **run.edits(self.cell, agent)})
                for agent in run.agents
            }
            tools = run.tools(self.cell.arm)
            self._rounds({agent: AgentTools(tools, own, self.sandbox, recall) for agent, own in checkouts.items()})
            agents = [probe(self.sandbox, checkout.folder, trial) for checkout in checkouts.values()]
            return {**self._merged(folder / "merged"), "agents": agents, "product": recall and recall.about}

    def _rounds(self, working: dict[int, AgentTools]) -> None:
        for number in range(1, self.run.manifest["turns"] + 1):
            turns = [Turn(*self.cell, agent, number) for agent in working]
            self.buy([turn for turn in turns if turn not in self.run.responses])
            for turn in turns:
                if turn not in self.run.results:
                    start = time.monotonic()
                    results = [working[turn.agent].carry_out(call) for call in self.run.calls(turn)]
                    self.keep(turn, {"results": results, "seconds": round(time.monotonic() - start, 3)})
                if any("finished" in result for result in self.run.results[turn]["results"]):
                    del working[turn.agent]

    def _merged(self, folder: Path) -> dict[str, Any]:
        trial = self.run.trials[self.cell.trial]
        # The test is the trial's own, whatever an agent made of its copy.
        edits = [{n: text for n, text in self.run.edits(self.cell, a).items() if n != TEST} for a in self.run.agents]
        tree, conflicts = merge(trial.checkout, edits)
        tests = run_tests(self.sandbox, Checkout(folder, tree).folder)
        if not tests.ok and not self.sandbox.run_node(folder, ["--eval", "0"]).ok:
            return {"not_measured": "the sandbox failed while the merged tree was judged"}
        return {
            "changed": {name: text for name, text in tree.items() if text != trial.checkout.get(name)},
            "conflicts": conflicts,
            "green": tests.ok,
            "test_output": tests.output[:4000],
            "replay": probe(self.sandbox, folder, trial) if tests.ok else None,
            "sandboxed": self.sandbox.bwrap is not None,
        }
