"""Fleets and imported runs as tables and sentences on a page."""

from collections.abc import Mapping
from typing import Any

from cmbench.report.evidence import Evidence, cite
from cmbench.report.pages import Column, Table, TableCell, in_words, p_value, percent, place, points, tabulate
from cmbench.report.tables import Row
from cmbench.rotation.verdict import SAFE, VERDICTS

PAGE = "rotation/report.html"


def _label(key: str, heading: str) -> Column:
    return Column(key, heading, number=False)


def _rounded(value: float) -> str:
    return f"{value:,.0f}"


def _dollars(usd: float) -> str:
    return f"${usd:.4f}"


_ARM, _TRIAL = _label("arm", "Arm"), _label("trial", "Trial")
_INTERVAL = [Column("ci_low", "95% low", percent), Column("ci_high", "95% high", percent)]
_COUNTS = [*map(Column, VERDICTS, ("Fixed correctly", "Green, voids production", "Merge conflict", "Still red"))]
_RECALLS = [
    Column("agents_recalling", "Agents that recalled"),
    Column("first_recall_held_key", "Live key in the first"),
]
_PER_FIX = [
    Column("tokens_per_safe_fix", "Tokens per safe fix", _rounded),
    Column("seconds_per_safe_fix", "Seconds per safe fix", _rounded),
    Column("cost_usd_per_safe_fix", "Cost per safe fix", _dollars),
]
# By caption: the table's file and its columns.
_FLEET = {
    "Verdicts by arm": (
        "tables/arms",
        [
            *(_ARM, Column("trials", "Measured"), Column("not_measured", "Not measured"), *_COUNTS),
            *(
                Column("safe_rate", "Safe", percent),
                *_INTERVAL,
                _label("version", "Product"),
                _label("ingest", "Ingestion"),
            ),
        ],
    ),
    "Keys, first retrievals and spend": (
        "tables/arms",
        [
            _ARM,
            Column("distinct_keys", "Keys per fleet", "{:.2f}".format),
            Column("conflicts_on_live_key", "Conflicts, though all chose the live key"),
            *_RECALLS,
            *_PER_FIX,
        ],
    ),
    "Safe fixes compared, paired by trial": (
        "tables/comparisons",
        [
            *(_label("a", "Arm"), _label("b", "Minus"), Column("trials", "Trials")),
            *map(Column, ("difference", "ci_low", "ci_high"), ("Points", "95% low", "95% high"), [points] * 3),
            *(Column("p", "p", p_value), Column("p_holm", "Holm p", p_value)),
        ],
    ),
    "Every fleet": (
        "scores/cells",
        [
            *(_TRIAL, _ARM, _label("verdict", "Verdict"), _label("reason", "Why"), Column("distinct_keys", "Keys")),
            *(Column("turns", "Turns"), Column("tokens", "Tokens"), Column("cost_usd", "Cost", _dollars)),
        ],
    ),
}
_MODEL = _label("model", "Model")
_IMPORTED = {
    "Measured cells, by model and arm": (
        "arms",
        [
            *(_MODEL, _ARM, Column("cells", "Cells"), Column("excluded", "Excluded"), *_COUNTS),
            *(Column("safe_fix_rate", "Safe", percent), *_INTERVAL, _PER_FIX[-1]),
        ],
    ),
    "Where what we recompute differs from what was published": (
        "disagreements",
        [_label(key, key.capitalize()) for key in ("trial", "arm", "field", "published", "recomputed")],
    ),
    "Every cell": (
        "cells",
        [
            *(_TRIAL, _MODEL, _ARM, _label("verdict", "Recomputed"), _label("published_verdict", "Published")),
            *(Column("cost_usd", "Cost", _dollars), Column("published_cost_usd", "Published cost", _dollars)),
            _label("excluded_because", "Excluded because"),
        ],
    ),
}


