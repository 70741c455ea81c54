"""The front page's content: the answer so far, the runs side by side, and each claim with its evidence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cmbench.collab.arms import ARMS
from cmbench.collab.pages import findings, live_findings
from cmbench.collab.pages.claim import Claim, Tables
from cmbench.collab.pages.run_views import anchor, replies_link, view
from cmbench.collab.pages.world_views import decidable, what_is_needed
from cmbench.report.evidence import Cited, Evidence, cite
from cmbench.report.pages import NOTHING, Table, TableCell, percent
from cmbench.report.tables import Row, markdown_text, to_markdown

# The tables that claims about a run rest on.
CLAIMED = ("arms", "comparisons", "ablations", "fidelity", "scope", "restatement")


@dataclass(frozen=True)
class RunSummary:
    name: str
    manifest: Mapping[str, Any]
    tables: Tables

    @property
    def origin(self) -> str:
        return findings.origin(self.manifest)

    @property
    def scope(self) -> str:
        return findings.scope(self.manifest)

    @property
    def setting(self) -> str:
        """In a few words, what makes its figures unlike another run's."""
        count, retrieval = len(self.manifest.get("organisations", [""])), self.manifest.get("retrieval")
        notes = {
            "imported": self.manifest["provider"] == "answers",
            f"{count:,} organisations": count > 1,
            f"{retrieval and retrieval['retriever']} retrieval": retrieval,
            "stored in part": self.missing,
        }
        return ", ".join(note for note, holds in notes.items() if holds)

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.setting})" if self.setting else self.name

    @property
    def headline(self) -> list[str]:
        tables = self.tables
        found = (findings.standing(tables), *findings.with_or_without(tables), findings.inside_or_beside(tables))
        return [claim.text for claim in found if claim]

    @property
    def missing(self) -> int:
        return sum(row["missing"] for table in ("arms", "scope", "restatement") for row in self.tables[table])

    @property
    def strength(self) -> tuple[bool, bool, tuple[int, int], float]:
        """As evidence on A to F: a whole run, one above guessing, one with more items or replicates, an abler model."""
        arms = [row for row in self.tables["arms"] if row["items"] and row["arm"] in ARMS]
        size = max(((row["items"], row["replies"]) for row in arms), default=(0, 0))
        margin = sum(row["accuracy"] - row["guess"] for row in arms) / len(arms) if arms else -1
        return not self.missing, not findings.at_floor({"arms": arms}), size, margin

    def arm(self, arm: str) -> Row | None:
        return next((row for row in self.tables["arms"] if row["arm"] == arm and row["items"]), None)


def strongest_first(runs: Iterable[RunSummary]) -> list[RunSummary]:
    return sorted(runs, key=lambda run: run.strength, reverse=True)


def _with_interval(row: Row | None) -> str:
    return f"{percent(row['accuracy'])} ({percent(row['ci_low'])} to {percent(row['ci_high'])})" if row else NOTHING


def side_by_side(runs: Sequence[RunSummary], reported: Mapping[str, Any]) -> Table:
    def cell(run: RunSummary, arm: str) -> TableCell:
        link = replies_link(f"runs/{run.name}/", {"track": "main", "arm": arm, "family": "answerable"})
        return TableCell(_with_interval(run.arm(arm)), link if run.arm(arm) else "", number=True)

    labels = {name: arm.label for name, arm in ARMS.items()}
    labels |= {row["arm"]: row["label"] for run in runs for row in run.tables["arms"]}
    headings = [run.heading for run in runs]
    rows = [
        [
            TableCell(f"{name} {label}"),
            *(cell(run, name) for run in runs),
            TableCell(percent(reported["accuracy"].get(name)), number=True),
        ]
        for name, label in labels.items()
    ]
    theirs = "Original authors' figures"
    return Table(
        "Accuracy on the answerable items, with 95% intervals. Runs are never pooled.", ["Arm", *headings, theirs], rows
    )


def headline_markdown(published: Sequence[RunSummary], ceiling: Sequence[Row], reported: Mapping[str, Any]) -> str:
    """The README's figures. The first run is given in full, and of each other how it or its live arms stand."""
    runs = [run for run in published if "live_arms" not in run.manifest]
    columns = ["Arm", "Ceiling", *(run.heading for run in runs), f"Original authors' figures ({reported['model']})"]
    cells = [
        [
            f"{name} {arm.label}",
            "{} of {}".format(*decidable(ceiling, name)),
            *(_with_interval(run.arm(name)) for run in runs),
            percent(reported["accuracy"].get(name)),
        ]
        for name, arm in ARMS.items()
    ]
    table = to_markdown(columns, [dict(zip(columns, line, strict=True)) for line in cells])
    found = [f"{run.name}: {text}" for run in runs for text in run.headline[: None if run is runs[0] else 1]]
    for run in published:
        live = (live_findings.summary(run.tables), *live_findings.extractions(run.tables))
        found += [f"{run.name}: {claim.text}" for claim in live if claim]
    return "\n".join([table, *(f"- {markdown_text(text)}" for text in (what_is_needed(ceiling), *found))]) + "\n"


def run_evidence(run: RunSummary, claims: Sequence[Claim]) -> list[Evidence]:
    folder = f"runs/{run.name}/"
    shown = {table: view(table, run.tables) for claim in claims for table, _, _ in claim.cells}

    def cited(table: str, row: Row, column: str) -> list[Cited]:
        path = f"{folder}{shown[table].files}.csv"
        return cite(shown[table], f"{folder}report.html", path, [anchor(table, row, column)])

    return [Evidence(claim.text, [found for cell in claim.cells for found in cited(*cell)]) for claim in claims]
