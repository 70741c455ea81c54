"""The stages of workflow/rules/collect.smk."""

from typing import Any

from cmbench.report.job_files import Files


def plan(run: str, config: dict[str, Any]) -> Files:
    """Estimate what a declared run will cost, with no call."""
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds import declared_run
    from cmbench.runs.instrument import pretty_json

    return {"plan.json": pretty_json(declared_run(make_config(config), run).plan())}


def export(run: str, config: dict[str, Any]) -> Files:
    """Write a run's requests as JSON Lines, for any outside system to answer."""
    from cmbench.collab.consent import refuse_without_consent
    from cmbench.config.folders import stored_runs
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds.questions import QuestionRun
    from cmbench.runs.calls.answer_files import exported_requests
    from cmbench.runs.journal import encode
    from cmbench.runs.storage import ignore_in_git

    checked = make_config(config)
    if run not in stored_runs():  # its live arms are searched, and what they return is kept for the collection
        refuse_without_consent(checked, run, asks_model=False)
        ignore_in_git(storing=bool(checked.live_arms(checked.run(run).arms)))
    instrument = QuestionRun(checked, run).instrument
    return {"requests.jsonl": "".join(map(encode, exported_requests(instrument)))}


def divide(run: str, config: dict[str, Any]) -> Files:
    """Begin a sharded run, and give each shard its part of the spend cap."""
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds import run_to_collect
    from cmbench.pipeline.kinds.questions import QuestionRun
    from cmbench.runs.storage import ignore_in_git

    declared = run_to_collect(make_config(config), run)
    assert isinstance(declared, QuestionRun)
    ignore_in_git(storing=True)
    declared.begin_shards()
    return {"shards/divided": ""}


def collect_shard(run: str, config: dict[str, Any], shard: int) -> Files:
    """Ask for the replies that one shard lacks. The only output is a receipt."""
    from cmbench.collab.consent import refuse_without_consent
    from cmbench.config.folders import run_folder
    from cmbench.config.reading import make_config
    from cmbench.runs.calls.collection import collect_shard
    from cmbench.runs.folder import open_run

    checked = make_config(config)
    if open_run(run_folder(run)).lacking():  # again, since a node may have a proxy that the first machine has not
        refuse_without_consent(checked, run)
    collect_shard(checked.run(run), shard)
    return {"collected": ""}


def collect(run: str, config: dict[str, Any]) -> Files:
    """Ask for the replies that a run lacks. They go to the run's folder; the only output is a receipt of failures."""
    from cmbench.config.reading import make_config
    from cmbench.pipeline.kinds import run_to_collect
    from cmbench.runs.lifecycle import collect
    from cmbench.runs.storage import ignore_in_git

    declared = run_to_collect(make_config(config), run)
    ignore_in_git(storing=True)
    return {"collected": collect(declared)}
