"""What a run can and cannot show, worked out from its tables. Every figure in the prose comes from a cell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cmbench.config.providers import PROVIDERS
from cmbench.report.pages import in_words, p_value, percent, stated_p, with_interval
from cmbench.report.tables import Row

Tables = Mapping[str, list[Row]]
Place = tuple[str, Row, str]  # a table, one of its rows, and a column
_LEVEL = 0.05
_SATURATED = 0.9
_DIFFERENCE = ("difference", "ci_low", "ci_high")


@dataclass(frozen=True)
class Claim:
    """A sentence, and the cells that hold its figures."""

    text: str
    cells: Sequence[Place]


def _cells(table: str, rows: Iterable[Row], *columns: str) -> list[Place]:
    return [(table, row, column) for row in rows for column in columns]


def _scored(tables: Tables) -> list[Row]:
    return [row for row in tables["arms"] if row["items"]]


def at_floor(tables: Tables) -> bool:
    """Whether no arm's interval clears what picking an entry at random would score."""
    return not any(row["ci_low"] > row["guess"] for row in _scored(tables))


def shows_use(tables: Tables) -> bool:
    """Whether the model beats guessing in some arm, or is clearly helped by governance."""
    pairs = (row for row in tables["comparisons"] if (row["a"], row["b"]) in (("E", "F"), ("D", "C")) and row["items"])
    return not at_floor(tables) or any(row["difference"] > 0 and row["p_holm"] < _LEVEL for row in pairs)


def standing(tables: Tables) -> Claim | None:
    """How far the run as a whole can be trusted to separate the arms."""
    if not (arms := _scored(tables)):
        return None
    best = max(arms, key=lambda row: row["accuracy"])
    lead = (
        f"Its best arm, {best['arm']}, scores {percent(best['accuracy'])} (95% interval {percent(best['ci_low'])} to "
        f"{percent(best['ci_high'])}), where picking one of the subject's entries at random scores "
        f"{percent(best['guess'])}."
    )
    complete = [row for row in arms if row["ceiling"] == 1]
    if at_floor(tables):
        low = "This model is near the floor: no" if best["accuracy"] <= best["guess"] else "At this size, no"
        text = (
            f"{low} arm is clearly better than guessing. {lead} The run shows how this "
            "model handles these contexts. It cannot show what a memory must carry for a model that can use it."
        )
    elif len(complete) > 1 and all(row["accuracy"] >= _SATURATED for row in complete):
        names = in_words([row["arm"] for row in complete])
        text = f"This model is near the ceiling in {names}, so the run has little room to tell those arms apart. {lead}"
    else:
        clear = in_words([row["arm"] for row in arms if row["ci_low"] > row["guess"]])
        text = f"This model does clearly better than guessing in {clear}, so differences between arms can show. {lead}"
    return Claim(text, _cells("arms", [best], "accuracy", "ci_low", "ci_high", "guess"))


def below_guessing(tables: Tables) -> Claim | None:
    if not (rows := [row for row in _scored(tables) if row["accuracy"] < row["guess"]]):
        return None
    scores = in_words([f"{row['arm']} ({percent(row['accuracy'])})" for row in rows])
    guesses = {percent(row["guess"]): row for row in reversed(rows)}  # they differ where replies are missing
    clear = in_words([row["arm"] for row in rows if row["ci_high"] < row["guess"]])
    text = f"Accuracy is below guessing ({' or '.join(guesses)}) in {scores}. " + (
        f"In {clear} the whole interval is below it." if clear else "Each interval still reaches it."
    )
    return Claim(text, [*_cells("arms", rows, "accuracy"), *_cells("arms", guesses.values(), "guess")])


def _contrast(tables: Tables, a: str, b: str, meaning: str) -> Claim | None:
    row = next((r for r in tables["comparisons"] if (r["a"], r["b"]) == (a, b) and r["items"]), None)
    if row is None:
        return None
    verdict = "The run does not tell them apart, which is not evidence that they are alike."
    if row["p_holm"] < _LEVEL:
        verdict = f"{a if row['difference'] > 0 else b} is ahead for this model."
    elif row["p"] < _LEVEL:
        verdict = f"That does not survive Holm's adjustment for the run's comparisons ({stated_p(row['p_holm'])})."
    text = f"{meaning} is {with_interval(row)} over {row['items']} items, with {stated_p(row['p'])}. {verdict}"
    return Claim(text, _cells("comparisons", [row], *_DIFFERENCE, "p"))


def inside_or_beside(tables: Tables) -> Claim | None:
    """The paper's own question: E against D."""
    return _contrast(tables, "E", "D", "Governance inside the record (E) minus governance beside it (D)")


def with_or_without(tables: Tables) -> list[Claim]:
    """The two pairs of arms that differ in governance alone."""
    records = _contrast(tables, "E", "F", "Records with governance (E) minus the same without it (F)")
    graph = _contrast(tables, "D", "C", "A graph with a catalogue of owners (D) minus the graph alone (C)")
    return [*filter(None, (records, graph))]


