"""A fleet run's figure and its transcript viewer."""

from functools import partial
from pathlib import Path
from typing import Any

from cmbench.report.figures import in_both_formats
from cmbench.report.job_files import Files
from cmbench.report.lazy_data import Parts
from cmbench.report.pages import render_page
from cmbench.report.tables import read_csv
from cmbench.rotation import plots
from cmbench.rotation.run_folder import open_fleet_run
from cmbench.rotation.transcript import transcript

_PART_BYTES = 100_000


def fleet_page_files(run: Path, arms: Path) -> Files:
    stored = open_fleet_run(run)
    parts, fleets = Parts("transcripts/fleets-", _PART_BYTES), dict[str, list[dict[str, Any]]]()
    for cell in stored.cells:
        fleet = transcript(stored, cell)
        where = parts.add(render_page("transcript.html", fleet=fleet, agents=stored.agents))
        fleets.setdefault(cell.arm, []).append({"trial": cell.trial, "verdict": fleet["verdict"], "where": where})
    page = render_page("transcripts.html", root="../../", name=run.name, manifest=stored.manifest, arms=fleets)
    drawn = in_both_formats("figures/verdicts", partial(plots.verdicts, read_csv(arms)))
    return {"transcripts.html": page, **parts.files(), **drawn}
