"""What a run shows of its live arms."""

from collections.abc import Iterator, Sequence
from itertools import product

from cmbench.collab.pages.claim import Claim, Place, Tables, cells_of, contrast, planned
from cmbench.report.pages import in_words, percent
from cmbench.report.tables import Row


def _pairs(tables: Tables) -> list[tuple[Row, Row]]:
    """Each arm that gives a memory governance, and the arm that denies it the same memory."""
    arms = {row["arm"]: row for row in tables["arms"] if row["items"]}
    denied = ((row, arms.get(f"{name.partition('+')[0]}+ungoverned")) for name, row in arms.items())
    return [(row, other) for row, other in denied if other and other is not row]


def with_or_without(tables: Tables) -> Iterator[Claim]:
    for given, denied in _pairs(tables):
        a, b = given["arm"], denied["arm"]
        if row := planned(tables["comparisons"], a, b):
            first, second = ("with", "without") if row["a"] == a else ("without", "with")
            sides = (row["a"], f"{a} {first} governance"), (row["b"], f"the same {second} it")
            yield from filter(None, [contrast(tables, *sides)])


def summary(tables: Tables) -> Claim | None:
    """The memories side by side, with governance and without."""
    if not (pairs := _pairs(tables)):
        return None
    cited: list[Place] = []

    def span(rows: Sequence[Row], column: str) -> str:
        ends = {percent(row[column]): row for row in (pick(rows, key=lambda r: r[column]) for pick in (min, max))}
        cited.extend(cells_of("arms", ends.values(), column))
        return " to ".join(ends)

    given, denied = zip(*pairs, strict=True)
    text = (
        f"From what {in_words([row['arm'] for row in given])} returned, a perfect reader could decide at most "
        f"{span(given, 'ceiling')} of the items with governance stored, and {span(denied, 'ceiling')} without it. "
        f"The model scored {span(given, 'accuracy')} with it and {span(denied, 'accuracy')} without, where guessing "
        f"scores {span([*given, *denied], 'guess')}."
    )
    return Claim(text, cited)


def memories(tables: Tables) -> Iterator[Claim]:
    """Where the wrong answers were lost, which memories vary, and what extraction kept."""
    rows, places = tables.get("memories", []), ("never_stored", "not_returned", "misread", "undecided")
    for row in rows:
        if row["wrong"]:
            met = [place for place in places if row[place]]
            counts = in_words([f"{row[place]:,} {place.replace('_', ' ')}" for place in met])
            yield Claim(f"The wrong answers of {row['arm']}: {counts}.", cells_of("losses", [row], *met))
    varying = (row for row in rows if row["repeated"] not in (None, row["searches"]))
    for row in (row for row in varying if row["recall_low"] is not None):
        text = (
            "{arm} is not repeatable: {repeated:,} of its {searches:,} searches gave the same in all {stores} stores. "
            "The deciding record came back for {} to {} of the items. The model read the first store alone."
        ).format(percent(row["recall_low"]), percent(row["recall_high"]), **row)
        yield Claim(text, cells_of("repeats", [row], "repeated", "recall_low", "recall_high"))
    yield from extractions(tables)


def extractions(tables: Tables) -> Iterator[Claim]:
    """What each memory that extracts kept of the records."""
    remarks = {
        "value_changed": " In {:,} of the changed ones the value is not word for word, though it may mean the same.",
        "untraced": " Another {:,} could not be traced.",
        "cut_off": " It was cut off at max_tokens for {:,} of them.",
    }
    for row in _ingesting(tables, "llm"):
        noted = [column for column in remarks if row[column]]
        text = (
            "In the texts that {arm} returned, extraction by {extractor} had kept {kept:,} of {records:,} records "
            "whole, changed {changed:,} and lost {lost:,}.{} A small extractor understates a product."
        ).format("".join(remarks[column].format(row[column]) for column in noted), **row)
        yield Claim(text, cells_of("kept", [row], "kept", "changed", "lost", *noted))


def extracted_or_direct(tables: Tables) -> Iterator[Claim]:
    for ours, theirs in product(_ingesting(tables, "llm"), _ingesting(tables, "direct")):
        if all(ours[column] == theirs[column] for column in ("product", "governance")):
            sides = ((ours["arm"], "which extracts"), (theirs["arm"], "which ingests directly"))
            yield from filter(None, [contrast(tables, *((arm, f"{arm}, {how},") for arm, how in sides))])


def _ingesting(tables: Tables, ingest: str) -> list[Row]:
    return [row for row in tables.get("memories", []) if row["ingest"] == ingest]
