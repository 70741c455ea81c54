"""Silent Rotation's page: the retrieval claim, each fleet run, and each import."""

from pathlib import Path
from typing import Any

from cmbench.config.products import most_hits
from cmbench.inputs.files import read_yaml
from cmbench.report.captions import caption
from cmbench.report.claims import Claim
from cmbench.report.job_files import Declared, Files
from cmbench.report.pages import image_address, render_page
from cmbench.report.tables import Row, read_csv
from cmbench.rotation import rank_views, views
from cmbench.rotation.layout import IMPORT_TABLES, TABLES
from cmbench.runs.folder import read_frozen


def report_files(fleets: list[Path], imports: list[str], results: Declared, reported: Path) -> Files:
    folders = {folder.name: folder for folder in fleets}
    tables = {name: results.tables(TABLES, f"runs/{name}/") for name in folders}
    page = render_page(
        "rotation.html",
        most_hits=most_hits(),
        root="../",
        retrieval=_retrieval(results) if results.every("rotation/retrieval.csv") else None,
        fleets={name: _fleet(results, folders[name], tables[name]) for name in views.strongest_first(tables)},
        imports={name: _imported(results, name) for name in imports},
        reported=read_yaml(reported, typed=True),
        caption=caption,
    )
    return {"report.html": page}


def rotation_claims(fleets: list[str], imports: list[str], results: Declared) -> list[list[Claim]]:
    """The claims on ranks, on fleets and on imports, each list with its weightiest first."""
    ranked, tables = results.every("rotation/retrieval.csv"), {n: results.tables(TABLES, f"runs/{n}/") for n in fleets}
    return [
        rank_views.rank_claims(read_csv(ranked[0]), results.rows("rotation/seeds.csv")) if ranked else [],
        [views.fleet_claim(name, tables[name]) for name in views.strongest_first(tables)],
        [views.import_claim(name, results.tables(IMPORT_TABLES, f"imports/{name}/")) for name in imports],
    ]


def _retrieval(results: Declared) -> dict[str, Any]:
    rows, seeds = results.rows("rotation/retrieval.csv"), results.rows("rotation/seeds.csv")
    return {
        "memories": {row["part"]: row["text"] for row in results.rows("rotation/memories.csv")},
        "findings": rank_views.rank_claims(rows, seeds),
        "top": rank_views.top_table(rows),
        "tables": rank_views.rank_tables(rows),
        "seeds": rank_views.seeds_table(seeds),
        "figure": image_address(results["rotation/retrieval.svg"]),
    }


def _fleet(results: Declared, folder: Path, files: dict[str, list[Row]]) -> dict[str, Any]:
    return {
        "manifest": read_frozen(folder, ())[0],
        "finding": views.fleet_claim(folder.name, files),
        "tables": views.fleet_tables(folder.name, files),
        "figure": image_address(results[f"runs/{folder.name}/figures/verdicts.svg"]),
    }


def _imported(results: Declared, name: str) -> dict[str, Any]:
    files = results.tables(IMPORT_TABLES, f"imports/{name}/")
    return {"finding": views.import_claim(name, files), "tables": views.import_tables(name, files)}
