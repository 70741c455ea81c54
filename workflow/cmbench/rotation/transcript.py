"""Collects the data for a fleet's transcript: what the agents were given, and what they did."""

import json
from itertools import chain, repeat
from typing import Any

from cmbench.rotation.run_folder import FleetCell, FleetRun, Turn
from cmbench.rotation.verdict import verdict

_PARTS = ("cause", "decoy", "look-alike", "noise")


def transcript(run: FleetRun, cell: FleetCell) -> dict[str, Any]:
    """The data for one fleet's transcript page. Each round has an entry for each agent, or None if it had stopped."""
    trial, outcome = run.trials[cell.trial], run.outcomes.get(cell)

    def entry(turn: Turn) -> dict[str, Any] | None:
        if turn not in run.responses:
            return None
        outputs = [result["output"] for result in run.results.get(turn, {}).get("results", [])]
        calls = [
            {"name": call.name, "input": json.dumps(call.input, ensure_ascii=False), "output": output}
            for call, output in zip(run.calls(turn), chain(outputs, repeat("(not carried out)")), strict=False)
        ]
        carried = run.manifest["tool_calls"] == "json"
        # A carried call is the reply itself, which is shown verbatim.
        said = {"text": run.responses[turn]["reply"], "reasoning": run.responses[turn].get("reasoning")}
        return {**said, "calls": calls, "carried": carried, "notice": run.notice(turn)}

    longest = max(len(run.turns(cell, agent)) for agent in run.agents)
    (found, reason), tools = verdict(outcome, trial), run.tools(cell.arm)
    return {
        **{"trial": trial, "verdict": found or "not measured", "reason": reason, "outcome": outcome or {}},
        "system": run.conversation(Turn(*cell, 1, 1)).system,
        "task": run.prompts["tasks"][str(cell.trial)],
        "tools": tools,
        "remembers": any(tool.name == "recall" for tool in tools),
        "memories": [memory for part in _PARTS for memory in trial.memories if memory.part == part],
        "rounds": [[entry(Turn(*cell, agent, number + 1)) for agent in run.agents] for number in range(longest)],
    }
