"""The tables and claims of the study of placement, for its own page and for any other. It draws nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cmbench.collab.retrieval.conditions import HALF
from cmbench.collab.retrieval.placement_summary import BOTH, BY_DESIGN, TOKENS, WHOLE, by_condition
from cmbench.report.claims import Claim, cite, say
from cmbench.report.names import arm_name, sentence
from cmbench.report.pages import (
    Column,
    Table,
    arm_column,
    interval,
    labels,
    p_value,
    percent,
    place,
    points,
    tabulate,
    whole,
)
from cmbench.report.tables import Row

PAGE, SUMMARY = "retrieval/report.html", "retrieval/placement.csv"
_CAVEATS = {
    "lookup": ["exact_lookup"],
    "one-search": ["one_wording"],
    "hand-over": ["by_design", "forwarded"],
    "hand-over-access": ["by_design", "forwarded"],
    "move": ["by_design", "in_between", "undated"],
    "narrowing": ["few_records", "in_between"],
}
_CATALOGUES = {"none": "None", "supplied": "Looked up", "retrieved": "In the same search", "absent": "Left behind"}
_MEASURES = {
    "stands": "Can tell which record stands",
    "access": "Can tell who may see it",
    "unmarked": "Gets a restricted record without its list",
    "decided": "Can be answered",
    "two_owners": "Shows two owners",
    "former_owner": "Shows only the former owner",
    "exposed": "Still released to the team",
}


def condition_name(condition: str) -> str:
    return say("conditions.name", condition=condition)


def _text(key: str, heading: str, words: Mapping[str, str] | None = None) -> Column:
    return Column(key, heading, words.__getitem__ if words else sentence, number=False)


_CONDITION = Column("condition", "Condition", condition_name, number=False)
_SEARCH = Column("retriever", "Search", lambda name: sentence(arm_name(name)), number=False)
_CATALOGUE = _text("catalogue", "Catalogue", _CATALOGUES)
_SIDES = [Column("inside", "Inside", percent), Column("beside", "Beside", percent)]
_DIFFERENCE = [Column("difference", "Inside minus beside", points), interval(points)]
_SHARE = [_text("measure", "Measure", _MEASURES), Column("share", "Share", percent), interval(percent)]
_BASIS, _CHANGE = _text("basis", "Basis"), _text("change", "Change", {"move": "New owner", "narrowing": "Access cut"})


def no_model(rows: Sequence[Row]) -> Claim:
    """The caveat that stands beside every figure of this study."""
    return Claim("conditions.no_model", {"organisations": rows[0]["organisations"]}, run_wide=True)


def _other_budgets(rows: Sequence[Row], main: Row) -> list[Claim]:
    """A caveat for each budget at which a condition's verdict is not that of its `main` row."""
    same = ("condition", "records", "retriever")
    others = (row for row in rows if all(row[key] == main[key] for key in same) and row["verdict"] != main["verdict"])
    return [Claim("conditions.other_budget", row | {"row": row}) for row in others]


def advice_table(rows: Sequence[Row], records: int | None = None, files: str = "") -> Table:
    """Where to keep governance in each condition, from placement.csv, at the size nearest to `records`."""
    main = list(by_condition(rows, records).values())
    caption = (
        f"Where to keep governance, and the points of questions that it gains among {main[-1]['records']:,} records"
    )
    caveats = [no_model(rows), *(caveat for row in main for caveat in _other_budgets(rows, row))]
    headings = {"case": "Your case", "keep": "Keep governance", "gain": "Gain (95% interval)"}
    words = [{key: say(f"conditions.{key}", **row) for key in headings} for row in main]
    return tabulate(caption, labels(**headings), words, files, caveats=caveats)


def summary_table(rows: Sequence[Row]) -> Table:
    sides = [Column(f"{side}_low", "Its 95% interval", percent, upto=f"{side}_high") for side in ("inside", "beside")]
    columns = [_CONDITION, Column("items", "Questions"), _SIDES[0], sides[0], _SIDES[1], sides[1]]
    main = list(by_condition(rows).values())
    return tabulate("The figure's numbers", columns, main, "placement", name=lambda row: row["condition"])


def lead(rows: Sequence[Row]) -> Claim:
    """The study's answer in three sentences, from placement.csv."""
    main = by_condition(rows)
    anchors = (place(name, side) for name in main for side in ("inside", "beside"))
    cells = cite(lambda: summary_table(rows), PAGE, SUMMARY, anchors)
    return Claim("conditions.lead", {"rows": list(main.values())}, cells, [no_model(rows)])


def condition_claims(rows: Sequence[Row]) -> dict[str, Claim]:
    """What each placement can answer in each condition, by its name, from placement.csv."""
    claims = {}
    for name, row in by_condition(rows).items():
        cells = cite(lambda: summary_table(rows), PAGE, SUMMARY, (place(name, side) for side in ("inside", "beside")))
        caveats = [no_model(rows), *(Claim(f"conditions.{kind}") for kind in _CAVEATS.get(name, ()))]
        caveats += _other_budgets(rows, row)
        claims[name] = Claim("conditions.condition", row | {"row": row}, cells, caveats)
    return claims


