"""Writes the study of placement's tables, its figure and its page."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from cmbench.collab.analysis import by_condition as of_models
from cmbench.collab.arms import Arm
from cmbench.collab.pages import crossed_arms
from cmbench.collab.pages import placement_views as views
from cmbench.collab.pages.run_summary import CLAIMED, RunSummary
from cmbench.collab.retrieval import placement_searches
from cmbench.collab.retrieval.placement_summary import MEASURED, by_condition
from cmbench.collab.retrieval.placement_tables import COLUMNS, tables
from cmbench.report.captions import caption
from cmbench.report.charts import SHARE, Dot, Heading, Line, no_chart, row_chart
from cmbench.report.claims import Claim
from cmbench.report.figures import in_both_formats
from cmbench.report.job_files import Declared, Files
from cmbench.report.names import run_title
from cmbench.report.pages import render_page, shown_files, svg_address, whole
from cmbench.report.tables import Row, to_csv
from cmbench.runs.folder import read_frozen

_HEADINGS = {True: "Measured: either could have won", False: "By design: only the size of a gap is measured"}


def placement_files(
    run: Path, own_arms: Mapping[str, Arm], models: Sequence[Path], crossed: Sequence[Path], results: Declared
) -> Files:
    """A user's own arms get a table apart from the sealed.

    `models` are the runs that put the conditions to a model, and `crossed` those that showed it the whole memory.
    """
    found = tables(placement_searches.read(run))
    own = tables(placement_searches.read(run, own_arms))["retrieval"] if own_arms else []
    rows, asked = found["placement"], [_asked(folder, results) for folder in models]
    notes = [views.no_model(rows).brief] if rows else []
    drawn = in_both_formats("retrieval", partial(figure, rows), notes)
    read = (RunSummary.read(folder, results, CLAIMED) for folder in crossed)
    effects = [(each, [*islice(crossed_arms.claims(each), 2)]) for each in read if crossed_arms.effects(each)]
    content: dict[str, Any] = {"studied": bool(rows), "effects": effects}
    if not rows:
        arms = views.arms_table("Each arm", found["retrieval"], every_size=True)
    else:
        details, claims = views.details(found)
        arms = details["arms"]
        content |= {"lead": views.lead(rows), "claims": views.condition_claims(rows) | claims, "views": details}
        content |= {
            "both": views.both(rows),
            "advice": views.advice_table(rows, files="placement"),
            "summary": views.summary_table(rows),
        }
        content |= {"figure": svg_address(drawn["retrieval.svg"]), "caption": caption("retrieval")}
    return {
        **{f"{name}.csv": to_csv(COLUMNS[name], table) for name, table in found.items()},
        "own_arms.csv": to_csv(COLUMNS["retrieval"], own),
        **shown_files("retrieval", arms),
        **shown_files("own_arms", views.arms_table("Your own arms", own, every_size=True)),
        "models.csv": to_csv(of_models.COLUMNS, [row for model in asked for row in model["rows"]]),
        "report.html": render_page("placement.html", root="../", models=asked, own=bool(own), **content),
        **drawn,
    }


def _asked(folder: Path, results: Declared) -> dict[str, Any]:
    name, title = folder.name, run_title(folder.name, read_frozen(folder, ())[0])
    scores = results.rows(f"runs/{name}/scores/main.csv")
    rows = of_models.condition_rows(name, results.rows(f"runs/{name}/tables/items.csv"), scores)
    missing = sum(score["status"] == "missing" for score in scores)
    caveats = [Claim("run.in_part", {"missing": missing})] if missing else []
    return {"name": name, "rows": rows, "table": views.model_table(title, rows, caveats)}


def figure(rows: Sequence[Row]) -> Figure:
    """Draw what each placement can answer in each condition, from placement.csv."""
    if not (main := list(by_condition(rows).values())):
        return no_chart("These rankings are of one organisation. Collect new ones to compare placements.")
    lines = list[Line | Heading]()
    for measured, heading in _HEADINGS.items():
        lines.append(Heading(heading))
        for row in (row for row in main if (row["basis"] == MEASURED) == measured):
            sides = enumerate(("inside", "beside"))
            dots = [Dot(row[side], row[f"{side}_low"], row[f"{side}_high"], style) for style, side in sides]
            lines.append(
                Line(views.condition_name(row["condition"]), dots, f"{whole(row['inside'])} vs {whole(row['beside'])}")
            )
    title = (
        f"Questions that can still be answered from {main[-1]['records']:,} records, with owners and access rules kept"
    )
    return row_chart(lines, SHARE, title, {0: "inside each record", 1: "in a catalogue beside them"})