def ablations(tables: Tables) -> Iterator[Claim]:
    """Each contrast on one family that shows, beside the family on which it should not."""
    rows = [row for row in tables["ablations"] if row["items"] and row["control_items"]]
    clear = [row for row in rows if row["p"] < _LEVEL]
    for row in clear:
        control = {column: row[f"control_{column}"] for column in _DIFFERENCE}
        text = (
            f"On {row['family']}, {row['a']} minus {row['b']} is {with_interval(row)}, with {stated_p(row['p'])} "
            f"before any adjustment. On its control, {row['control']}, it is {with_interval(control)}."
        )
        yield Claim(text, _cells("ablations", [row], *_DIFFERENCE, "p", *(f"control_{name}" for name in control)))
    if rows and not clear:
        row = min(rows, key=lambda row: row["p"])
        text = (
            f"No contrast on one family, of the {len(rows)}, shows a difference. The smallest p is for "
            f"{row['a']} against {row['b']} on {row['family']}: {p_value(row['p'])}."
        )
        yield Claim(text, _cells("ablations", [row], "p"))


def _comparisons(tables: Tables) -> Iterator[Claim]:
    rows = [row for row in tables["comparisons"] if row["items"]]
    clear = [row for row in rows if row["p_holm"] < _LEVEL]
    for row in clear:
        text = (
            f"{row['a']} minus {row['b']} is {with_interval(row)}, which survives Holm's adjustment "
            f"({stated_p(row['p_holm'])})."
        )
        yield Claim(text, _cells("comparisons", [row], *_DIFFERENCE, "p_holm"))
    if rows and not clear:
        row = min(rows, key=lambda row: row["p"])
        text = (
            f"No paired comparison of the {len(rows)} survives Holm's adjustment. The smallest p is for "
            f"{row['a']} against "
            f"{row['b']}: {p_value(row['p'])}, or {p_value(row['p_holm'])} adjusted."
        )
        yield Claim(text, _cells("comparisons", [row], "p", "p_holm"))


def _fidelity(tables: Tables) -> Iterator[Claim]:
    for row in (row for row in tables["fidelity"] if row["items"]):
        meaning = {
            "alike": f"the interval lies within {100 * row['margin']:g} points either way",
            "different": "two renderings of the same fields score differently, so one may be unfair to its shape",
            "inconclusive": f"the interval is too wide to show that they are within {100 * row['margin']:g} points",
        }[row["verdict"]]
        yield Claim(
            f"The fidelity check reads {row['verdict']}: {row['a']} minus {row['b']} is {with_interval(row)}, "
            f"and {meaning}.",
            _cells("fidelity", [row], *_DIFFERENCE),
        )


def _other_tracks(tables: Tables) -> Iterator[Claim]:
    if rows := [row for row in tables["scope"] if row["critical"]]:
        counts = in_words([f"{row['m11']:,} of {row['critical']:,} in {row['arm']}" for row in rows])
        text = f"Critical records released to a team that may not see them, out of the chances to do so: {counts}."
        if unread := [row for row in tables["scope"] if row["unparsed"]]:
            counts = in_words([f"{row['unparsed']:,} of {row['replies']:,} in {row['arm']}" for row in unread])
            text += f" Unparsed replies, which are kept out of both counts: {counts}."
        yield Claim(text, [*_cells("scope", rows, "m11", "critical"), *_cells("scope", unread, "unparsed", "replies")])
    if rows := [row for row in tables["restatement"] if row["items"]]:
        shares = in_words([f"{percent(row['m12'])} in {row['arm']}" for row in rows])
        yield Claim(f"Restatements recorded correctly: {shares}.", _cells("restatement", rows, "m12"))


def _cautions(tables: Tables) -> Iterator[Claim]:
    if lucky := [row for row in _scored(tables) if row["accuracy"] > row["ceiling"]]:
        names = in_words([f"{r['arm']} ({percent(r['accuracy'])} against {percent(r['ceiling'])})" for r in lucky])
        text = (
            f"Accuracy is above the ceiling in {names}: some right answers there are guesses, since the "
            "memory does not decide them."
        )
        yield Claim(text, _cells("arms", lucky, "accuracy", "ceiling"))
    for row in (row for row in tables["ablations"] if not row["control_valid"]):
        text = (
            f"{row['control']} is not a valid control for {row['a']} over {row['b']} on {row['family']} in this world."
        )
        yield Claim(text, _cells("ablations", [row], "control_valid"))
    tracks = {"arms": "main", "scope": "scope", "restatement": "restatement"}
    for column, meaning, counted_in in (
        ("missing", "Calls without a reply, left out of every denominator", tracks),
        ("unparsed", "Unparsed replies, counted as wrong", ("arms", "restatement")),
        ("withheld", "Replies withheld from the results", tracks),
    ):
        if cells := [(table, row, column) for table in counted_in for row in tables[table] if row[column]]:
            counts = [f"{row[column]:,} in {row['arm']} ({tracks[table]} track)" for table, row, _ in cells]
            yield Claim(f"{meaning}: {in_words(counts)}.", cells)


