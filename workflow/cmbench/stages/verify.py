"""Holding what was just recomputed from the raw replies against what each run's seal expects."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cmbench.collab import layout as collab
from cmbench.errors import refuse
from cmbench.rotation import layout as rotation
from cmbench.runs import journal
from cmbench.runs.instrument import pretty_json
from cmbench.runs.seal import check_seal, differences, expected_files, sealed_files
from cmbench.runs.store import CHECKSUMS, RESPONSES, open_run, read_frozen
from cmbench.stages import Files

_SETTINGS = "tables/analysis.json"
_CLAIMS = {"rotation": "rotation/baselines.csv", "records": "retrieval/retrieval.csv"}
_NEVER_CHECKED = [
    "That a reply came from the model that its manifest names: a seal shows only that nothing changed after sealing.",
    "Figures and pages: they are rebuilt from the tables, but not compared with a stored copy.",
]


def sealed_names(manifest: Mapping[str, Any]) -> list[str]:
    """What a seal expects, by path under the run's results, or under results/ itself for a run of the embedder."""
    if manifest["study"] == "rankings":
        return [_CLAIMS[manifest["claim"]]]
    if manifest["study"] == "products":
        return [f"tables/{table}.csv" for table in collab.PRODUCT_TABLES]
    if manifest["study"] == "rotation":
        return [f"{table}.csv" for table in rotation.TABLES]
    return [*(f"scores/{t}.csv" for t in collab.TRACKS), *(f"tables/{t}.csv" for t in collab.TABLES), _SETTINGS]


def run(runs: dict[str, str], worlds: list[str], results: str, rankings: dict[str, str]) -> Files:
    problems, verified = list[str](), {}
    for name, folder in runs.items():
        check_seal(Path(folder))
        manifest, out = read_frozen(Path(folder), ())[0], Path(results, "runs", name)
        names = sealed_names(manifest)
        if manifest["study"] == "rankings":
            out, names = Path(results), names if rankings[manifest["claim"]] == name else []
        found = {path: (out / path).read_bytes().decode() for path in names}
        verified[name] = _counts(Path(folder), manifest) | _verify(Path(folder), manifest, out, found, problems)
    refuse(problems)
    checks = {name: json.loads(Path(results, "worlds", name, "checks.json").read_bytes()) for name in worlds}
    report = {
        "passed": True,  # any difference is refused above, and leaves no file at all
        "runs": verified,
        "worlds": {name: {"passed": found["passed"], "warnings": found["warnings"]} for name, found in checks.items()},
        "not_checked": _NEVER_CHECKED,
    }
    return {"verification.json": pretty_json(report)}


def _counts(folder: Path, manifest: Mapping[str, Any]) -> dict[str, Any]:
    about = {"study": manifest["study"], "sealed": (folder / CHECKSUMS).exists()}
    if manifest["study"] != "collab":
        return about | {"replies": sum(1 for _ in journal.read(folder / RESPONSES))}
    stored = open_run(folder)
    replies = len(stored.responses())
    return about | {"replies": replies, "missing": len(stored.instrument.cells) - replies}


def _verify(
    folder: Path, manifest: Mapping[str, Any], results: Path, found: dict[str, str], problems: list[str]
) -> dict[str, Any]:
    if not (folder / CHECKSUMS).exists():
        not_checked = ["The run is not sealed, so there is nothing to hold its replies, scores and tables against."]
        return {"checksums_matched": list(manifest["files"]), "matched": [], "not_checked": not_checked}
    expected = expected_files(folder)
    not_checked = [f"{name}: the seal has no such file." for name in found if name not in expected]
    not_checked += [f"{name}: it was not rebuilt from this run." for name in expected if name not in found]
    if manifest["study"] == "rotation":
        not_checked.append("Merges, tests and replays were not run again: verdicts follow from their stored outcomes.")
    compared, settings = [name for name in found if name in expected], expected.get(_SETTINGS)
    if settings and json.loads(settings) != json.loads(found[_SETTINGS]):
        from cmbench.stages.tables import table_files  # pandas and scipy, which nothing else here needs

        found = found | table_files(open_run(folder), found, json.loads(settings))
        not_checked.append(
            "The tables shown use other readings or withheld cells than the seal. Those of the seal were recomputed."
        )
    elif settings:
        found = found | {_SETTINGS: settings}
    differing = [line for name in compared for line in differences(str(results / name), expected[name], found[name])]
    if differing:
        problems += [
            f"The results differ from {folder / 'expected'}. If results/ was edited, delete it. "
            f"If the scorer was corrected, `cmbench seal {folder.name}` accepts the change.",
            *differing,
        ]
    return {"checksums_matched": list(sealed_files(folder)), "matched": compared, "not_checked": not_checked}
