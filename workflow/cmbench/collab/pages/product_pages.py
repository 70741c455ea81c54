"""Write the products' pages and tables: what each retrieved, and how arms B and C differ from them."""

from functools import partial
from pathlib import Path

from cmbench.collab.pages import product_searches as searches
from cmbench.collab.pages import product_views as views
from cmbench.collab.pages.product_figure import product_figure
from cmbench.collab.retrieval import life_scenarios, product_fields, product_recall
from cmbench.collab.world.stored import stored_world
from cmbench.config.products import most_hits
from cmbench.inputs.files import read_yaml
from cmbench.memory.searches.product_format import open_product_run
from cmbench.models.messages import CUT_OFF
from cmbench.models.prices import spent
from cmbench.report.captions import caption
from cmbench.report.figures import in_both_formats
from cmbench.report.job_files import Declared, Files
from cmbench.report.pages import render_page, svg_address
from cmbench.report.tables import Row, in_every_format, to_csv
from cmbench.runs.folder import read_extractions
from cmbench.runs.seal import check_seal


def product_files(runs: list[Path], tables: Declared, notes: Path, lives: list[Path]) -> Files:
    def table(run: str, name: str) -> list[Row]:
        return tables.rows(f"{run}/tables/{name}.csv")

    stored, noted = {folder.name: open_product_run(folder) for folder in runs}, read_yaml(notes, typed=True)
    manifests = {name: run.manifest for name, run in stored.items()}
    rows = views.side_by_side(manifests, {name: table(name, "retrieval") for name in manifests})
    fields = [row for name in manifests for row in table(name, "fields")]
    drawn = in_both_formats("retrieval", partial(product_figure, rows))
    spreads = views.spreads(manifests, noted["spreads"])
    # A product that no arm is modelled on has no row in fields.csv, so its fields are listed by themselves.
    unmodelled = {name: run for name, run in stored.items() if not table(name, "fields")}
    returned = [row for name, run in unmodelled.items() for row in searches.field_rows(name, run, noted["fields"])]
    for folder in lives:
        check_seal(folder)
    lived = {folder.name: [{"run": folder.name, **row} for row in life_scenarios.rows(folder)] for folder in lives}
    page = render_page(
        "products.html",
        root="../",
        findings=list(views.recall_claims(rows)),
        spreads=spreads,
        figure=svg_address(drawn["retrieval.svg"]),
        tables=views.retrieval_tables(rows),
        fields=[*views.field_tables(fields), *searches.field_tables(returned, "returned_fields")],
        manifests=manifests,
        lives=[views.life_table(name, own) for name, own in lived.items()],
        checks=life_scenarios.CHECKS,
        caption=caption,
    )
    pages = {}
    for name, run in stored.items():
        paid, own = read_extractions(run.folder), [row for row in returned if row["run"] == name]
        pages[f"runs/{name}/report.html"] = render_page(
            "product.html",
            root="../../",
            name=name,
            manifest=run.manifest,
            spread=spreads.get(name),
            paid=(len(paid), spent(paid), sum(entry["stop_reason"] in CUT_OFF for entry in paid)),
            most_hits=most_hits().get(run.manifest["product"]),
            searches=searches.search_tables(stored_world(run.folder / "world"), table(name, "items")),
            fields=[
                *views.field_tables(table(name, "fields"), "tables/fields"),
                *searches.field_tables(own, "../../products/returned_fields"),
            ],
        )
    return {
        **in_every_format("retrieval", ("world", *product_recall.COLUMNS["retrieval"]), rows),
        **in_every_format("fields", product_fields.COLUMNS, fields),
        **drawn,
        **in_every_format("returned_fields", searches.FIELD_COLUMNS, returned),
        **in_every_format(
            "products/life", ("run", *life_scenarios.COLUMNS), [row for own in lived.values() for row in own]
        ),
        **{f"runs/{name}/tables/life.csv": to_csv(life_scenarios.COLUMNS, own) for name, own in lived.items()},
        "products/report.html": page,
        **pages,
    }
