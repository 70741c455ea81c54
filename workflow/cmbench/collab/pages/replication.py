"""The Collaborative Memory Benchmark's claims, tested on our results.

Each test gives one finding for each run that bears on the claim, the strongest run first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from cmbench.collab.analysis.paired_runs import contrast
from cmbench.collab.pages import findings
from cmbench.collab.pages.claim import PLACEMENT, placement_doubt, planned
from cmbench.collab.pages.overview import RunSummary
from cmbench.collab.pages.run_views import anchor
from cmbench.collab.pages.world_views import decidable
from cmbench.collab.world.families import is_answerable
from cmbench.report.pages import (
    Column,
    Table,
    in_words,
    p_value,
    percent,
    place,
    points,
    stated_p,
    tabulate,
    with_interval,
)
from cmbench.report.tables import Row
from cmbench.report.verdicts import (
    AGREES,
    ALIKE,
    DIFFERENT,
    DISAGREES,
    INCONCLUSIVE,
    LEVEL,
    Finding,
    by_direction,
    likeness,
    not_run,
)

_MARGIN = 0.10  # for a run without the fidelity check, which has its own


@dataclass(frozen=True)
class Results:
    """`runs` are strongest first. `scores` gives the rows that count, for a run and track. `lengths` are by arm."""

    runs: Sequence[RunSummary]
    scores: Callable[[RunSummary, str], Sequence[Row]]
    world: str
    ceiling: Sequence[Row]
    lengths: Mapping[str, int]
    reported: Mapping[str, Any]

    @property
    def words(self) -> dict[str, str]:
        """For the table of departures."""
        by_length = sorted(self.lengths.items(), key=lambda pair: -pair[1])
        models = dict.fromkeys(findings.model(run.manifest) for run in self.runs)
        return {
            "models": in_words(list(models)) or "No run is stored",
            "lengths": ", ".join(f"{arm} {length:,}" for arm, length in by_length),
        }


def _finding(run: RunSummary, verdict: str, why: str, ours: str, link: str, unplanned: Row | None = None) -> Finding:
    if verdict == INCONCLUSIVE and findings.at_floor(run.tables) and any(row["items"] for row in run.tables["arms"]):
        why += " This model is not clearly better than guessing in any arm."
    about = ", ".join(filter(None, [run.manifest["model"], run.setting]))
    return Finding(verdict, f"{ours} ({about})", why, link, run.name, unplanned)


def _cell(run: RunSummary, table: str, row: Row, column: str) -> str:
    return f"runs/{run.name}/report.html#{anchor(table, row, column)}"


def _of_contrast(run: RunSummary, row: Row, verdict: str, why: str, on: str = "") -> Finding:
    """A planned contrast is quoted as the run's table has it, and any other is marked."""
    shown = row.get("planned") or row
    ours = f"{f'On {on}, ' if on else ''}{shown['a']} minus {shown['b']} is {with_interval(shown)}"
    ours += f" over {row['items']:,} items, {stated_p(row['p'])}"
    ours += f", or {p_value(row['p_holm'])} after Holm's adjustment" if "p_holm" in row else ""
    if "planned" in row:
        return _finding(run, verdict, why, ours, _cell(run, "ablations" if on else "comparisons", shown, "difference"))
    unplanned = row | {"run": run.name, "on": on or "Accuracy"}
    why += " This contrast was not planned for the run, so its p is not adjusted."
    link = f"replication.html#{place(_name(unplanned), 'difference')}"
    return _finding(run, verdict, why, ours, link, unplanned)


def _name(row: Mapping[str, Any]) -> str:
    return "-".join(["unplanned", *(row[key] for key in ("run", "a", "b", "on"))])


def unplanned_table(rows: Sequence[Row]) -> Table:
    labels = {"run": "Run", "a": "Arm", "b": "Minus", "on": "On"}
    columns = [
        *(Column(key, heading, number=False) for key, heading in labels.items()),
        Column("items", "Items"),
        *map(Column, ("difference", "ci_low", "ci_high"), ("Points", "95% low", "95% high"), [points] * 3),
        Column("p", "p", p_value),
    ]
    return tabulate("Each unplanned contrast that a verdict rests on", columns, rows, "", name=_name)


def _paired(rows: Sequence[Row], a: str, b: str) -> Row | None:
    """The contrast of two arms over rows like those of tables/items.csv, if they share an item."""
    ours, theirs = ({row["item_id"]: row for row in rows if row["arm"] == arm} for arm in (a, b))
    both = [(ours[item], theirs[item]) for item in ours if item in theirs]
    return {"a": a, "b": b, **contrast(both)} if both else None


def _contrasts(results: Results, a: str, b: str, family: str = "") -> Iterator[tuple[RunSummary, Row]]:
    """The contrast of `a` minus `b` in every run that has both arms, whether or not the run planned it."""
    for run in results.runs:
        rows = [row for row in run.tables["ablations" if family else "comparisons"] if row.get("family", "") == family]
        if row := planned(rows, a, b):
            turned = {"difference": -row["difference"], "ci_low": -row["ci_high"], "ci_high": -row["ci_low"]}
            yield run, row | ({} if row["a"] == a else turned) | {"planned": row}
        elif row := _paired(_items(run, family), a, b):
            yield run, row


