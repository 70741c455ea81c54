"""Asking for the replies that a run lacks. They go to the run's folder; the only output is a receipt of failures."""

from typing import Any

from cmbench.config.reading import make_config
from cmbench.pipeline.kinds import design
from cmbench.pipeline.stages import Files
from cmbench.runs.lifecycle import collect
from cmbench.runs.storage import ignore_in_git


def run(run: str, config: dict[str, Any]) -> Files:
    laid_out = design(make_config(config), run)
    ignore_in_git(storing=True)
    return {"collected": collect(laid_out)}
