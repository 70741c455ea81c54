"""Silent Rotation's page: the retrieval claim, each fleet run, and each import."""

from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.inputs.text import read_yaml
from cmbench.report.captions import caption
from cmbench.report.pages import image_address, render_page
from cmbench.report.tables import read_csv
from cmbench.rotation import views
from cmbench.rotation.layout import IMPORT_TABLES, TABLES
from cmbench.runs.store import read_frozen
from cmbench.stages import Files


def run(results: str, fleets: dict[str, str], imports: list[str], ranked: bool) -> Files:
    out = Path(results)
    page = render_page(
        "rotation.html",
        root="../",
        retrieval=_retrieval(out) if ranked else None,
        fleets={name: _fleet(out, name, Path(folder)) for name, folder in fleets.items()},
        imports={name: _imported(out, name) for name in imports},
        reported=read_yaml(ROOT / "resources" / "rotation" / "reported.yaml", typed=True),
        caption=caption,
    )
    return {"report.html": page}


def _retrieval(out: Path) -> dict[str, Any]:
    rows = read_csv(out / "retrieval.csv")
    shown = {"tables": views.retrieval_tables(rows), "figure": image_address(out / "retrieval.svg")}
    return {"finding": views.retrieval_finding(rows), **shown}


def _fleet(out: Path, name: str, folder: Path) -> dict[str, Any]:
    results = out.parent / "runs" / name
    files = {path: read_csv(results / f"{path}.csv") for path in TABLES}
    return {
        "manifest": read_frozen(folder, ())[0],
        "finding": views.fleet_finding(files["tables/arms"], files["tables/comparisons"]),
        "tables": views.fleet_tables(f"../runs/{name}/", files),
        "figure": image_address(results / "figures" / "verdicts.svg"),
    }


def _imported(out: Path, name: str) -> dict[str, Any]:
    files = {table: read_csv(out / "imports" / name / f"{table}.csv") for table in IMPORT_TABLES}
    return {"finding": views.import_finding(files), "tables": views.import_tables(f"imports/{name}/", files)}
