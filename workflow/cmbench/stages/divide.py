"""Beginning a sharded run, and giving each shard its part of the spend cap."""

from typing import Any

from cmbench.calls.collect import CallsDesign, begin_shards
from cmbench.config.reading import make_config
from cmbench.kinds import design
from cmbench.runs.storage import ignore_in_git
from cmbench.stages import Files


def run(run: str, config: dict[str, Any]) -> Files:
    laid_out = design(make_config(config), run)
    assert isinstance(laid_out, CallsDesign)
    ignore_in_git(storing=True)
    begin_shards(laid_out)
    return {"shards/divided": ""}
