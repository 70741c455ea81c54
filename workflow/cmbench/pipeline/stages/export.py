"""A run's requests as JSON Lines, for any outside system to answer."""

from typing import Any

from cmbench.collab.ask.requests import design
from cmbench.collab.consent import refuse_without_consent
from cmbench.config.folders import stored_runs
from cmbench.config.reading import make_config
from cmbench.pipeline.stages import Files
from cmbench.runs.calls.answer_files import exported_requests
from cmbench.runs.journal import encode
from cmbench.runs.seal import open_checked
from cmbench.runs.storage import ignore_in_git


def run(run: str, config: dict[str, Any]) -> Files:
    if folder := stored_runs().get(run):
        instrument = open_checked(folder).instrument
    else:  # its live arms are searched, and what they return is kept for the collection
        refuse_without_consent(checked := make_config(config), run, asks_model=False)
        ignore_in_git(storing=bool(checked.live_arms(checked.run(run).arms)))
        instrument = design(checked, run).instrument
    return {"requests.jsonl": "".join(map(encode, exported_requests(instrument)))}
