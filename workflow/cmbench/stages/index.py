"""The front page, the claims page and the README's headline figures."""

import json
from pathlib import Path

from cmbench.bundle import ROOT
from cmbench.collab.layout import caption
from cmbench.collab.present import findings, overview
from cmbench.collab.present.results import read_tables
from cmbench.inputs.text import read_yaml
from cmbench.report.pages import image_address, render_page
from cmbench.report.tables import read_csv
from cmbench.runs.store import open_run
from cmbench.stages import Files

_STUDY_WORLD, _PUBLISHED_RUN = "default", "smollm2-1.7b"


def run(runs: dict[str, str], worlds: list[str], uncollected: list[str], results: str) -> Files:
    out, reported = Path(results), read_yaml(ROOT / "resources" / "reported.yaml", typed=True)
    summaries = [
        overview.RunSummary(name, open_run(Path(folder)).manifest, read_tables(out / "runs" / name))
        for name, folder in runs.items()
    ]
    audits = {
        name: [read_csv(out / "worlds" / name / f"{table}.csv") for table in ("ceiling", "shortcuts")]
        for name in worlds
    }
    ceiling = audits[_STUDY_WORLD if _STUDY_WORLD in worlds else worlds[0]][0]
    index = render_page(
        "index.html",
        root="",
        needed=overview.what_is_needed(ceiling),
        runs=summaries,
        all_at_floor=all(findings.at_floor(summary.tables) for summary in summaries),
        side_by_side=overview.side_by_side(summaries, reported),
        reported=reported,
        figures={name: image_address(out / "runs" / name / "figures" / "accuracy.svg") for name in runs},
        caption=caption("accuracy"),
        worlds=worlds,
        plans=[json.loads((out / "runs" / name / "plan.json").read_bytes()) for name in uncollected],
        verification=json.loads((out / "verification.json").read_bytes()),
    )
    groups = {f"The world {name}": list(overview.world_evidence(name, *audit)) for name, audit in audits.items()}
    groups |= {f"The run {summary.name}": list(overview.run_evidence(summary)) for summary in summaries}
    headline = "".join(overview.headline_markdown(s, ceiling, reported) for s in summaries if s.name == _PUBLISHED_RUN)
    return {
        "index.html": index,
        "claims.html": render_page("claims.html", root="", groups=groups),
        "headline.md": headline,
    }
