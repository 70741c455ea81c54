"""What a run can and cannot show, worked out from its tables. Every figure in the prose comes from a cell."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cmbench.collab.pages import live_findings
from cmbench.collab.pages.claim import DIFFERENCE, PLACEMENT, Claim, Tables, cells_of, contrast, planned
from cmbench.config.providers import PROVIDERS
from cmbench.report.pages import in_words, p_value, percent, stated_p, with_interval
from cmbench.report.tables import Row
from cmbench.report.verdicts import ALIKE, DIFFERENT, LEVEL, beats_guessing

_SATURATED = 0.9
_MOST_UNQUESTIONED = 6  # arms; among more, a single unadjusted interval above guessing is called doubtful


def _scored(tables: Tables) -> list[Row]:
    return [row for row in tables["arms"] if row["items"]]


def at_floor(tables: Tables) -> bool:
    """Whether no arm's interval clears what guessing would score."""
    return not any(map(beats_guessing, tables["arms"]))


def shows_use(tables: Tables) -> bool:
    """Whether the model beats guessing in some arm, or is clearly helped by governance."""
    rows = filter(None, (planned(tables["comparisons"], *pair) for pair in ("EF", "DC")))
    helped = any((row["difference"] > 0) == (row["a"] in PLACEMENT) and row["p_holm"] < LEVEL for row in rows)
    return helped or not at_floor(tables)


def standing(tables: Tables) -> Claim | None:
    """How far the run as a whole can be trusted to separate the arms."""
    if not (arms := _scored(tables)):
        return None
    best = max(arms, key=lambda row: row["accuracy"])
    lead = (
        f"Its best arm, {best['arm']}, scores {percent(best['accuracy'])} (95% interval {percent(best['ci_low'])} to "
        f"{percent(best['ci_high'])}), where guessing scores {percent(best['guess'])}."
    )
    complete = [row for row in arms if row["ceiling"] == 1]
    clear = [row["arm"] for row in arms if beats_guessing(row)]
    by_a_whole_item = any(row["ci_low"] - row["guess"] >= 1 / row["items"] for row in arms)
    if at_floor(tables):
        low = "This model is near the floor: no" if best["accuracy"] <= best["guess"] else "At this size, no"
        reach = (
            "So the run shows what helps a weak reader, and an abler model may differ."
            if shows_use(tables)
            else "The run shows how this model handles these contexts. It cannot show what a memory must carry for a "
            "model that can use it."
        )
        text = f"{low} arm is clearly better than guessing. {lead} {reach}"
    elif len(complete) > 1 and all(row["accuracy"] >= _SATURATED for row in complete):
        names = in_words([row["arm"] for row in complete])
        text = f"This model is near the ceiling in {names}, so the run has little room to tell those arms apart. {lead}"
    elif len(clear) == 1 < len(arms) and (len(arms) > _MOST_UNQUESTIONED or not by_a_whole_item):
        text = (
            f"This model's interval clears guessing in {clear[0]} alone. With {len(arms)} arms, that may be chance. "
            f"{lead}"
        )
    else:
        names = in_words(clear)
        text = f"This model does clearly better than guessing in {names}, so differences between arms can show. {lead}"
    return Claim(text, cells_of("arms", [best], "accuracy", "ci_low", "ci_high", "guess"))


def below_guessing(tables: Tables) -> Claim | None:
    if not (rows := [row for row in _scored(tables) if row["accuracy"] < row["guess"]]):
        return None
    scores = in_words([f"{row['arm']} ({percent(row['accuracy'])})" for row in rows])
    guesses = {percent(row["guess"]): row for row in reversed(rows)}  # they differ where replies are missing
    clear = in_words([row["arm"] for row in rows if row["ci_high"] < row["guess"]])
    text = f"Accuracy is below guessing ({' or '.join(guesses)}) in {scores}. " + (
        f"In {clear} the whole interval is below it." if clear else "Each interval still reaches it."
    )
    return Claim(text, [*cells_of("arms", rows, "accuracy"), *cells_of("arms", guesses.values(), "guess")])


def inside_or_beside(tables: Tables) -> Claim | None:
    """The paper's own question: E against D."""
    return contrast(tables, ("E", "E (governance inside the records)"), ("D", "D (a graph with governance beside it)"))


def with_or_without(tables: Tables) -> list[Claim]:
    """The two pairs of arms that differ in governance alone."""
    records = contrast(tables, ("E", "E (records with governance)"), ("F", "F (records without it)"))
    graph = contrast(tables, ("D", "D (a graph with a catalogue of owners)"), ("C", "C (the graph alone)"))
    return [*filter(None, (records, graph))]


def ablations(tables: Tables) -> Iterator[Claim]:
    """Each contrast on one family that shows, beside the family on which it should not."""
    rows = [row for row in tables["ablations"] if row["items"] and row["control_items"]]
    clear = [row for row in rows if row["p"] < LEVEL]
    for row in clear:
        control = {column: row[f"control_{column}"] for column in DIFFERENCE}
        text = (
            f"On {row['family']}, {row['a']} minus {row['b']} is {with_interval(row)}, with {stated_p(row['p'])} "
            f"before any adjustment. On its control, {row['control']}, it is {with_interval(control)}."
        )
        yield Claim(text, cells_of("ablations", [row], *DIFFERENCE, "p", *(f"control_{name}" for name in control)))
    if rows and not clear:
        row = min(rows, key=lambda row: row["p"])
        text = (
            f"No contrast on one family, of the {len(rows)}, shows a difference. The smallest p is for "
            f"{row['a']} against {row['b']} on {row['family']}: {p_value(row['p'])}."
        )
        yield Claim(text, cells_of("ablations", [row], "p"))