def _items(run: RunSummary, family: str) -> list[Row]:
    return [r for r in run.tables["items"] if (r["family"] == family if family else is_answerable(r["family"]))]


def ahead(results: Results, a: str, b: str) -> Iterator[Finding]:
    for run, row in _contrasts(results, a, b):
        yield _of_contrast(run, row, *by_direction(row))


def alike(results: Results, a: str, b: str) -> Iterator[Finding]:
    def doubt(run: RunSummary) -> str:
        return placement_doubt(run.tables) if {a, b} == PLACEMENT else ""

    # A run that cannot settle the claim does not stand in the way of a weaker one that can.
    for run, row in sorted(_contrasts(results, a, b), key=lambda found: bool(doubt(found[0]))):
        margin = next((check["margin"] for check in run.tables["fidelity"]), _MARGIN)
        reading, why = likeness(row, margin, run.tables["arms"])
        verdict = INCONCLUSIVE if doubt(run) else {ALIKE: AGREES, DIFFERENT: DISAGREES}.get(reading, INCONCLUSIVE)
        yield _of_contrast(run, row, verdict, f"{why} {doubt(run)}".rstrip())


def ablation(results: Results, a: str, b: str, family: str, control: str) -> Iterator[Finding]:
    """`control` is the family that should not move, in a run that planned none of its own."""
    for run, row in _contrasts(results, a, b, family):
        verdict, why = by_direction(row)
        held = row if "planned" in row else _control(run, a, b, control)
        if verdict == AGREES and not (held["control_valid"] and held["control_items"]):
            verdict, why = INCONCLUSIVE, f"{why} But {held['control']} is no valid control here."
        elif verdict == AGREES and held["control_p"] < LEVEL:
            verdict, why = INCONCLUSIVE, f"{why} But the control, {held['control']}, moved too."
        yield _of_contrast(run, row, verdict, why, family)


def _control(run: RunSummary, a: str, b: str, family: str) -> Row:
    ceilings = {row["ceiling"] for row in run.tables["families"] if row["family"] == family and row["arm"] in (a, b)}
    found = _paired(_items(run, family), a, b) or {"items": 0, "p": 1}
    valid = len(ceilings) == 1
    return {"control": family, "control_valid": valid, "control_items": found["items"], "control_p": found["p"]}


def measured(results: Results, a: str, b: str, track: str, measure: str) -> Iterator[Finding]:
    """A run plans its contrasts on M1 alone, so this pairs its items on another measure."""
    for run in results.runs:
        values = defaultdict[tuple[str, str], list[float]](list)
        for row in results.scores(run, track):
            if row["arm"] in (a, b) and row[measure] is not None:
                values[row["arm"], row["item_id"]].append(row[measure])
        several = "organisations" in run.manifest
        items = [
            {"arm": arm, "item_id": item, "organisation": several and item.partition("/")[0], "accuracy": fmean(own)}
            for (arm, item), own in values.items()
        ]
        if found := _paired(items, a, b):
            yield _of_contrast(run, found, *by_direction(found), f"{measure.upper()} by item")


def accuracies(results: Results) -> Iterator[Finding]:
    theirs = results.reported["accuracy"]
    for run in (run for run in results.runs if run.manifest["model"] == results.reported["model_id"]):
        if rows := [row for arm in theirs if (row := run.arm(arm))]:
            outside = in_words([r["arm"] for r in rows if not r["ci_low"] <= theirs[r["arm"]] <= r["ci_high"]])
            if outside:
                verdict, why = DISAGREES, f"Their figure lies outside our 95% interval in {outside}."
            elif len(rows) < len(theirs) or any(row["items"] < results.reported["items"] for row in rows):
                verdict, why = INCONCLUSIVE, "No figure of theirs is ruled out, but this run has fewer arms or items."
            else:
                verdict, why = AGREES, "Each of their figures lies within our 95% interval."
            ours = in_words([f"{row['arm']} {percent(row['accuracy'])}" for row in rows])
            yield _finding(run, verdict, why, ours, _cell(run, "arms", rows[0], "accuracy"))
    yield not_run(f"No stored run is of {results.reported['model']}.")


def complete(results: Results, arms: str) -> Iterator[Finding]:
    counts = {arm: decidable(results.ceiling, arm) for arm in results.lengths}
    full = [arm for arm, (decided, items) in counts.items() if decided == items]
    ours = "Ceilings: " + ", ".join("{} {} of {}".format(arm, *count) for arm, count in counts.items())
    why = f"Every item can be decided in {in_words(full) or 'no arm'}. Our questions were written to need those fields."
    link = _world(results, "ceiling", arms[0], "answerable")
    yield Finding(AGREES if set(full) == set(arms) else DISAGREES, ours, why, link)


def length(results: Results, arm: str, end: str) -> Iterator[Finding]:
    found = {"longest": max, "shortest": min}[end](results.lengths, key=results.lengths.__getitem__)
    ours = f"In characters: {results.words['lengths']}"
    link = _world(results, "length", found)
    yield Finding(AGREES if found == arm else DISAGREES, ours, f"Our {end} is {found}.", link)


def _world(results: Results, *cell: str) -> str:
    return f"worlds/{results.world}/report.html#{place(*cell)}"


TESTS: dict[str, Callable[..., Iterator[Finding]]] = {
    test.__name__: test for test in (ahead, alike, ablation, measured, accuracies, complete, length)
}
