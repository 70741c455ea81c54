"""What a run shows of its live arms."""

from collections.abc import Iterator, Sequence

from cmbench.collab.present.claim import Claim, Place, Tables, cells_of, contrast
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
        found = contrast(tables, a, b, f"{a} with governance minus the same without it") or contrast(
            tables, b, a, f"{a} without governance minus the same with it"
        )
        yield from filter(None, [found])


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
            counts = in_words([f"{row[place]:,} {place.replace('_', ' ')}" for place in places if row[place]])
            yield Claim(f"The wrong answers of {row['arm']}: {counts}.", cells_of("losses", [row], *places))
    varying = (row for row in rows if row["repeated"] not in (None, row["searches"]))
    for row in (row for row in varying if row["recall_low"] is not None):
        text = (
            "{arm} is not repeatable: {repeated:,} of its {searches:,} searches gave the same in all {stores} stores. "
            "The deciding record came back for {} to {} of the items. The model read the first store alone."
        ).format(percent(row["recall_low"]), percent(row["recall_high"]), **row)
        yield Claim(text, cells_of("repeats", [row], "repeated", "recall_low", "recall_high"))
    for row in (row for row in rows if row["ingest"] == "llm"):
        cut = f" It was cut off at max_tokens for {row['cut_off']:,} of them." if row["cut_off"] else ""
        vague = f" Another {row['untraced']:,} could not be traced." if row["untraced"] else ""
        text = (
            "Of {records:,} records, the extraction of {arm} by {extractor} kept {kept:,} whole, changed "
            "{changed:,} ({value_changed:,} in the value itself) and lost {lost:,}.{}{} A small extractor understates "
            "a product."
        ).format(vague, cut, **row)
        yield Claim(text, cells_of("kept", [row], "kept", "changed", "value_changed", "lost", "untraced", "cut_off"))
