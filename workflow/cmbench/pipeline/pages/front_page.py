"""The front page, the claims page and the README's headline figures."""

import json
import shlex
from pathlib import Path
from typing import Any

from cmbench.collab.pages import findings, live_findings, overview, product_views, summaries, world_views
from cmbench.inputs.files import read_yaml
from cmbench.report.captions import caption
from cmbench.report.declared import Declared, Files
from cmbench.report.evidence import Evidence
from cmbench.report.pages import image_address, render_page
from cmbench.report.tables import read_csv
from cmbench.report.verdicts import VERDICTS
from cmbench.rotation import rank_views
from cmbench.rotation import views as rotation
from cmbench.rotation.layout import IMPORT_TABLES, TABLES
from cmbench.runs.folder import read_frozen

_PUBLISHED_RUNS = {"smollm3-twelve", "smollm3-3b", "granite-3.3-2b", "smollm2-1.7b"}
_PUBLISHED_RUNS |= {"smollm3-live", "smollm3-extracted"}
_READ = (*overview.CLAIMED, "memories")


def front_page_files(
    runs: list[Path],
    fleets: list[str],
    worlds: list[str],
    world: str,
    imports: list[str],
    results: Declared,
    reported: Path,
    options: list[Any],
) -> Files:
    """`world` is the one that the headline is about. `options` let a command repeat this build's config."""
    theirs = read_yaml(reported, typed=True)
    ranked = overview.strongest_first(
        overview.RunSummary(f.name, read_frozen(f, ())[0], results.tables(_READ, f"runs/{f.name}/tables/"))
        for f in runs
    )
    of_worlds = {
        name: [
            world_views.ceiling_evidence(name, results.rows(f"worlds/{name}/ceiling.csv")),
            world_views.audit_evidence(name, results.rows(f"worlds/{name}/shortcuts_by_family.csv")),
        ]
        for name in dict.fromkeys([world, *worlds])
    }
    summary = {"power": summaries.power_summary(results.rows("power/power.csv"))}
    for path in results.every("retrieval/retrieval.csv"):
        summary["retrieval"] = summaries.retrieval_summary(read_csv(path))
    searched = list(product_views.findings(results.rows("products/retrieval.csv")))
    kinds = _rotation_evidence(results, fleets, imports)
    second_study = [claim for claims in kinds for claim in claims]
    index = render_page(
        "index.html",
        root="",
        world=world,
        counts=json.loads(results[f"worlds/{world}/checks.json"].read_bytes())["world"],
        worlds=of_worlds,
        runs=ranked,
        leading={run.name: overview.run_evidence(run, findings.leading(run.tables)) for run in ranked},
        live=[
            (run, *overview.run_evidence(run, [claim]))
            for run in ranked
            if (claim := live_findings.summary(run.tables))
        ],
        extracted=[
            (run, overview.run_evidence(run, claims))
            for run in ranked
            if (claims := [*live_findings.extractions(run.tables)])
        ],
        use_shown=any(findings.shows_use(run.tables) for run in ranked),
        figure=ranked and image_address(results[f"runs/{ranked[0].name}/figures/accuracy.svg"]),
        replication=results.rows("results/replication.csv"),
        verdicts=VERDICTS,
        side_by_side=overview.side_by_side(ranked, theirs),
        reported=theirs,
        summary=summary,
        drawn={name: image_address(results[f"{name}/{name}.svg"]) for name in ("models", *summary)},
        products=searched,
        models=summaries.models_table(results.rows("models/models.csv")),
        rotation=second_study,
        rotation_lead=[claims[0] for claims in kinds if claims],
        caption=caption,
        clustered_by=findings.clustered_by,
        plans=[json.loads(path.read_bytes()) for path in results.every("plan.json")],
        verification=json.loads(results["verification.json"].read_bytes()),
    )
    groups = {f"The run {run.name}": overview.run_evidence(run, findings.claims(run.tables)) for run in ranked}
    groups |= {f"The world {name}": claims for name, claims in of_worlds.items()}
    groups |= {"Size and retrieval": [claim for _, claim in summary.values()]}
    groups |= {"Memory products": searched, "Silent Rotation": second_study}

    def command(claim: Evidence) -> str:
        # Targets come before the options, since --configfile and --config would take them for their own.
        targets = (f"results/{path}" for path in claim.paths)
        return shlex.join(["envs/run", "snakemake", "--cores", "all", *targets, *options])

    published = [run for run in ranked if run.name in _PUBLISHED_RUNS and not run.missing]
    return {
        "index.html": index,
        "claims.html": render_page("claims.html", root="", groups=groups, command=command),
        "headline.md": overview.headline_markdown(published, results.rows(f"worlds/{world}/ceiling.csv"), theirs),
    }


def _rotation_evidence(results: Declared, fleets: list[str], imports: list[str]) -> list[list[Evidence]]:
    """Of ranks, of fleets and of imports, each with its weightiest first."""
    ranked, tables = results.every("rotation/retrieval.csv"), {n: results.tables(TABLES, f"runs/{n}/") for n in fleets}
    return [
        rank_views.findings(read_csv(ranked[0]), results.rows("rotation/seeds.csv")) if ranked else [],
        [rotation.fleet_finding(name, tables[name]) for name in rotation.strongest_first(tables)],
        [rotation.import_finding(name, results.tables(IMPORT_TABLES, f"imports/{name}/")) for name in imports],
    ]
