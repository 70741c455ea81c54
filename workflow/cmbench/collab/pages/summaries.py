"""What goes beyond one run: retrieval as the memory grows, power, and several models on one instrument."""

from collections.abc import Mapping, Sequence
from typing import Any

from cmbench.collab.pages.run_views import replies_link
from cmbench.report.evidence import Evidence, cite
from cmbench.report.pages import Column, Table, TableCell, counted, p_value, percent, place, points, tabulate
from cmbench.report.tables import Row

_RETRIEVERS = {"bm25": "After BM25", "dense": "After dense cosine"}
_CASES = {("E", "none"): "E", ("D", "supplied"): "D, catalogue supplied", ("D", "retrieved"): "D, catalogue retrieved"}
_SMALL_DIFFERENCE, _STUDIES = 0.03, (1, 40)
CONTRAST = (
    *(Column("items", "Items"), Column("accuracy_a", "First", percent), Column("accuracy_b", "Second", percent)),
    *map(Column, ("difference", "ci_low", "ci_high"), ("Points", "95% low", "95% high"), [points] * 3),
    *(Column("p", "p", p_value), Column("p_holm", "Holm p", p_value)),
)


def retrieval_summary(rows: Sequence[Row]) -> tuple[Table, Evidence]:
    largest, items = max(row["records"] for row in rows), rows[0]["items"]
    left = {
        (r["retriever"], r["arm"], r["catalogue"]): round(r["ceiling"] * items) for r in rows if r["records"] == largest
    }

    def cell(retriever: str, arm: str, catalogue: str) -> TableCell:
        key = retriever, arm, catalogue
        return TableCell(f"{left[key]} of {items}", anchor=place("retrieval", *key), number=True)

    def ceilings(retriever: str) -> str:
        counts = (left[retriever, *case] for case in _CASES)
        return "{} in E, {} in D with its catalogue supplied and {} in D with it retrieved".format(*counts)

    body = [[TableCell(label), *(cell(name, *case) for name in _RETRIEVERS)] for case, label in _CASES.items()]
    caption = f"Items that can still be decided among {largest:,} records"
    table = Table(caption, ["Arm", *_RETRIEVERS.values()], body, "retrieval/retrieval")
    text = (
        f"Among {largest:,} records, with {rows[0]['budget']:,} characters of context, the items out of {items} that "
        f"can still be decided after BM25 are {ceilings('bm25')}. After dense cosine they are {ceilings('dense')}."
    )
    anchors = (cell(name, *case).anchor for name in _RETRIEVERS for case in _CASES)
    return table, Evidence(text, cite(table, "index.html", "retrieval/retrieval.csv", anchors))


def power_summary(rows: Sequence[Row]) -> tuple[Table, Evidence]:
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
    text = (
        "In simulation, a difference of 3 points between two arms that disagree on a tenth of the items is found in "
        f"{percent(one['power'])} of studies of {one['items']} items, and in {percent(many['power'])} "
        f"of those with {many['organisations']} organisations that are alike."
    )
    anchors = (place("power", count, "power") for count in _STUDIES)
    return table, Evidence(text, cite(table, "index.html", "power/power.csv", anchors))


def models_table(rows: Sequence[Row]) -> Table:
    columns = [
        *(Column(key, heading, number=False) for key, heading in (("arm", "Arm"), ("a", "Run"), ("b", "Minus"))),
        *CONTRAST,
    ]

    def link(row: Mapping[str, Any]) -> str:
        return replies_link(f"runs/{row['a']}/", {"track": "main", "arm": row["arm"], "family": "answerable"})

    caption = "Runs that share an instrument, paired by item. Holm's adjustment is over the comparisons of two runs."
    return tabulate(caption, columns, rows, "models/models", link)
