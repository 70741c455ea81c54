"""The overview's tables and claims on retrieval as the memory grows, on power, and on pairs of runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from cmbench.collab.pages.run_views import replies_link
from cmbench.report.claims import Claim, cite
from cmbench.report.pages import (
    DIFFERENCE,
    Column,
    Table,
    TableCell,
    counted,
    labels,
    p_value,
    percent,
    place,
    tabulate,
)
from cmbench.report.tables import Row

_RETRIEVERS = {"bm25": "After BM25", "dense": "After dense cosine"}
_CASES = {("E", "none"): "E", ("D", "supplied"): "D, catalogue supplied", ("D", "retrieved"): "D, catalogue retrieved"}
_SMALL_DIFFERENCE, _STUDIES = 0.03, (1, 40)
CONTRAST = (
    *(Column("items", "Items"), Column("accuracy_a", "First", percent), Column("accuracy_b", "Second", percent)),
    *DIFFERENCE,
    *(Column("p", "p", p_value), Column("p_holm", "Holm p", p_value)),
)


def retrieval_summary(rows: Sequence[Row]) -> tuple[Table, Claim]:
    largest, items = max(row["records"] for row in rows), rows[0]["items"]
    left = {
        (r["retriever"], r["arm"], r["catalogue"]): round(r["ceiling"] * items) for r in rows if r["records"] == largest
    }

    def cell(retriever: str, arm: str, catalogue: str) -> TableCell:
        key = retriever, arm, catalogue
        return TableCell(f"{left[key]} of {items}", anchor=place("retrieval", *key), number=True)

    body = [[TableCell(label), *(cell(name, *case) for name in _RETRIEVERS)] for case, label in _CASES.items()]
    caption = f"Items that can still be decided among {largest:,} records"
    table = Table(caption, ["Arm", *_RETRIEVERS.values()], body, "retrieval/retrieval")
    figures = {"records": largest, "budget": rows[0]["budget"], "items": items}
    figures |= {name: [left[name, *case] for case in _CASES] for name in _RETRIEVERS}
    anchors = (cell(name, *case).anchor for name in _RETRIEVERS for case in _CASES)
    return table, Claim(
        "study.retrieval", figures, cite(lambda: table, "index.html", "retrieval/retrieval.csv", anchors)
    )


def power_summary(rows: Sequence[Row]) -> tuple[Table, Claim]:
    alike = {
        row["organisations"]: row for row in rows if (row["variation"], row["difference"]) == (0, _SMALL_DIFFERENCE)
    }
    one, many = (alike[count] for count in _STUDIES)
    columns = [
        Column("organisations", "Study", lambda count: counted(count, "organisation"), number=False),
        *(Column("items", "Items"), Column("power", "Found in", percent)),
    ]
    caption = "Simulated studies that find a difference of 3 points"
    table = tabulate(caption, columns, [one, many], "power/power", name=lambda row: f"power-{row['organisations']}")
    anchors = (place("power", count, "power") for count in _STUDIES)
    cells = cite(lambda: table, "index.html", "power/power.csv", anchors)
    return table, Claim("study.power", {"one": one, "many": many}, cells)


def models_table(rows: Sequence[Row]) -> Table:
    columns = [*labels(arm="Arm", a="Run", b="Minus"), *CONTRAST]

    def link(row: Mapping[str, Any]) -> str:
        return replies_link(f"runs/{row['a']}/", {"track": "main", "arm": row["arm"], "family": "answerable"})

    caption = "Runs that share an instrument, paired by item. Holm's adjustment is over the comparisons of two runs."
    return tabulate(caption, columns, rows, "models/models", link)