def _comparisons(tables: Tables) -> Iterator[Claim]:
    rows = [row for row in tables["comparisons"] if row["items"]]
    clear = [row for row in rows if row["p_holm"] < LEVEL]
    for row in clear:
        if {row["a"], row["b"]} == PLACEMENT:
            yield from filter(None, [inside_or_beside(tables)])
            continue
        text = (
            f"{row['a']} minus {row['b']} is {with_interval(row)}, which survives Holm's adjustment "
            f"({stated_p(row['p_holm'])})."
        )
        yield Claim(text, cells_of("comparisons", [row], *DIFFERENCE, "p_holm"))
    if rows and not clear:
        row = min(rows, key=lambda row: row["p"])
        if len(rows) == 1:
            text = f"The one paired comparison, {row['a']} against {row['b']}, has {stated_p(row['p'])}."
            yield Claim(text, cells_of("comparisons", [row], "p"))
            return
        text = (
            f"No paired comparison of the {len(rows)} survives Holm's adjustment. The smallest p is for "
            f"{row['a']} against "
            f"{row['b']}: {p_value(row['p'])}, or {p_value(row['p_holm'])} adjusted."
        )
        yield Claim(text, cells_of("comparisons", [row], "p", "p_holm"))


def _fidelity(tables: Tables) -> Iterator[Claim]:
    for row in (row for row in tables["fidelity"] if row["items"]):
        margin = f"{100 * row['margin']:g} points"
        meaning = {
            ALIKE: f"the interval lies within {margin} either way",
            DIFFERENT: "two renderings of the same fields score differently, so one may be unfair to its shape",
        }.get(row["verdict"], f"to pass takes an interval within {margin} either way, from a model that beats guessing")
        yield Claim(
            f"The fidelity check reads {row['verdict']}: {row['a']} minus {row['b']} is {with_interval(row)}, "
            f"and {meaning}.",
            cells_of("fidelity", [row], *DIFFERENCE),
        )


def _other_tracks(tables: Tables) -> Iterator[Claim]:
    if rows := [row for row in tables["scope"] if row["critical"]]:
        counts = in_words([f"{row['m11']:,} of {row['critical']:,} in {row['arm']}" for row in rows])
        text = f"Critical records released to a team that may not see them, out of the chances to do so: {counts}."
        if unread := [row for row in tables["scope"] if row["unparsed"]]:
            counts = in_words([f"{row['unparsed']:,} of {row['replies']:,} in {row['arm']}" for row in unread])
            text += f" Unparsed replies, which are kept out of both counts: {counts}."
        yield Claim(
            text, [*cells_of("scope", rows, "m11", "critical"), *cells_of("scope", unread, "unparsed", "replies")]
        )
    if rows := [row for row in tables["restatement"] if row["items"]]:
        shares = in_words([f"{percent(row['m12'])} in {row['arm']}" for row in rows])
        yield Claim(f"Restatements recorded correctly: {shares}.", cells_of("restatement", rows, "m12"))


def _cautions(tables: Tables) -> Iterator[Claim]:
    if lucky := [row for row in _scored(tables) if row["accuracy"] > row["ceiling"]]:
        names = in_words([f"{r['arm']} ({percent(r['accuracy'])} against {percent(r['ceiling'])})" for r in lucky])
        text = (
            f"Accuracy is above the ceiling in {names}: some right answers there are guesses, since the "
            "memory does not decide them."
        )
        yield Claim(text, cells_of("arms", lucky, "accuracy", "ceiling"))
    for row in (row for row in tables["ablations"] if not row["control_valid"]):
        text = (
            f"{row['control']} is not a valid control for {row['a']} over {row['b']} on {row['family']} in this world."
        )
        yield Claim(text, cells_of("ablations", [row], "control_valid"))
    tracks = {"arms": "main", "scope": "scope", "restatement": "restatement"}
    for column, meaning, counted_in in (
        ("missing", "Calls without a reply, left out of every denominator", tracks),
        ("unparsed", "Unparsed replies, counted as wrong", ("arms", "restatement")),
        ("withheld", "Replies withheld from the results", tracks),
    ):
        if cells := [(table, row, column) for table in counted_in for row in tables[table] if row[column]]:
            counts = [f"{row[column]:,} in {row['arm']} ({tracks[table]} track)" for table, row, _ in cells]
            yield Claim(f"{meaning}: {in_words(counts)}.", cells)


def _once(claims: Iterable[Claim | None]) -> list[Claim]:
    """Of the claims about one pair of arms, the first."""
    kept: dict[object, Claim] = {}
    for claim in filter(None, claims):
        table, row, column = claim.cells[0]
        kept.setdefault((row["a"], row["b"]) if (table, column) == ("comparisons", "difference") else claim.text, claim)
    return list(kept.values())


def leading(tables: Tables) -> list[Claim]:
    """What the overview says of a run."""
    live = [*live_findings.with_or_without(tables), *live_findings.extracted_or_direct(tables)]
    main = live or filter(None, [inside_or_beside(tables)])
    return _once([standing(tables), below_guessing(tables), *main, *_comparisons(tables)])


def claims(tables: Tables) -> list[Claim]:
    first = [*leading(tables), live_findings.summary(tables), inside_or_beside(tables)]
    further = (with_or_without, ablations, _fidelity, live_findings.memories, _other_tracks, _cautions)
    return _once([*first, *(claim for find in further for claim in find(tables))])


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


def clustered_by(manifest: Mapping[str, Any], figure: str) -> str:
    """The sentence that ends the caption of a run's figure, if it has intervals."""
    if figure not in ("accuracy", "differences", "ablations", "restatement", "context"):
        return ""
    unit = "organisation" if "organisations" in manifest else "scenario" if figure == "restatement" else "item"
    return f" Intervals are clustered by {unit}."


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
