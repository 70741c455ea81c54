"""Compares a cell's published figures with those recomputed from its other fields."""

from dataclasses import dataclass

from cmbench.rotation.importer.cells import PublishedCell
from cmbench.rotation.importer.rules import cost, direction_counts, diverges, replay_record, tokens, verdict

_ROUNDING = 0.5e-6 + 1e-10  # costs are published to six decimals, and a tie may fall either way


@dataclass(frozen=True)
class Disagreement:
    """A published figure that differs from the recomputed one.

    `field` is the original's name. `recomputed` is None for a verdict or cost that nothing in the cell supports.
    """

    field: str
    published: str
    recomputed: str | None


def verdict_agrees(cell: PublishedCell) -> bool | None:
    return None if cell.fields.verdict is None else cell.fields.verdict == verdict(cell)


def cost_agrees(cell: PublishedCell) -> bool | None:
    published, recomputed = cell.fields.cost, cost(cell.fields)
    return None if published is None else recomputed is not None and abs(published - recomputed) <= _ROUNDING


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def disagreements(cell: PublishedCell) -> list[Disagreement]:
    fields, found = cell.fields, []
    if verdict_agrees(cell) is False:
        found.append(Disagreement("fleet_verdict", str(fields.verdict), verdict(cell)))
    if cost_agrees(cell) is False:
        usd = cost(fields)
        found.append(Disagreement("fleet_cost_usd", str(fields.cost), None if usd is None else f"{usd:.6f}"))
    counts = direction_counts(cell)
    pairs: dict[str, tuple[object, object]] = {
        "fleet_tokens.total": (fields.total_tokens, tokens(fields)),
        "merge_conflict_count": (fields.conflict_count, fields.conflicts_listed),
        "cross_file_divergence": (fields.divergence, diverges(fields)),
        "prod_replay_pass": (fields.replay_pass, replay_record(fields)),
        "production_replay.signed_under": (fields.signed_under, cell.trial_key),
        "memory_layer_alive": (fields.memory_alive, fields.retrieved),
        **{f"fix_direction_counts.{k}": (count, counts.get(k)) for k, count in fields.direction_counts.items()},
    }
    return found + [
        Disagreement(field, _text(published), _text(recomputed))
        for field, (published, recomputed) in pairs.items()
        if published is not None and recomputed is not None and published != recomputed
    ]
