"""The stages of workflow/rules/collect.smk."""

from typing import Any

from cmbench.report.declared import Files


def plan(run: str, config: dict[str, Any]) -> Files:
    """Estimate what a declared run will cost, with no call."""
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds import KINDS
    from cmbench.runs.instrument import pretty_json

    checked = make_config(config)
    return {"plan.json": pretty_json(KINDS[checked.study(run)].plan(checked, run))}


def export(run: str, config: dict[str, Any]) -> Files:
    """Write a run's requests as JSON Lines, for any outside system to answer."""
    from cmbench.collab.ask.requests import design
    from cmbench.collab.consent import refuse_without_consent
    from cmbench.config.folders import stored_runs
    from cmbench.config.reading import make_config
    from cmbench.runs.calls.answer_files import exported_requests
    from cmbench.runs.journal import encode
    from cmbench.runs.seal import open_checked
    from cmbench.runs.storage import ignore_in_git

    if folder := stored_runs().get(run):
        instrument = open_checked(folder).instrument
    else:  # its live arms are searched, and what they return is kept for the collection
        refuse_without_consent(checked := make_config(config), run, asks_model=False)
        ignore_in_git(storing=bool(checked.live_arms(checked.run(run).arms)))
        instrument = design(checked, run).instrument
    return {"requests.jsonl": "".join(map(encode, exported_requests(instrument)))}


def divide(run: str, config: dict[str, Any]) -> Files:
    """Begin a sharded run, and give each shard its part of the spend cap."""
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds import design
    from cmbench.runs.calls.design import CallsDesign, begin_shards
    from cmbench.runs.storage import ignore_in_git

    laid_out = design(make_config(config), run)
    assert isinstance(laid_out, CallsDesign)
    ignore_in_git(storing=True)
    begin_shards(laid_out)
    return {"shards/divided": ""}


def collect_shard(run: str, config: dict[str, Any], shard: int) -> Files:
    """Ask for the replies that one shard lacks. The only output is a receipt."""
    from cmbench.collab.consent import refuse_without_consent
    from cmbench.config.folders import run_folder
    from cmbench.config.reading import make_config
    from cmbench.runs.calls.design import collect_shard
    from cmbench.runs.folder import open_run

    checked = make_config(config)
    if open_run(run_folder(run)).lacking():  # again, since a node may have a proxy that the first machine has not
        refuse_without_consent(checked, run)
    collect_shard(checked.run(run), shard)
    return {"collected": ""}


def collect(run: str, config: dict[str, Any]) -> Files:
    """Ask for the replies that a run lacks. They go to the run's folder; the only output is a receipt of failures."""
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds import design
    from cmbench.runs.lifecycle import collect
    from cmbench.runs.storage import ignore_in_git

    laid_out = design(make_config(config), run)
    ignore_in_git(storing=True)
    return {"collected": collect(laid_out)}
