"""What a declared run will cost, estimated with no call."""

from typing import Any

from cmbench.config.reading import make_config
from cmbench.runs.instrument import pretty_json
from cmbench.stages import Files
from cmbench.studies import plan


def run(name: str, config: dict[str, Any]) -> Files:
    return {"plan.json": pretty_json(plan(make_config(config), name))}
