"""A sentence about a run, tied to the cells that hold its figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cmbench.report.pages import stated_p, with_interval
from cmbench.report.tables import Row
from cmbench.report.verdicts import ALIKE, LEVEL

Tables = Mapping[str, list[Row]]
Place = tuple[str, Row, str]  # a table, one of its rows, and a column
DIFFERENCE = ("difference", "ci_low", "ci_high")
PLACEMENT = {"E", "D"}  # governance inside the record, and beside it


@dataclass(frozen=True)
class Claim:
    text: str
    cells: Sequence[Place]


def cells_of(table: str, rows: Iterable[Row], *columns: str) -> list[Place]:
    return [(table, row, column) for row in rows for column in columns]


def planned(rows: Iterable[Row], a: str, b: str) -> Row | None:
    """The row that compares two arms, whichever it puts first."""
    return next((row for row in rows if {row["a"], row["b"]} == {a, b} and row["items"]), None)


def placement_doubt(tables: Tables) -> str:
    """Why E against D cannot say where governance belongs, or nothing if the run's fidelity check has passed."""
    verdict = next((row["verdict"] for row in tables["fidelity"]), None)
    if verdict == ALIKE:
        return ""
    check = f"the fidelity check has not passed (it reads {verdict})" if verdict else "the run has no fidelity check"
    return f"This does not settle where governance belongs: the arms also differ in syntax and length, and {check}."


def contrast(tables: Tables, first: tuple[str, str], second: tuple[str, str]) -> Claim | None:
    """The planned comparison of two arms, each given with the words for it, in the order that its row has."""
    row, words = planned(tables["comparisons"], first[0], second[0]), dict((first, second))
    if row is None:
        return None
    a, b = row["a"], row["b"]
    verdict, cited = "The run does not tell them apart, which is not evidence that they are alike.", ["p"]
    if row["p"] < LEVEL:
        holm, cited = f"Holm's adjustment for the run's comparisons ({stated_p(row['p_holm'])})", ["p", "p_holm"]
        verdict = f"That does not survive {holm}."
        if row["p_holm"] < LEVEL:
            verdict = f"{a if row['difference'] > 0 else b} is ahead for this model, after {holm} too."
    text = f"{words[a]} minus {words[b]} is {with_interval(row)} over {row['items']} items, with {stated_p(row['p'])}."
    doubt = placement_doubt(tables) if {a, b} == PLACEMENT else ""
    return Claim(f"{text} {verdict} {doubt}".rstrip(), cells_of("comparisons", [row], *DIFFERENCE, *cited))
