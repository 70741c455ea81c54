"""Asking for the replies that one shard lacks. The only output is a receipt."""

from typing import Any

from cmbench.collab.consent import refuse_without_consent
from cmbench.config.folders import run_folder
from cmbench.config.reading import make_config
from cmbench.pipeline.stages import Files
from cmbench.runs.calls.design import collect_shard
from cmbench.runs.folder import open_run


def run(run: str, config: dict[str, Any], shard: int) -> Files:
    checked = make_config(config)
    if open_run(run_folder(run)).lacking():  # again, since a node may have a proxy that the first machine has not
        refuse_without_consent(checked, run)
    collect_shard(checked.run(run), shard)
    return {"collected": ""}
