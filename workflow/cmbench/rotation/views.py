"""The tables and claims that pages show about fleets and imported runs."""

from collections.abc import Iterable, Mapping
from typing import Any

from cmbench.report.claims import Cell, Claim, cite
from cmbench.report.pages import DIFFERENCE, Column, Table, TableCell, p_value, percent, place, tabulate
from cmbench.report.tables import Row
from cmbench.report.verdicts import LEVEL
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
            *DIFFERENCE,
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


def fleet_cells(name: str, files: Mapping[str, list[Row]], rows: Iterable[Row], column: str) -> list[Cell]:
    """The cells that show one column of these rows of a fleet run's arms.csv."""
    table, prefix = (1, "searches") if column in (recall.key for recall in _RECALLS) else (0, "fleet")
    anchors = (place(prefix, name, row["arm"], column) for row in rows)
    return cite(lambda: fleet_tables(name, files)[table], PAGE, f"runs/{name}/tables/arms.csv", anchors)


def fleet_claim(name: str, files: Mapping[str, list[Row]]) -> Claim:
    """The claim on each arm's safe fixes, and on whether the agents' first searches found the live key."""
    arms = files["tables/arms"]
    if not (measured := [row for row in arms if row["trials"]]):
        return Claim("rotation.no_fleets", {"name": name}, fleet_cells(name, files, arms[:1], "trials"))
    recalling = [row for row in measured if row["agents_recalling"]]
    clear = [row for row in files["tables/comparisons"] if row["p_holm"] < LEVEL]
    cells = fleet_cells(name, files, measured, SAFE) + fleet_cells(name, files, recalling, "first_recall_held_key")
    claim = Claim("rotation.fleets", {"name": name, "rows": measured, "recalling": recalling, "clear": clear}, cells)
    if not any(row[SAFE] for row in measured):
        claim = claim.but("rotation.no_safe_fix")
    else:
        claim = claim.because("rotation.survive_holm") if clear else claim.but("rotation.none_survives_holm")
    return claim.but("rotation.in_part", when=any(row["not_measured"] for row in arms))


def strongest_first(runs: Mapping[str, Mapping[str, list[Row]]]) -> list[str]:
    """Order the runs' names as evidence: a whole run first, then one with any safe fix, then a larger one."""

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


def import_claim(name: str, files: Mapping[str, list[Row]]) -> Claim:
    totals = import_tables(name, files)[0]
    cells = cite(lambda: totals, PAGE, f"rotation/imports/{name}/cells.csv", (n.anchor for _, n in totals.rows))
    return Claim("rotation.imported", {"name": name, "totals": totals.rows}, cells)
