"""Asking for the replies that a run lacks. They go to the run's folder; the only output is a receipt."""

from typing import Any

from cmbench.collab.design import design
from cmbench.config import make_config
from cmbench.runs.collect import collect
from cmbench.stages import Files


def run(name: str, config: dict[str, Any]) -> Files:
    collect(design(make_config(config), name))
    return {"collected": ""}
