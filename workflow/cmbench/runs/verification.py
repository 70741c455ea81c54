"""Verification: comparing the results that were just recomputed with those in each run's seal.

An altered file always fails. Under the code that made the seal, so does any other difference. Under other code, scores
may move and columns may be added, but the sealed scores must still give the sealed tables, apart from the corrections
that a later release lists.
"""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cmbench.errors import UserError, refuse
from cmbench.report.job_files import Declared, Files
from cmbench.runs.corrections import (
    added_columns,
    corrections_since,
    in_sealed_columns,
    moved_scores,
    with_sealed_scores,
    without_correction,
)
from cmbench.runs.folder import CHECKSUMS, read_frozen
from cmbench.runs.instrument import pretty_json
from cmbench.runs.kind import Manifest, RunKind
from cmbench.runs.seal import check_seal, differences, expected_files, sealed_code, sealed_files

_SETTING_KINDS = {"comparisons": list, "ablations": list, "fidelity": dict, "withhold": list}
_FIRST_RELEASE = "0.1.0"  # its seals name no release
_NEVER_CHECKED = [
    "That a reply came from the model that its manifest names: a seal shows only that nothing changed after sealing.",
    "Figures and pages: they are rebuilt from the tables, but not compared with a stored copy.",
]


def verification_files(
    runs: list[Path],
    worlds: list[Path],
    results: Declared,
    rankings: dict[str, str],
    kind_of: Callable[[Manifest], type[RunKind]],
) -> Files:
    """Verify every run, and return the report. `worlds` are the files of the worlds' checks."""
    problems, verified, moved = list[str](), {}, []
    for folder in runs:
        check_seal(folder)
        kind = kind_of(manifest := read_frozen(folder, ())[0])
        name, under = folder.name, kind.results_prefix(folder, manifest, rankings)
        paths = {} if under is None else {path: results[under + path] for path in kind.sealed_paths(manifest)}
        try:
            report, scores = _verify(kind, folder, manifest, paths)
        except UserError as error:
            problems += str(error).split("\n")
        else:
            about = {"study": manifest["study"], "sealed": (folder / CHECKSUMS).exists()}
            verified[name] = about | kind.counts(folder) | report | {"scores_moved": len(scores)}
            moved += [{"run": name, **score} for score in scores]
    refuse(problems)
    if moved:
        counts = ", ".join(f"{n:,} in {name}" for name, about in verified.items() if (n := about["scores_moved"]))
        print(
            f"The scorer has changed since sealing, and the replies have not. Scores that moved: {counts}. "
            "results/verification.json lists them.",
            file=sys.stderr,
        )
    checks = {path.parent.name: json.loads(path.read_bytes()) for path in worlds}
    summary = {
        "passed": True,  # a failure is refused above, and leaves no file at all
        "runs": verified,
        "worlds": {name: {"passed": found["passed"], "warnings": found["warnings"]} for name, found in checks.items()},
        "not_checked": _NEVER_CHECKED,
        "moved": moved,
    }
    return {"verification.json": pretty_json(summary)}


