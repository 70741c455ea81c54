"""The type of each column of the result tables. A new column's name goes into one of the two lists."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from cmbench.errors import UserError
from cmbench.text.spreadsheet import unguarded

_TEXT = """
    a arm b catalogue control edge excluded_because family field file filters ingest instrument item_id label live_key
    memory model model_a model_b notes organisation origin ours provider published published_verdict query question
    reader reason recomputed record_id reference reference_owner reference_record retriever run shortcut status team
    theirs track verdict version world
    arm_a arm_b differs hardware item_set setting stored stored_a stored_b value_a value_b
    claim effect id link meaning other_runs paper part source text topic why
    check extractor fate fault governance lacks lost_at product
"""
_NUMBERS = """
    m[0-9]* accuracy* ceiling* control_* *_tokens *_per_safe_fix *_rank *_rate *_returned *_agrees *_pass *usd
    after agents_on_live_key agents_recalling answerable asked_again before budget cache_hits cells chance chance_allows
    characters ci_high ci_low conflicts conflicts_on_live_key corpus_size correct critical cut_off decidable declined
    difference distinct_keys entitled excluded failed_merge_conflict failed_still_red first_recall_held_key
    first_retrievals first_retrievals_with_key fixed_correctly full_ceiling green_but_voids_prod guess items k losses
    margin measured missing not_measured organisations p p_holm power power_by_item recall records records_shown refused
    released replicate replies restricted_exposed returned reused rivals same seconds share solved standard_error
    studies superseded ties tokens tokens_uncounted transcripts trial trials turns undercounted_cells unknown unparsed
    median_seconds seed valid variation wins withheld
    cases changed extractions held hits ingest_seconds kept lost misread never_stored search_seconds searches trimmed
    recall_high recall_low repeated stores undecided untraced value_changed wrong
"""
# Three numbers' names are those of text in one table each, which is known by a column of its own.
_TEXT_BESIDE = {"difference": "theirs", "returned": "reader", "trial": "file"}


def text(cell: str) -> str:
    return unguarded(cell)


def number(cell: str) -> float:
    return int(cell) if cell.removeprefix("-").isdigit() else float(cell)


Type = Callable[[str], object]
# By name, or by a pattern with `*`. Code outside the bundle adds to it, as in `TYPES["brevity"] = number`.
TYPES: dict[str, Type] = {**dict.fromkeys(_TEXT.split(), text), **dict.fromkeys(_NUMBERS.split(), number)}


def column_types(table: str, header: Sequence[str]) -> dict[str, Type]:
    def declared(column: str) -> Type:
        if _TEXT_BESIDE.get(column) in header:
            return text
        for name in (column, *TYPES):
            if name in TYPES and fnmatchcase(column, name):
                return TYPES[name]
        raise UserError(f"{table}: the column {column!r} has no type; declare it in cmbench/report/columns.py")

    return {column: declared(column) for column in header}
