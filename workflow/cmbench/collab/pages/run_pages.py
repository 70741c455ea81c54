"""A run's report and its reply browser."""

from pathlib import Path

from cmbench.collab.ask.frozen import Frozen
from cmbench.collab.layout import ADDED_FIGURES, FIGURES, LIVE_TABLES, LOST_AT, TABLES
from cmbench.collab.pages import findings
from cmbench.collab.pages.reply_browser import OUTCOMES, browser_data
from cmbench.collab.pages.run_summary import RunSummary
from cmbench.collab.pages.run_views import views
from cmbench.collab.world.families import families_of
from cmbench.report.captions import caption
from cmbench.report.job_files import Declared, Files
from cmbench.report.pages import image_address, render_page
from cmbench.runs import journal
from cmbench.runs.folder import open_run


def run_page_files(run: Path, reasons: Path, tables: Declared, figures: Declared) -> Files:
    """Write both pages. For a run that amends a stored one, `tables` also has amendment.csv."""
    shown = [*(name for name in TABLES if name != "items"), *(path.stem for path in tables.every("amendment.csv"))]
    stored, rows = open_run(run), tables.tables([*shown, *LIVE_TABLES])
    frozen, manifest = Frozen.of(stored), stored.manifest
    summary = RunSummary(run.name, manifest, rows)
    about = {"root": "../../", "name": run.name, "origin": findings.origin(manifest)}
    report = render_page(
        "run.html",
        **about,
        manifest=manifest,
        worlds=list(frozen.organisations.values()),
        scope=findings.scope(manifest),
        sealed=stored.sealed,
        claims=findings.claims(summary),
        arms=rows["arms"],
        missing=summary.missing,
        figures={
            name: (image_address(figures[f"{name}.svg"]), caption(name) + findings.clustered_by(manifest, name))
            for name in FIGURES
        },
        added_figures=ADDED_FIGURES,
        families=families_of(next(iter(frozen.organisations.values()))),
        tables=views(rows, manifest["amends"] or ""),
    )
    data, parts = browser_data(
        stored, frozen, (row for _, row in journal.read(reasons)), rows["withheld"], rows["losses"]
    )
    outcomes = (*OUTCOMES, *(LOST_AT if rows["memories"] else ()))
    choices = {"tracks": manifest["tracks"], "families": list(data["families"]), "outcomes": outcomes}
    replies = render_page("replies.html", **about, **choices, organisations=list(frozen.organisations), data=data)
    return {"report.html": report, "replies.html": replies, **parts}