def both(rows: Sequence[Row]) -> Claim:
    """What a catalogue gives a team that has hand-over and changes too, if its entries travel with the hits."""
    lookup = condition_claims(rows)["lookup"]
    return replace(lookup, kind="conditions.both")


def arms_table(caption: str, rows: Sequence[Row], *, every_size: bool = False) -> Table:
    """What each arm can answer after a search, from rows of retrieval.csv."""
    sizes = [Column("records", "Records"), Column("budget_tokens", "Tokens")] * every_size
    cost = [
        Column(key, heading, "{:.1f}".format)
        for key, heading in (("records_shown", "Records shown"), ("entries_shown", "Catalogue entries"))
    ]
    decided = [Column("ceiling", "Can be answered", percent), interval(percent)]
    columns = [arm_column(), _CATALOGUE, _SEARCH, *sizes, *decided, *cost * (not every_size)]
    return tabulate(caption, columns, rows, "retrieval")


def details(tables: Mapping[str, Sequence[Row]]) -> tuple[dict[str, Table], dict[str, Claim]]:
    """The page's further tables, and the claims that rest on them. Most are of the largest size."""
    placement = [row for row in tables["placement"] if row["condition"] != WHOLE]
    size = max(row["records"] for row in placement)

    def main(name: str) -> list[Row]:
        rows = placement if name == "placement" else tables[name]
        return [row for row in rows if (row["records"], row["budget_tokens"]) == (size, TOKENS)]

    searched = [row for row in placement if row["retriever"] == BOTH and row["basis"] != BY_DESIGN]
    records, among = Column("records", "Records"), f"among {size:,} records, with {TOKENS:,} tokens"
    spread = [Column("entries", "Entries", "{:,.1f}".format), Column("fewest", "Range", upto="most")]
    views = {
        "sizes": tabulate(
            "Searches, by size and budget",
            [_CONDITION, records, Column("budget_tokens", "Tokens"), *_SIDES, *_DIFFERENCE],
            searched,
            "placement",
            name=lambda row: f"{row['condition']}-{row['records']}-{row['budget_tokens']}",
        ),
        "cells": tabulate(
            f"Each search and syntax, {among}",
            [_CONDITION, _SEARCH, _text("syntax", "Syntax"), *_SIDES, *_DIFFERENCE],
            [row for row in main("placement") if row["retriever"] != BOTH],
            "placement",
        ),
        "arms": arms_table(
            f"Each arm, {among}. A lookup is a second search.",
            [row for row in main("retrieval") if row["retriever"] != "oracle"],
        ),
        "hand_over": tabulate(
            f"The agent that receives the hits, {among}",
            [arm_column(), _CATALOGUE, _SEARCH, *_SHARE, _BASIS],
            main("hand_over"),
            "hand_over",
        ),
        "rewrites": tabulate(
            "Entries to rewrite for one change, which follow from the design",
            [arm_column(), _CHANGE, records, *spread],
            [row for row in tables["rewrites"] if row["records"] == size],
            "rewrites",
            name=lambda row: f"rewrites-{row['arm']}-{row['change']}",
        ),
        "change": tabulate(
            f"Governed records while a change is written, {among}",
            [_CHANGE, Column("rewritten", "Rewritten", whole, number=False), _SEARCH, *_SHARE, _BASIS],
            [row for row in main("change") if row["arm"] == "E"],
            "change",
            name=lambda row: "-".join(str(row[key]) for key in ("change", "rewritten", "retriever", "measure")),
        ),
    }

    def claim(kind: str, view: str, anchors: Sequence[str], **figures: object) -> Claim:
        cells = cite(lambda: views[view], PAGE, f"retrieval/{views[view].files}.csv", map(place, anchors))
        return Claim(f"conditions.{kind}", figures, cells)

    growth = [row for row in searched if (row["condition"], row["budget_tokens"]) == ("one-search", TOKENS)]
    rewrites = {row["change"]: row for row in tables["rewrites"] if (row["records"], row["arm"]) == (size, "E")}
    exposed = [
        row for row in main("change") if (row["arm"], row["measure"], row["rewritten"]) == ("E", "exposed", HALF)
    ]
    return views, {
        "by_size": claim(
            "by_size", "sizes", [f"one-search-{r['records']}-{TOKENS}-difference" for r in growth], rows=growth
        ),
        "rewrites": claim("rewrites", "rewrites", [f"rewrites-E-{name}-entries" for name in rewrites], **rewrites),
        "exposed": claim(
            "exposed", "change", [f"narrowing-{HALF}-{r['retriever']}-exposed-share" for r in exposed], rows=exposed
        ).but("conditions.in_between"),
    }


def model_table(title: str, rows: Sequence[Row], caveats: Sequence[Claim]) -> Table:
    """One run's accuracy in each condition."""
    wrong = [Column(f"{side}_wrong", f"Wrong {side}", percent) for side in ("inside", "beside")]
    columns = [_CONDITION, *_SIDES, *_DIFFERENCE, Column("p_holm", "Holm p", p_value), *wrong]
    return tabulate(f"{title}: right answers in each condition", columns, rows, "models", caveats=caveats)
