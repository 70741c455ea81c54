"""The two papers' claims beside our results, and every departure from the papers."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import filterfalse
from pathlib import Path
from typing import Any

from cmbench.collab.arms import ARMS
from cmbench.collab.pages import replication as collab
from cmbench.collab.pages.overview import CLAIMED, RunSummary, strongest_first
from cmbench.inputs.files import read_yaml
from cmbench.report.declared import Declared, Files
from cmbench.report.pages import Column, render_page, tabulate
from cmbench.report.tables import Row, in_every_format, read_csv
from cmbench.report.verdicts import NOT_RUN, VERDICTS, Finding, not_run
from cmbench.rotation import replication as rotation
from cmbench.rotation import views
from cmbench.runs.folder import read_frozen

COLUMNS = ("id", "paper", "claim", "theirs", "source", "ours", "verdict", "why", "run", "other_runs", "link")
_DEPARTURES = {"topic": "Topic", "paper": "Paper", "theirs": "Theirs", "ours": "Ours", "effect": "What follows"}
_TESTS = {"collab": collab.TESTS, "rotation": rotation.TESTS}


def replication_files(runs: list[Path], fleets: list[str], world: str, results: Declared, papers: Declared) -> Files:
    studies: dict[str, collab.Results | rotation.Results] = {
        "collab": _collab(runs, world, results, read_yaml(papers["resources/reported.yaml"], typed=True)),
        "rotation": _rotation(fleets, results, read_yaml(papers["rotation/reported.yaml"], typed=True)),
    }
    written = read_yaml(papers["replication.yaml"], typed=True)
    rows, departures = claim_rows(written, studies), list[Row]()
    for study, found in studies.items():
        words, paper = _words(found.reported) | found.words, {"paper": written["papers"][study]}
        departures += [{k: text.format(**words) for k, text in d.items()} | paper for d in written["departures"][study]]
    columns = [Column(key, heading, number=False) for key, heading in _DEPARTURES.items()]
    page = render_page(
        "replication.html",
        root="",
        papers=written["papers"],
        rows=rows,
        verdicts=VERDICTS,
        unplanned=collab.unplanned_table([row["unplanned"] for row in rows if row["unplanned"]]),
        departures=tabulate("Every departure that we know of", columns, departures, "departures"),
    )
    return {
        **in_every_format("replication", COLUMNS, rows),
        **in_every_format("departures", ("paper", "topic", "theirs", "ours", "effect"), departures),
        "replication.html": page,
    }


def claim_rows(written: Mapping[str, Any], studies: Mapping[str, Any]) -> list[Row]:
    rows = []
    for study, results in studies.items():
        for claim in written["claims"][study]:
            given = claim.get("given", {})
            about = {key: claim[key].format(**_words(results.reported)) for key in ("id", "claim", "theirs", "source")}
            found = _verdict(_TESTS[study][claim["test"]](results, **given), given)
            rows.append(about | {"paper": written["papers"][study]} | found)
    return rows


def _verdict(findings: Iterable[Finding], given: Mapping[str, str]) -> Row:
    """The strongest run decides, whichever way it points. The others' verdicts stand beside it."""
    arms = " and ".join(given[key] for key in ("arm", "a", "b") if key in given)
    where = f" in the {given['track']} track" if "track" in given else ""
    first, *others = [*findings, not_run(f"No stored run {'compares' if 'b' in given else 'has'} {arms}{where}.")]
    listed = (f"{f.run}: {f.verdict}{' (not planned)' if f.unplanned else ''}" for f in others if f.verdict != NOT_RUN)
    return asdict(first) | {"other_runs": "; ".join(listed)}


def _words(reported: Mapping[str, Any]) -> dict[str, Any]:
    return {key: ", ".join(map(str, value)) if isinstance(value, list) else value for key, value in reported.items()}


def _collab(runs: list[Path], world: str, results: Declared, reported: Mapping[str, Any]) -> collab.Results:
    def scores(run: RunSummary, track: str) -> list[Row]:
        held = {(row["item_id"], row["arm"], row["replicate"]) for row in run.tables["withheld"]}
        rows = results.rows(f"runs/{run.name}/scores/{track}.csv")
        return [row for row in rows if (row["item_id"], row["arm"], row["replicate"]) not in held]

    def repeats_another(run: RunSummary) -> bool:
        bought = any(row["replies"] > row["reused"] for row in run.tables["usage"] if row["arm"] in ARMS)
        return "live_arms" in run.manifest and not bought and run.manifest["amends"] in (f.name for f in runs)

    needed = [*CLAIMED, "withheld", "usage", "items", "families"]
    every = (RunSummary(f.name, read_frozen(f, ())[0], results.tables(needed, f"runs/{f.name}/tables/")) for f in runs)
    summaries = filterfalse(repeats_another, every)
    lengths = {arm: len(results[f"contexts/{arm}.txt"].read_bytes().decode()) for arm in ARMS}
    return collab.Results(strongest_first(summaries), scores, world, results.rows("ceiling.csv"), lengths, reported)


def _rotation(fleets: list[str], results: Declared, reported: Mapping[str, Any]) -> rotation.Results:
    tables = {name: results.tables(("tables/arms", "tables/comparisons"), f"runs/{name}/") for name in fleets}
    ranks = [row for path in results.every("rotation/retrieval.csv") for row in read_csv(path)]
    return rotation.Results(ranks, {name: tables[name] for name in views.strongest_first(tables)}, reported)