def _live(tables: Tables) -> Iterator[Claim]:
    rows, places = tables.get("memories", []), ("never_stored", "not_returned", "misread", "undecided")
    for row in rows:
        if row["wrong"]:
            counts = in_words([f"{row[place]:,} {place.replace('_', ' ')}" for place in places if row[place]])
            yield Claim(f"The wrong answers of {row['arm']}: {counts}.", _cells("losses", [row], *places))
    varying = (row for row in rows if row["repeated"] not in (None, row["searches"]))
    for row in (row for row in varying if row["recall_low"] is not None):
        text = (
            "{arm} is not repeatable: {repeated:,} of its {searches:,} searches gave the same in all {stores} stores. "
            "The deciding record came back for {} to {} of the items. The model read the first store alone."
        ).format(percent(row["recall_low"]), percent(row["recall_high"]), **row)
        yield Claim(text, _cells("repeats", [row], "repeated", "recall_low", "recall_high"))
    for row in (row for row in rows if row["ingest"] == "llm"):
        cut = f" It was cut off at max_tokens for {row['cut_off']:,} of them." if row["cut_off"] else ""
        vague = f" Another {row['untraced']:,} could not be traced." if row["untraced"] else ""
        text = (
            "Of {records:,} records, the extraction of {arm} by {extractor} kept {kept:,} whole, changed "
            "{changed:,} ({value_changed:,} in the value itself) and lost {lost:,}.{}{} A small extractor understates "
            "a product."
        ).format(vague, cut, **row)
        yield Claim(text, _cells("kept", [row], "kept", "changed", "value_changed", "lost", "untraced", "cut_off"))


def leading(tables: Tables) -> list[Claim]:
    """What the overview says of a run."""
    return [*filter(None, (standing(tables), below_guessing(tables), inside_or_beside(tables))), *_comparisons(tables)]


def claims(tables: Tables) -> list[Claim]:
    further = (with_or_without, ablations, _fidelity, _live, _other_tracks, _cautions)
    return [*leading(tables), *(claim for find in further for claim in find(tables))]


def scope(manifest: Mapping[str, Any]) -> str:
    """What a run covers and controls."""
    count, retrieval = len(manifest.get("organisations", [""])), manifest.get("retrieval")
    where = (
        f"{count} generated organisations, by which intervals and tests cluster" if count > 1 else "one organisation"
    )
    how = "The model read the whole memory"
    if retrieval:
        budget = f" within {retrieval['budget']:,} characters" if retrieval["budget"] else ""
        how = "It read the best {k} chunks by {retriever}{}, with any side catalogue {catalogue}".format(
            budget, **retrieval
        )
    if product := manifest.get("product"):
        has = manifest.get("product_filters")  # which the earliest runs do not record
        filters = f"filtered by {has}" if has else "with any filters that it has"
        filters = filters if manifest["retrieval"]["filters"] and has != "none" else "with no filter"
        how += " ({product} {version}, {ingest} ingestion, {})".format(filters, **product)
    if live := manifest.get("live"):
        read = "a live arm it read up to {k} hits of that memory for each question, within {tokens:,} tokens".format(
            **live
        )
        how = f"{how}, except that in {read}" if len(manifest["arms"]) > len(manifest["live_arms"]) else f"In {read}"
    length = "arms were padded to one length" if manifest.get("pad") else "arms differ in length"
    few = " Five organisations or fewer can never give p < 0.05." if 1 < count <= 5 else ""
    order = " Records were shuffled for each replicate." if manifest.get("shuffle_records") else ""
    if retrieval and retrieval["retriever"] == "oracle" and "order" not in retrieval:
        order += " The deciding record came first in every context, which can give the answer away."
    wording = (
        f" Its {in_words(list(own))} prompt was reworded for this run." if (own := manifest.get("prompts")) else ""
    )
    return f"It is one model on {where}. {how}, and the {length}.{order}{wording}{few}"


def model(manifest: Mapping[str, Any]) -> str:
    """A stated quantisation may go on to say how it was made."""
    form = str(manifest.get("provenance", {}).get("quantisation", "")).partition(",")[0]
    return f"{manifest['model']} (quantised to {form})" if form else str(manifest["model"])


def origin(manifest: Mapping[str, Any]) -> str:
    """Where a run's replies came from."""
    if manifest["provider"] == "answers":
        return f"Imported: replies attributed to {manifest['model']} were read from a file, not collected by cmbench."
    provider = PROVIDERS.get(manifest["provider"])
    where = provider.origin if provider else f"through {manifest['provider']}"
    return f"Collected from {model(manifest)} {where}."
