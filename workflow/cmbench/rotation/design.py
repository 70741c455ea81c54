"""A declared fleet run laid out as trials and prompts, and audited."""

from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from cmbench import models
from cmbench.config.fleets import FleetConfig
from cmbench.config.live_arms import code_digest
from cmbench.config.products import ProductConfig
from cmbench.config.runs import OPTIONAL_SETTINGS
from cmbench.errors import UserError, refuse
from cmbench.memory.product import check_product
from cmbench.models.buying import prices
from cmbench.rotation import prompts
from cmbench.rotation.arms import Arm
from cmbench.rotation.audit import leaks
from cmbench.rotation.collection import collect
from cmbench.rotation.plan import plan
from cmbench.rotation.run_folder import FLEET_SETTINGS, FleetRun, open_fleet_run
from cmbench.rotation.sandbox import open_sandbox
from cmbench.rotation.trial import Trial, make_trial
from cmbench.runs.folder import Response
from cmbench.runs.instrument import pretty_json
from cmbench.runs.lifecycle import Design
from cmbench.runs.seal import check_seal


class FleetDesign(Design):
    def __init__(self, config: FleetConfig) -> None:
        self._config = config

    @property
    def name(self) -> str:
        return self._config.run.name

    @cached_property
    def _laid_out(self) -> tuple[dict[str, Any], dict[str, str]]:
        return _lay_out(self._config)

    def _in_hand(self) -> FleetRun:
        """The stored run, or an empty one where it has not begun."""
        if not self.begun:
            return FleetRun.of(*self._laid_out)
        check_seal(self.folder)
        return open_fleet_run(self.folder)

    def fixed(self) -> dict[str, Any]:
        return {key: self._laid_out[0].get(key) for key in (*FLEET_SETTINGS, *OPTIONAL_SETTINGS)}

    def frozen(self) -> dict[str, str]:
        return self._laid_out[1]

    def opening(self) -> tuple[dict[str, Any], list[Response]]:
        return self._laid_out[0] | {"provenance": models.provenance(self._config.run)}, []

    def finished(self) -> bool:
        run = self._in_hand()
        return all(map(run.judged, run.cells))

    def check(self) -> None:
        if not self.finished():
            models.preflight(self._config.run)
            prices.approve(self._config.run, self.plan())
            open_sandbox(confined=self._config.sandbox)
            for product in self._config.products.values():
                check_product(product)
                self._refuse_edited(product)

    def _refuse_edited(self, product: ProductConfig) -> None:
        """Stored turns rest on what the memory returned, so the other fleets of its arm must get the same memory."""
        results, code = self._in_hand().results.items(), code_digest(product)
        if any(
            Arm.named(turn.arm).backend == product.name and said.get("code", code) != code for turn, said in results
        ):
            raise UserError(
                f"{self.folder}: the class of {product.name}, or a file that it imports, has changed since this run's "
                f"agents began to use it. Undo that, or {self.remedy}"
            )

    def plan(self) -> dict[str, Any]:
        return plan(self._config, self._in_hand())

    def add_what_it_lacks(self) -> str:
        return "" if self.finished() else collect(self._config, self.folder)


def _lay_out(config: FleetConfig) -> tuple[dict[str, Any], dict[str, str]]:
    run = config.run
    trials = [make_trial(run.seed, number + 1) for number in range(config.trials)]
    tools = {arm: [asdict(tool) for tool in prompts.tools(Arm.named(arm))] for arm in config.arms}
    wording = prompts.WORDING | dict(run.prompts)
    told = {"system": wording["system"], **prompts.BETWEEN_TURNS, "tools": tools}
    task = partial(prompts.task, agents=config.agents, turns=config.turns, template=wording["task"])

    def briefing(trial: Trial) -> str:
        return f"{told} {task(trial)}"

    for trial in trials:
        refuse(list(leaks(trial, partial(make_trial, run.seed, trial.number), briefing)))
    fields = {
        **run.settings,
        "study": "rotation",
        **{"trials": config.trials, "arms": list(config.arms), "agents": config.agents, "turns": config.turns},
        "tool_calls": config.tool_calls,
        "products": {name: product.instrument for name, product in config.products.items()},
        "provenance": dict(run.provenance),
        **({"prompts": dict(run.prompts)} if run.prompts else {}),
    }
    files = {f"trials/{trial.number}.json": pretty_json(asdict(trial)) for trial in trials}
    files["prompts.json"] = pretty_json({**told, "tasks": {trial.number: task(trial) for trial in trials}})
    return fields, files
