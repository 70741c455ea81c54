"""A declared fleet run laid out as trials and prompts, audited, with its plan."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from cmbench.config.runs import FleetConfig
from cmbench.errors import refuse
from cmbench.models.calls import usage
from cmbench.rotation import prompts
from cmbench.rotation.arms import Arm
from cmbench.rotation.audit import leaks
from cmbench.rotation.store import FleetRun, Turn
from cmbench.rotation.trial import Trial, make_trial
from cmbench.runs import money
from cmbench.runs.instrument import pretty_json
from cmbench.runs.store import SETTINGS

_TOKENS_OUT, _TOKENS_BACK = 150, 250  # in a typical turn: the reply, and its tools' output


@dataclass(frozen=True)
class FleetDesign:
    fields: dict[str, Any]
    files: dict[str, str]


def design(config: FleetConfig) -> FleetDesign:
    run = config.run
    trials = [make_trial(run.seed, number + 1) for number in range(config.trials)]
    tools = {arm: [asdict(tool) for tool in prompts.tools(Arm.named(arm))] for arm in config.arms}
    told = {"system": prompts.SYSTEM, **prompts.BETWEEN_TURNS, "tools": tools}
    task = partial(prompts.task, agents=config.agents, turns=config.turns)

    def briefing(trial: Trial) -> str:
        return f"{told} {task(trial)}"

    for trial in trials:
        refuse(list(leaks(trial, partial(make_trial, run.seed, trial.number), briefing)))
    fields = {
        **{setting: getattr(run, setting) for setting in SETTINGS},
        "temperature": None if run.temperature is None else float(run.temperature),
        "study": "rotation",
        **{"trials": config.trials, "arms": list(config.arms), "agents": config.agents, "turns": config.turns},
        "tool_calls": config.tool_calls,
        "provenance": dict(run.provenance),
    }
    files = {f"trials/{trial.number}.json": pretty_json(asdict(trial)) for trial in trials}
    files["prompts.json"] = pretty_json({**told, "tasks": {trial.number: task(trial) for trial in trials}})
    return FleetDesign(fields, files)


def plan(config: FleetConfig, run: FleetRun) -> dict[str, Any]:
    """An estimate in which every agent uses all its turns, and nothing is cached."""
    tokens = {}
    for cell in run.cells:
        opening = run.conversation(Turn(*cell, 1, 1)).size // money.BYTES_PER_TOKEN
        for agent in run.agents:
            for before in range(run.manifest["turns"]):
                tokens[Turn(*cell, agent, before + 1)] = opening + before * (_TOKENS_OUT + _TOKENS_BACK)
    judged = {tuple(cell) for cell in run.cells if run.judged(cell)}
    left = [count for turn, count in tokens.items() if turn not in run.responses and turn[:2] not in judged]
    price = money.price_of(config.run)

    def dollars(calls: list[int]) -> float | None:
        used = usage(sum(calls), len(calls) * _TOKENS_OUT, 0, 0)
        return None if price is None else round(money.cost(price, used), 6)

    return {
        "run": config.run.name,
        "model": run.manifest["model"],
        "calls": len(tokens),
        "input_tokens": sum(tokens.values()),
        "output_tokens": len(tokens) * _TOKENS_OUT,
        "usd": dollars(list(tokens.values())),
        "calls_left": len(left),
        "usd_left": dollars(left),
        "usd_spent": round(money.spent(run.responses.values()), 6),
        "max_usd": config.run.max_usd,
    }