def _verify(
    kind: type[RunKind], folder: Path, manifest: Manifest, results: Mapping[str, Path]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A run's entry in the report, and its scores that moved."""
    found = {name: path.read_bytes().decode(errors="replace") for name, path in results.items()}
    report: dict[str, Any] = {"checksums_matched": list(manifest["files"]), "same_code": None}
    report |= {"matched": [], "explained": [], "added": [], "corrected": [], "not_checked": []}
    if not (folder / CHECKSUMS).exists():
        unsealed = "The run is not sealed, so there is nothing to hold its replies, scores and tables against."
        return report | {"not_checked": [unsealed]}, []
    expected, then = expected_files(folder), sealed_code(folder)
    changed = {part for part, digest in kind.code_identity().items() if then.get(part) != digest}
    report |= {"checksums_matched": list(sealed_files(folder)), "same_code": not changed}
    report["not_checked"] += [f"{name}: it was not rebuilt from this run." for name in expected if name not in found]
    report["not_checked"] += kind.not_checked
    compared = [name for name in found if name in expected]
    if all(expected.get(name) == text for name, text in found.items()):
        return report | {"matched": compared}, []

    shown = _settings(kind.settings_path, results, found)
    _refuse_edited_results(kind, folder, results, found, shown)
    settings = shown | json.loads(expected.get(kind.settings_path, "{}"))
    scores = {name: text for name, text in found.items() if name.startswith("scores/")}
    if settings != shown:
        found = found | kind.results(folder, settings, scores)
        report["not_checked"] += [
            "The tables shown use other readings or withheld cells than the seal. Those of the seal were recomputed."
        ]
    if kind.settings_path in compared:
        found = found | {kind.settings_path: expected[kind.settings_path]}

    # With the scores and columns of the seal put back, nothing may be left of the difference.
    undone, rescored = dict(found), [name for name in scores if name in expected and "scores" in changed]
    restored = scores | {name: with_sealed_scores(expected[name], scores[name]) for name in rescored}
    tables = [name for name in compared if name != kind.settings_path]
    if restored != scores:
        rebuilt = kind.results(folder, settings, restored) | restored
        undone |= {name: rebuilt[name] for name in tables}
    if changed:
        undone |= {name: in_sealed_columns(expected[name], undone[name]) for name in tables}
    sealed = dict(expected)
    for correction in corrections_since(then.get("release", _FIRST_RELEASE), manifest["study"]) if changed else ():
        if (name := correction.table) in tables and sealed[name] != undone[name]:
            sealed[name], undone[name] = without_correction(correction, sealed[name], undone[name])
            report["corrected"].append(name)
    _refuse_unexplained(folder, results, sealed, {name: undone[name] for name in compared}, changed)

    report["matched"] = [name for name in compared if found[name] == expected[name]]
    report["explained"] = [name for name in compared if found[name] != expected[name]]
    report["added"] = [name for name in kind.sealed_paths(manifest) if name not in expected]
    report["added"] += [f"{name}: {column}" for name in tables for column in added_columns(expected[name], found[name])]
    return report, [score for name in rescored for score in moved_scores(name, expected[name], scores[name])]


def _settings(name: str, results: Mapping[str, Path], found: Mapping[str, str]) -> dict[str, Any]:
    """The readings and withheld cells of the tables shown. Only a run of questions has any."""
    if name not in found:
        return {}
    with suppress(ValueError, TypeError):
        settings = dict(json.loads(found[name]))
        if all(isinstance(settings.get(key), kind) for key, kind in _SETTING_KINDS.items()):
            return settings
    raise UserError(f"{results[name]}: has been edited. Delete it, and build again.")


def _refuse_edited_results(
    kind: type[RunKind],
    folder: Path,
    results: Mapping[str, Path],
    found: Mapping[str, str],
    settings: Mapping[str, Any],
) -> None:
    """Refuse results that do not follow from the run, or an edit under results/ would pass for a correction."""
    fresh = kind.results(folder, settings)
    if lines := [line for name in found for line in differences(str(results[name]), fresh[name], found[name])]:
        refuse([f"These results do not follow from {folder}. Delete the edited files, and build again.", *lines])


def _refuse_unexplained(
    folder: Path, results: Mapping[str, Path], expected: Mapping[str, str], undone: Mapping[str, str], changed: set[str]
) -> None:
    if lines := [line for name in undone for line in differences(str(results[name]), expected[name], undone[name])]:
        cause = (
            "in a way that no moved score, added column or listed correction explains"
            if changed
            else "although the code is that which made the seal"
        )
        advice = f"If the change is meant, `cmbench seal {folder.name}` accepts it."
        refuse([f"The results differ from {folder / 'expected'}, {cause}. {advice}", *lines])
