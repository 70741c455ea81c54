"""Holding what was just recomputed from the raw replies against what each run's seal expects."""

import json
from pathlib import Path
from typing import Any

from cmbench.collab.layout import TABLES, TRACKS
from cmbench.errors import refuse
from cmbench.runs.instrument import pretty_json
from cmbench.runs.seal import differences, expected_files, open_checked, sealed_files
from cmbench.runs.store import Run
from cmbench.stages import Files

SEALED = (
    *(f"scores/{track}.csv" for track in TRACKS),
    *(f"tables/{table}.csv" for table in TABLES),
    "tables/analysis.json",
)
_NEVER_CHECKED = [
    "That a reply came from the model that its manifest names: a seal shows only that nothing changed after sealing.",
    "Figures and pages: they are rebuilt from the tables, but not compared with a stored copy.",
]


def run(runs: dict[str, str], worlds: list[str], results: str) -> Files:
    problems: list[str] = []
    verified = {
        name: _verify(open_checked(Path(folder)), Path(results, "runs", name), problems)
        for name, folder in runs.items()
    }
    refuse(problems)
    checks = {name: json.loads(Path(results, "worlds", name, "checks.json").read_bytes()) for name in worlds}
    report = {
        "passed": True,  # any difference is refused above, and leaves no file at all
        "runs": verified,
        "worlds": {name: {"passed": found["passed"], "warnings": found["warnings"]} for name, found in checks.items()},
        "not_checked": _NEVER_CHECKED,
    }
    return {"verification.json": pretty_json(report)}


def _verify(stored: Run, results: Path, problems: list[str]) -> dict[str, Any]:
    replies = len(stored.responses())
    about = {"sealed": stored.sealed, "replies": replies, "missing": len(stored.instrument.cells) - replies}
    if not stored.sealed:
        not_checked = ["The run is not sealed, so there is nothing to hold its replies, scores and tables against."]
        return about | {"checksums_matched": list(stored.manifest["files"]), "matched": [], "not_checked": not_checked}
    expected, found = expected_files(stored.folder), {name: (results / name).read_bytes().decode() for name in SEALED}
    not_checked = [f"{name}: the seal has no such file." for name in SEALED if name not in expected]
    settings = expected.get("tables/analysis.json")
    if settings and json.loads(settings) != json.loads(found["tables/analysis.json"]):
        from cmbench.stages.tables import table_files  # pandas and scipy, which nothing else here needs

        found |= table_files(stored, found, json.loads(settings))
        not_checked.append(
            "The tables shown use other readings or withheld cells than the seal. Those of the seal were recomputed."
        )
    elif settings:
        found["tables/analysis.json"] = settings
    compared = [name for name in SEALED if name in expected]
    differing = [line for name in compared for line in differences(str(results / name), expected[name], found[name])]
    if differing:
        problems += [
            f"The results differ from {stored.folder / 'expected'}. If results/ was edited, delete it. "
            f"If the scorer was corrected, `cmbench seal {results.name}` accepts the change.",
            *differing,
        ]
    return about | {
        "checksums_matched": list(sealed_files(stored.folder)),
        "matched": compared,
        "not_checked": not_checked,
    }
