"""A sentence about a run, tied to the cells that hold its figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cmbench.report.pages import stated_p, with_interval
from cmbench.report.tables import Row
from cmbench.report.verdicts import LEVEL

Tables = Mapping[str, list[Row]]
Place = tuple[str, Row, str]  # a table, one of its rows, and a column
DIFFERENCE = ("difference", "ci_low", "ci_high")


@dataclass(frozen=True)
class Claim:
    text: str
    cells: Sequence[Place]


def cells_of(table: str, rows: Iterable[Row], *columns: str) -> list[Place]:
    return [(table, row, column) for row in rows for column in columns]


def contrast(tables: Tables, a: str, b: str, meaning: str) -> Claim | None:
    row = next((r for r in tables["comparisons"] if (r["a"], r["b"]) == (a, b) and r["items"]), None)
    if row is None:
        return None
    verdict, cited = "The run does not tell them apart, which is not evidence that they are alike.", ["p"]
    if row["p"] < LEVEL:
        holm, cited = f"Holm's adjustment for the run's comparisons ({stated_p(row['p_holm'])})", ["p", "p_holm"]
        verdict = f"That does not survive {holm}."
        if row["p_holm"] < LEVEL:
            verdict = f"{a if row['difference'] > 0 else b} is ahead for this model, after {holm} too."
    text = f"{meaning} is {with_interval(row)} over {row['items']} items, with {stated_p(row['p'])}. {verdict}"
    return Claim(text, cells_of("comparisons", [row], *DIFFERENCE, *cited))
