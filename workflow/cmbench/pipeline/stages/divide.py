"""Beginning a sharded run, and giving each shard its part of the spend cap."""

from typing import Any

from cmbench.config.reading import make_config
from cmbench.pipeline.kinds import design
from cmbench.pipeline.stages import Files
from cmbench.runs.calls.design import CallsDesign, begin_shards
from cmbench.runs.storage import ignore_in_git


def run(run: str, config: dict[str, Any]) -> Files:
    laid_out = design(make_config(config), run)
    assert isinstance(laid_out, CallsDesign)
    ignore_in_git(storing=True)
    begin_shards(laid_out)
    return {"shards/divided": ""}
