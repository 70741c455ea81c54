"""The decision as one HTML page, with the user's text redacted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from cmbench.advisor import verdict
from cmbench.advisor.changes import Change
from cmbench.advisor.decision import Decision
from cmbench.advisor.listings import Line, Listing, shortened
from cmbench.advisor.missing_fields import Flaw, causes_by_row, row_of
from cmbench.advisor.record_problems import RecordProblem, record_problems
from cmbench.advisor.redaction import WITHHELD, Redactor
from cmbench.advisor.search import SAMPLE
from cmbench.advisor.shapes import REPLY_TOKENS
from cmbench.advisor.stored_runs import Measured
from cmbench.collab.world.checks.consistency import world_doubts
from cmbench.collab.world.families import family_of
from cmbench.report.claims import say
from cmbench.report.pages import counted, percent, render_page

MARK = '<meta name="generator" content="cmbench decide">'


@dataclass(frozen=True)
class Lists:
    """The decision's lists, redacted. `changes` has each change in words, with its steps."""

    warnings: Listing
    changes: Sequence[tuple[str, Listing]]
    in_records: Sequence[RecordProblem]
    in_files: Listing
    notes: Listing

    def __iter__(self) -> Iterator[Listing]:
        return iter((self.warnings, *(steps for _, steps in self.changes), *self.in_records, self.in_files, self.notes))


def lists(decision: Decision, redact: Redactor, folder: Path) -> Lists:
    """Redact the decision's lists, and name files without their `folder`, which means nothing to a colleague."""
    world, mended = decision.reading.world, decision.mended
    owned = {name for name, owner in mended.recorded.owners.items() if owner}
    doubts = world_doubts(mended.recorded.part(tuple(r for r in mended.recorded.records if r.concept in owned), owned))

    def local(lines: Iterable[Line]) -> list[Line]:
        prefix = f"{folder}/"
        return [tuple(cell.removeprefix(prefix) for cell in line) for line in lines]

    def messages(key: str, texts: Iterable[str]) -> Listing:
        return Listing(key, (key.capitalize(),), local((redact.message(text),) for text in texts))

    found = record_problems(world, mended, decision.questions.unanswerable, redact)
    headings = ("What to mend", "Counted as if", "Gains", "So far")
    return Lists(
        messages("warning", world.warnings),
        [
            (verdict.gain_from(c).text, Listing(f"mend {c.kind}", headings, [*_steps(c, decision, redact, folder)]))
            for c in decision.changes
        ],
        [replace(problem, lines=local(problem.lines)) for problem in found],
        messages("problem", decision.problems),
        messages("note", (*world.notes, *doubts)),
    )


def page(decision: Decision, listed: Lists, redact: Redactor, csv_name: str) -> str:
    """Render the page, which points to the file `csv_name` for the rest of any long list."""
    world, in_order = decision.reading.world, sorted(decision.standings, key=lambda standing: standing.arm.name)
    headings = ("Kind", "For example", "Asked", *(standing.arm.name for standing in in_order))
    return render_page(
        "decision.html",
        mark=MARK,
        decision=decision,
        name=shortened(redact.text(world.name)),
        today=None if world.as_of == date.min else world.as_of,
        verdict=verdict,
        advice=verdict.advice(decision),
        say=say,
        chosen=None if verdict.is_open(decision) else decision.best,
        standings=in_order,
        total=decision.questions.total,
        runs=[_run(run, decision.runs, decision.questions.total, redact) for run in decision.runs],
        kinds=Listing("kind", headings, list(_kinds(decision, redact))),
        lists=listed,
        csv_name=csv_name,
        unread=len(_unread(decision)),
        show_restricted=redact.show_restricted,
        sample=SAMPLE,
        reply_tokens=REPLY_TOKENS,
    )


def _unread(decision: Decision) -> list[str]:
    """The problems of a whole file, or of a row that never became part of the world."""
    world = decision.reading.world
    rows = {row.where for row in [*world.concepts, *world.records, *world.documents, *world.items, *world.restatements]}
    return [where for where in causes_by_row(decision.problems) if where not in rows]


def _kinds(decision: Decision, redact: Redactor) -> Iterator[Line]:
    """A table row for each family: an example from unflawed, unrestricted records, and what each shape decides."""
    questions, flawed = decision.questions, {flaw.scope for flaw in decision.mended.flaws if flaw.kind == "row"}
    for family in dict.fromkeys(item.family for item in questions.world.items):
        items = [item for item in questions.world.items if item.family == family]
        fit = (item for item in items if (item.concept, item.subject) not in flawed)
        example = next((item.question for item in fit if redact.question(item) == item.question), "–")
        ids = {item.item_id for item in items}
        decided = (len(s.whole.decided & ids) for s in sorted(decision.standings, key=lambda s: s.arm.name))
        yield family_of(questions.world, items[0]).asks, example, *(f"{number:,}" for number in (len(ids), *decided))


def _steps(change: Change, decision: Decision, redact: Redactor, folder: Path) -> Iterator[Line]:
    so_far, first_rows = 0, {record.concept: record.where for record in reversed(decision.mended.world.records)}
    for step in change.steps:
        so_far += step.gain
        first = step.flaws[0]
        what = (first.where or first_rows[first.scope[0]]).removeprefix(f"{folder}/")
        if change.kind in ("owner", "ruling"):
            names = redact.subject(*first.scope[:2]) if change.kind == "ruling" else [redact.concept(first.scope[0])]
            what = " / ".join(names) + (f" ({what})" if WITHHELD in names else "")
        others = "".join(f", {row_of(flaw.where)}" for flaw in step.flaws[1:])
        yield what + others, redact.text(" / ".join(map(_assumed, step.flaws))), f"{step.gain:,}", f"{so_far:,}"


def _assumed(flaw: Flaw) -> str:
    return "; ".join(
        f"{column}: {text.removesuffix(f', {row_of(flaw.where)}')}" for column, text in flaw.assumed.items()
    )


def _run(run: Measured, every: Sequence[Measured], total: int, redact: Redactor) -> dict[str, Any]:
    retrieval = run.manifest.get("retrieval")
    amended = [other.name for other in every if other.manifest.get("amends") == run.name]
    about = [run.manifest.get("model", ""), f"amended by {', '.join(amended)}" if amended else ""]
    about += [f"{retrieval['retriever']} with k {retrieval['k']}" if retrieval else ""]
    about += ["padded" if run.manifest.get("pad") else "", "own prompts" if run.manifest.get("prompts") else ""]
    cells = {
        arm: (
            percent(row["accuracy"]),
            f"{percent(row['ci_low'])} to {percent(row['ci_high'])}, {counted(row['items'], 'question')}"
            + (f", {row['missing']:,} replies missing" if row["missing"] else "")
            + (f", ceiling {percent(row['ceiling'])}" if retrieval or row["items"] != total else ""),
        )
        for arm, row in run.arms.items()
    }
    return {
        "name": redact.text(run.name),
        "about": redact.text(", ".join(filter(None, about))),
        "retrieved": bool(retrieval),
        "cells": cells,
        "fault": redact.message(run.fault),
    }
