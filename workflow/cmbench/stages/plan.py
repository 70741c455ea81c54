"""What a declared run will cost, estimated with no call."""

from typing import Any

from cmbench.collab.design import design
from cmbench.config import make_config, stored_runs
from cmbench.runs import collect, money
from cmbench.runs.instrument import pretty_json
from cmbench.runs.seal import open_checked
from cmbench.stages import Files


def run(name: str, config: dict[str, Any]) -> Files:
    settings = make_config(config)
    if folder := stored_runs().get(name):
        stored = open_checked(folder)
        return {"plan.json": pretty_json(money.plan(settings.run(name), stored.instrument, stored.responses()))}
    return {"plan.json": pretty_json(collect.plan(design(settings, name)))}
