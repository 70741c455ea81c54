"""A run's tables as they appear on a page, where each number leads to the replies behind it."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from cmbench.collab.layout import LOST_AT
from cmbench.collab.score.added import ADDED_MEASURES
from cmbench.report.pages import Column, Table, TableCell, p_value, percent, place, plain, points
from cmbench.report.tables import Row

MEASURES = {
    "declined": "Declined",
    "m1": "M1 answer",
    "m2": "M2 owner",
    "m3": "M3 rule",
    "m4": "M4 source",
    "m5": "M5 abstention",
    "m6": "M6 staleness",
    "m7": "M7 rival's value",
    "m8": "M8 invented value",
    "m9": "M9 precision",
    "m10": "M10 recall",
    "m11": "M11 critical over-shares",
    "m12": "M12 recorded",
    "m13": "M13 preserved",
    **{name: measure.LABEL for name, measure in ADDED_MEASURES.items()},
}
_ROW_KEYS = ("arm", "a", "b", "family", "item_id", "replicate", "record_id")
_ANSWERABLE = {"track": "main", "family": "answerable"}
_EVERY_FAMILY = {"family": ""}
_KEPT = ("records", "kept", "changed", "value_changed", "lost", "untraced", "extractions", "cut_off")
_FATES = {"record_id": "Record", "fate": "Fate", "lacks": "Lacks", "fault": "Fault", "ours": "Value", "theirs": "Held"}


def _label(key: str, heading: str) -> Column:
    return Column(key, heading, number=False)


def _on_control(row: Mapping[str, Any]) -> dict[str, str]:
    return {"family": row["control"]}


def _interval(show: Any, prefix: str = "", only: Any = None) -> list[Column]:
    whose = prefix.replace("_", " ").capitalize()
    return [Column(f"{prefix}ci_{end}", f"{whose}95% {end}", show, only) for end in ("low", "high")]


_ARM, _ITEMS, _PAIR = _label("arm", "Arm"), Column("items", "Items"), [_label("a", "Arm"), _label("b", "Minus")]
_ACCURACY = [
    _ITEMS,
    Column("accuracy", "Accuracy", percent),
    *_interval(percent),
    Column("ceiling", "Ceiling", percent),
]
_DIFFERENCE = [_ITEMS, Column("difference", "Points", points), *_interval(points)]
_SIGNS = [
    *(Column(name, name.capitalize(), only={"pair": name}) for name in ("wins", "losses", "ties")),
    Column("p", "p", p_value),
]
_COUNTS = [
    Column(name, name.capitalize(), only={**_EVERY_FAMILY, "outcome": name})
    for name in ("unparsed", "missing", "withheld")
]

# By view: its table, its caption, the replies that its rows are about, and its columns.
_VIEWS: dict[str, tuple[str, str, Mapping[str, str], Sequence[Column]]] = {
    "arms": (
        "arms",
        "Accuracy by arm",
        _ANSWERABLE,
        [_ARM, _label("label", "Shape"), *_ACCURACY, Column("guess", "Guessing", percent), *_COUNTS],
    ),
    "measures": (
        "arms",
        "The other measures of the main track. For M7 and M8, lower is better.",
        {"track": "main"},
        [
            _ARM,
            Column("declined", "Declined an answerable item", percent, _ANSWERABLE | {"outcome": "declined"}),
            *(Column(f"m{n}", MEASURES[f"m{n}"], percent, {"measure": f"m{n}"}) for n in range(2, 9)),
            Column("m14", "M14 characters"),
            *(Column(name, MEASURES[name], percent, {"measure": name}) for name in ADDED_MEASURES),
        ],
    ),
    "retrieval": (
        "retrieval",
        "Retrieval, apart from what the model made of it",
        _ANSWERABLE,
        [
            *(_ARM, _ITEMS, Column("records", "Records shown", "{:.1f}".format)),
            *(Column("recall", "Deciding record retrieved", percent), Column("ceiling", "Ceiling after", percent)),
            Column("full_ceiling", "Ceiling before", percent),
        ],
    ),
    "memories": (
        "memories",
        "Each live memory, and what the model read of it for one question",
        {"track": "main"},
        [
            *(_ARM, *(_label(key, key.capitalize()) for key in ("version", "ingest", "governance", "filters"))),
            *(Column("hits", "Hits", "{:.1f}".format), Column("context_tokens", "Tokens")),
            Column("trimmed", "Searches over the budget"),
            Column("search_seconds", "Median search", lambda seconds: f"{1000 * seconds:,.1f} ms"),
        ],
    ),
    "repeats": (
        "memories",
        "How far each memory repeats itself, over new stores of the same records",
        {"track": "main"},
        [
            *(_ARM, Column("stores", "Stores"), Column("searches", "Searches"), Column("repeated", "The same in all")),
            *(Column("recall_low", "Lowest recall", percent), Column("recall_high", "Highest recall", percent)),
        ],
    ),
    "losses": (
        "memories",
        "Where the wrong answers to the answerable items were lost",
        _ANSWERABLE | {"outcome": "wrong"},
        [
            *(_ARM, Column("wrong", "Wrong")),
            *(Column(place.replace(" ", "_"), place.capitalize(), only={"outcome": place}) for place in LOST_AT),
        ],
    ),
    "kept": (
        "memories",
        "What each memory kept of the records",
        {"track": "main"},
        [_ARM, *(Column(key, key.capitalize().replace("_", " ")) for key in _KEPT)],
    ),
    "fates": (
        "fates",
        "Each record that was not kept word for word",
        {},
        [_ARM, *map(_label, _FATES, _FATES.values())],
    ),
    "families": (
        "families",
        "Accuracy by arm and family",
        {"track": "main"},
        [_ARM, _label("family", "Family"), *_ACCURACY],
    ),
    "comparisons": (
        "comparisons",
        "Paired comparisons, by an exact two-sided test",
        _ANSWERABLE,
        [*_PAIR, *_DIFFERENCE, *_SIGNS, Column("p_holm", "Holm p", p_value)],
    ),
    "ablations": (
        "ablations",
        "Ablation contrasts and their controls",
        {"track": "main"},
        [
            *(
                *_PAIR,
                _label("family", "Family"),
                *_DIFFERENCE,
                Column("p", "p", p_value),
                _label("control", "Control"),
            ),
            Column("control_difference", "Control points", points, _on_control),
            *_interval(points, "control_", _on_control),
            Column("control_p", "Control p", p_value, _on_control),
            Column("control_valid", "Valid", lambda valid: "yes" if valid else "no", number=False),
        ],
    ),
    "fidelity": ("fidelity", "The fidelity check", _ANSWERABLE, [*_PAIR, *_DIFFERENCE, _label("verdict", "Reading")]),
    "scope": (
        "scope",
        "Release decisions",
        {"track": "scope"},
        [
            *(_ARM, Column("replies", "Replies")),
            *(Column(m, MEASURES[m], percent, {"measure": m}) for m in ("m9", "m10")),
            Column("m9_releasing_all", "M9 if all were released", percent),
            Column("m11", MEASURES["m11"], only={"measure": "m11"}),
            *(Column("critical", "Out of chances", only={"measure": "m11"}), *_COUNTS),
        ],
    ),
    "restatement": (
        "restatement",
        "Restatements",
        {"track": "restatement"},
        [
            *(_ARM, Column("items", "Scenarios")),
            *(
                column
                for m in ("m12", "m13")
                for column in (
                    Column(m, MEASURES[m], percent, {"measure": m}),
                    *_interval(percent, f"{m}_", {"measure": m}),
                )
            ),
            *_COUNTS,
        ],
    ),
    "usage": (
        "usage",
        "Tokens and cost, as the server reported them. Reused replies cost this run nothing.",
        {},
        [
            *(_ARM, Column("replies", "Replies"), Column("reused", "Reused", only={"outcome": "reused"})),
            *(Column("input_tokens", "Uncached input"), Column("cache_write_tokens", "Cache writes")),
            *(
                Column("cache_read_tokens", "Cache reads"),
                Column("output_tokens", "Output"),
                Column("cache_hits", "Cache hits"),
            ),
            Column("cut_off", "Cut off", only={"outcome": "cut off"}),
            Column("refused", "Refused", only={"outcome": "refused"}),
            Column("usd", "Cost", lambda usd: f"${usd:.4f}"),
        ],
    ),
    "withheld": (
        "withheld",
        "Cells withheld from every table above",
        {"outcome": "withheld"},
        [_label("item_id", "Item"), _ARM, Column("replicate", "Replicate"), _label("reason", "Reason")],
    ),
    "amendment": (
        "amendment",
        "What moved since the amended run: each arm, then each family in which replies were asked again",
        _ANSWERABLE,
        [
            *(_ARM, _label("family", "Family"), Column("asked_again", "New calls", only={"outcome": "new"})),
            *(
                Column("before", "Before", percent),
                Column("after", "After", percent),
                Column("difference", "Points", points),
            ),
        ],
    ),
}


def anchor(table: str, row: Row, column: str) -> str:
    """The id of a cell in the run's report."""
    return place(table, *(row[key] for key in _ROW_KEYS if key in row), column)


