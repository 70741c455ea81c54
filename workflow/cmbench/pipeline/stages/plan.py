"""What a declared run will cost, estimated with no call."""

from typing import Any

from cmbench.config.reading import make_config
from cmbench.pipeline.kinds import KINDS
from cmbench.pipeline.stages import Files
from cmbench.runs.instrument import pretty_json


def run(run: str, config: dict[str, Any]) -> Files:
    checked = make_config(config)
    return {"plan.json": pretty_json(KINDS[checked.study(run)].plan(checked, run))}
