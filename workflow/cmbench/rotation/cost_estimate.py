"""Estimates what a fleet run will cost."""

from typing import Any

from cmbench.config.fleets import FleetConfig
from cmbench.memory.extraction import estimated_calls
from cmbench.models import prices
from cmbench.rotation.arms import Arm
from cmbench.rotation.run_folder import FleetRun, Turn

_TOKENS_BACK = 250  # from a typical turn's tools


def plan(config: FleetConfig, run: FleetRun) -> dict[str, Any]:
    """Estimate the calls and cost, assuming that every agent uses all its turns and nothing is cached."""
    tokens = {}
    for cell in run.cells:
        opening = run.conversation(Turn(*cell, 1, 1)).size // prices.BYTES_PER_TOKEN
        for agent in run.agents:
            for before in range(run.manifest["turns"]):
                tokens[Turn(*cell, agent, before + 1)] = opening + before * (prices.TYPICAL_TURN_TOKENS + _TOKENS_BACK)
    for cell in run.cells:
        if product := config.products.get(Arm.named(cell.arm).backend):
            calls = estimated_calls(product, len(run.trials[cell.trial].memories) - 1)
            tokens |= {Turn(*cell, 0, number): count for number, count in enumerate(calls)}
    judged = {tuple(cell) for cell in run.cells if run.judged(cell)}
    left = [count for turn, count in tokens.items() if turn not in run.responses and turn[:2] not in judged]
    return prices.plan_of_calls(config.run, list(tokens.values()), left, run.paid)