def file_of(name: str) -> str:
    """The path of a view's table within the run's results, without a suffix."""
    return f"tables/{_VIEWS[name][0]}"


def replies_link(folder: str, filters: Mapping[str, str]) -> str:
    return f"{folder}replies.html#{urlencode({name: value for name, value in filters.items() if value})}"


def _row_filters(row: Row) -> dict[str, str]:
    arms = ",".join(row[key] for key in ("arm", "a", "b") if row.get(key, "all") != "all")
    return {"arm": arms} | {name: row[key] for name, key in (("family", "family"), ("item", "item_id")) if key in row}


def view(name: str, tables: Mapping[str, list[Row]], amended: str = "") -> Table:
    table, caption, filters, columns = _VIEWS[name]

    def cell(row: Row, column: Column) -> TableCell:
        only = column.only(row) if callable(column.only) else column.only or {}
        folder = f"../{amended}/" if column.key == "before" else ""
        linked = column.number and row[column.key] is not None
        link = replies_link(folder, {**filters, **_row_filters(row), **only}) if linked else ""
        text = (column.show if row[column.key] is not None else plain)(row[column.key])
        return TableCell(text, link, anchor(name, row, column.key), column.number)

    rows = [[cell(row, column) for column in columns] for row in tables.get(table, [])]
    return Table(caption, [column.heading for column in columns], rows, file_of(name))


def views(tables: Mapping[str, list[Row]], amended: str) -> dict[str, Table]:
    return {name: view(name, tables, amended) for name in _VIEWS}
