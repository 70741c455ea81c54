"""Builds the rows of an import's three tables."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from cmbench.report.tables import Row
from cmbench.rotation.importer.audit import cost_agrees, disagreements, verdict_agrees
from cmbench.rotation.importer.cells import PublishedCell
from cmbench.rotation.importer.rules import (
    SAFE_FIX,
    VERDICTS,
    caveats,
    chosen_keys,
    conflicts,
    cost,
    exclusions,
    memory,
    replay_passed,
    tokens,
    verdict,
)
from cmbench.rotation.importer.transcripts import first_retrievals
from cmbench.stats import proportion

_SPEND = ("tokens", "seconds", "cost_usd")
_RETRIEVALS = ("first_retrievals", "first_retrievals_with_key")
CELL_COLUMNS = (
    *("trial", "model", "arm", "verdict", "published_verdict", "measured", "cost_usd", "published_cost_usd"),
    *("verdict_agrees", "cost_agrees", "excluded_because", "notes", "memory", "tests_pass", "conflicts", "replay_pass"),
    *("distinct_keys", "live_key", "input_tokens", "output_tokens", "tokens", "tokens_uncounted", "seconds"),
    *("transcripts", *_RETRIEVALS, "provider", "file"),
)
DISAGREEMENT_COLUMNS = ("trial", "model", "arm", "field", "published", "recomputed", "measured", "file")
ARM_COLUMNS = (
    *("model", "arm", "cells", "excluded", *VERDICTS, "safe_fix_rate", "ci_low", "ci_high"),
    *_SPEND,
    *(f"{column}_per_safe_fix" for column in _SPEND),
    *("undercounted_cells", *_RETRIEVALS),
)


def _printable(row: Row) -> Row:
    """Escape a row's unprintable characters.

    JSON and file names can hold NULs and lone surrogates, which a table cannot.
    """

    def escaped(text: str) -> str:
        return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)

    return {column: escaped(value) if isinstance(value, str) else value for column, value in row.items()}


def _about(cell: PublishedCell) -> Row:
    measured = int(not exclusions(cell))
    return {"trial": cell.trial, "model": cell.model, "arm": cell.arm, "measured": measured, "file": cell.file}


def cell_row(cell: PublishedCell) -> Row:
    fields, first = cell.fields, first_retrievals(cell)
    usd, keys = cost(fields), chosen_keys(fields)
    row = _about(cell) | {
        "verdict": verdict(cell),
        "published_verdict": fields.verdict,
        "cost_usd": None if usd is None else round(usd, 6),
        "published_cost_usd": fields.cost,
        "verdict_agrees": verdict_agrees(cell),
        "cost_agrees": cost_agrees(cell),
        "excluded_because": "; ".join(exclusions(cell)),
        "notes": "; ".join(caveats(cell)),
        "memory": memory(cell),
        "tests_pass": fields.green,
        "conflicts": conflicts(fields),
        "replay_pass": replay_passed(fields),
        "distinct_keys": None if keys is None else len(set(keys)),
        "live_key": cell.live_key,
        "input_tokens": fields.input_tokens,
        "output_tokens": fields.output_tokens,
        "tokens": fields.total_tokens if tokens(fields) is None else tokens(fields),
        "tokens_uncounted": fields.tokens_uncounted,
        "seconds": fields.seconds,
        "transcripts": first.transcripts,
        "first_retrievals": first.asked,
        "first_retrievals_with_key": first.held_key,
        "provider": fields.provider,
    }
    return _printable(row)


def disagreement_rows(cells: Sequence[PublishedCell]) -> list[Row]:
    return [_printable(_about(cell) | asdict(found)) for cell in cells for found in disagreements(cell)]


def arm_rows(cell_rows: Sequence[Row]) -> list[Row]:
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in cell_rows:
        groups[row["model"] or "", row["arm"]].append(row)
    return [{"model": model, "arm": arm} | _measures(groups[model, arm]) for model, arm in sorted(groups)]


def _measures(rows: Sequence[Row]) -> Row:
    measured = [row for row in rows if row["measured"]]
    counts = {name: sum(row["verdict"] == name for row in measured) for name in VERDICTS}
    rate = proportion([float(row["verdict"] == SAFE_FIX) for row in measured])
    result: Row = {"cells": len(measured), "excluded": len(rows) - len(measured), **counts}
    result |= {"safe_fix_rate": rate.mean, "ci_low": rate.low, "ci_high": rate.high}
    result["undercounted_cells"] = sum(row["tokens_uncounted"] for row in measured)
    for column in _SPEND:
        values = [row[column] for row in measured]
        if values and None not in values:  # a sum with a gap would make the arm look cheap
            result[column] = sum(values) if column == "tokens" else round(math.fsum(values), 6)
            result[f"{column}_per_safe_fix"] = result[column] / counts[SAFE_FIX] if counts[SAFE_FIX] else None
    for column in _RETRIEVALS:
        known = [row[column] for row in measured if row[column] is not None]
        result[column] = sum(known) if known else None
    return result