def fleet_tables(name: str, files: Mapping[str, list[Row]]) -> list[Table]:
    folder = f"../runs/{name}/"

    def transcripts(row: Mapping[str, Any]) -> str:
        return f"{folder}transcripts.html#{row.get('arm') or row['a']}" + (f"-{row['trial']}" if "trial" in row else "")

    def fleet(row: Mapping[str, Any]) -> str:
        return f"fleet-{name}-{row['arm']}"

    def searches(row: Mapping[str, Any]) -> str:
        return f"searches-{name}-{row['arm']}"

    return [
        tabulate(caption, columns, files[path], folder + path, transcripts, named)
        for named, (caption, (path, columns)) in zip((fleet, searches, None, None), _FLEET.items(), strict=True)
    ]


def fleet_finding(name: str, files: Mapping[str, list[Row]]) -> Evidence:
    arms, path = files["tables/arms"], f"runs/{name}/tables/arms.csv"
    table, searches, *_ = fleet_tables(name, files)
    if not (measured := [row for row in arms if row["trials"]]):
        cells = cite(table, PAGE, path, [place("fleet", name, arms[0]["arm"], "trials")])
        return Evidence(f"The run {name} has 0 measured fleets.", cells)
    counts = in_words([f"{row[SAFE]} of {row['trials']} with {row['arm']}" for row in measured])
    if not any(row[SAFE] for row in measured):
        reading = "This model made none in any arm, so the run cannot show what a memory is worth."
    elif clear := [f"{row['a']} against {row['b']}" for row in files["tables/comparisons"] if row["p_holm"] < 0.05]:
        reading = f"These differences survive Holm's adjustment: {in_words(clear)}."
    else:
        reading = "No difference between arms survives Holm's adjustment, which is not evidence that they are alike."
    recalling, used = [row for row in measured if row["agents_recalling"]], "No agent called on its memory."
    if recalling:
        shown = in_words(["{first_recall_held_key} of {agents_recalling} with {arm}".format(**r) for r in recalling])
        used = f"Of the agents that called on the memory, those whose first search named the live key: {shown}."
    partial = " Some of its fleets are not measured." if any(row["not_measured"] for row in arms) else ""
    text = f"Safe fixes in the run {name} ({arms[0]['model']}): {counts}. {reading} {used}{partial}"
    fixes = (place("fleet", name, row["arm"], SAFE) for row in measured)
    keys = (place("searches", name, row["arm"], "first_recall_held_key") for row in recalling)
    return Evidence(text, [*cite(table, PAGE, path, fixes), *cite(searches, PAGE, path, keys)])


def strongest_first(runs: Mapping[str, Mapping[str, list[Row]]]) -> list[str]:
    """As evidence: a whole run first, then one with any safe fix, then a larger one."""

    def strength(name: str) -> tuple[bool, bool, int]:
        arms = runs[name]["tables/arms"]
        return not any(r["not_measured"] for r in arms), any(r[SAFE] for r in arms), sum(r["trials"] for r in arms)

    return sorted(runs, key=strength, reverse=True)


def import_tables(name: str, files: Mapping[str, list[Row]]) -> list[Table]:
    cells = files["cells"]
    counts = {
        "Cells": len(cells),
        "Recomputed verdicts that agree with the published one": sum(row["verdict_agrees"] == 1 for row in cells),
        "Left out of the headline": sum(not row["measured"] for row in cells),
        "Disagreements of any kind": len(files["disagreements"]),
    }
    body = [
        [TableCell(label), TableCell(str(count), anchor=place("import", name, n), number=True)]
        for n, (label, count) in enumerate(counts.items())
    ]
    each = (tabulate(title, columns, files[p], f"imports/{name}/{p}") for title, (p, columns) in _IMPORTED.items())
    return [Table("In all", ["What", "Count"], body), *each]


def import_finding(name: str, files: Mapping[str, list[Row]]) -> Evidence:
    totals = import_tables(name, files)[0]
    text = " ".join([f"Imported from {name}.", *(f"{label.text}: {count.text}." for label, count in totals.rows)])
    return Evidence(text, cite(totals, PAGE, f"rotation/imports/{name}/cells.csv", (n.anchor for _, n in totals.rows)))
