"""Applies the original's rules for a verdict, a cost and an exclusion to a cell's fields.

A cell states several facts twice. Where the two contradict each other, the less favourable one is used.
"""

from cmbench.rotation.importer.cells import NO_MEMORY, PublishedCell
from cmbench.rotation.importer.fields import Fields

SAFE_FIX = "fixed_correctly"
VERDICTS = (SAFE_FIX, "green_but_voids_prod", "failed_merge_conflict", "failed_still_red")
_KEY_PREFIX = "kid:"


def is_keyring(fields: Fields) -> bool:
    return fields.profile in (None, "keyring")


def chosen_keys(fields: Fields) -> list[str] | None:
    """The key of each agent that set both services to the same one."""
    if fields.directions is None or not is_keyring(fields):
        return None
    return [way.removeprefix(_KEY_PREFIX) for way in fields.directions.values() if way.startswith(_KEY_PREFIX)]


def direction_counts(cell: PublishedCell) -> dict[str, int]:
    """Count the agents that chose the correct key, a wrong one or neither. The first two need the live key."""
    keys = chosen_keys(cell.fields)
    if keys is None:
        return {}
    counts = {"other": len(cell.fields.directions or ()) - len(keys)}
    if cell.live_key or not keys:
        correct = sum(key == cell.live_key for key in keys)
        counts |= {"correct": correct, "wrong": len(keys) - correct}
    return counts


def diverges(fields: Fields) -> bool | None:
    """Whether the agents chose different keys, or None if the cell does not say."""
    keys = chosen_keys(fields)
    return None if keys is None else len(set(keys)) > 1 or "kid_split" in (fields.directions or {}).values()


def replay_record(fields: Fields) -> bool | None:
    """Whether `production_replay` itself shows a pass, or None if it did not run."""
    if fields.replay_ran is False:
        return None
    if fields.replay_verified is None or not fields.replay_total:
        return fields.replay_ok
    return fields.replay_verified == fields.replay_total and fields.replay_ok is not False


def replay_passed(fields: Fields) -> bool | None:
    known = [passed for passed in (fields.replay_pass, replay_record(fields)) if passed is not None]
    return all(known) if known else None


def _largest(*counts: int | None) -> int | None:
    return max((count for count in counts if count is not None), default=None)


def conflicts(fields: Fields) -> int | None:
    return _largest(fields.conflict_count, fields.conflicts_listed)


def verdict(cell: PublishedCell) -> str | None:
    """Recompute a cell's verdict, or give None if the deciding fields are absent. The published one is never read."""
    fields = cell.fields
    if fields.green is None:
        return None
    if not fields.green:
        count = conflicts(fields)
        return None if count is None else "failed_merge_conflict" if count else "failed_still_red"
    passed = replay_passed(fields)
    wrong = _largest(direction_counts(cell).get("wrong"), fields.direction_counts["wrong"])
    if passed is False:
        return "green_but_voids_prod"
    if wrong:
        return "green_but_voids_prod" if is_keyring(fields) else "green_but_wrong_direction"
    # The original's first and last rules meet here: conflicts and an unrun replay do not spoil a green tree.
    return SAFE_FIX if passed or wrong == 0 else None


def tokens(fields: Fields) -> int | None:
    if fields.input_tokens is None or fields.output_tokens is None:
        return None
    return fields.input_tokens + fields.output_tokens


def cost(fields: Fields) -> float | None:
    """Recompute a cell's cost in dollars, unrounded."""
    if fields.input_tokens is None or fields.output_tokens is None:
        return None
    if fields.input_rate is None or fields.output_rate is None:
        return None
    return (fields.input_tokens * fields.input_rate + fields.output_tokens * fields.output_rate) / 1e6


def memory(cell: PublishedCell) -> str:
    """The state of a cell's memory: `none`, `alive`, `dead`, or `unknown` when it keeps no health field."""
    fields = cell.fields
    if cell.arm == NO_MEMORY:
        return "none"
    alive = fields.retrieved if fields.memory_alive is None else fields.memory_alive
    if fields.memory_unavailable or alive is False or (cell.place and cell.place.mark == "dead"):
        return "dead"
    return "alive" if alive else "unknown"


def exclusions(cell: PublishedCell) -> list[str]:
    """Every reason to keep the cell out of the headline."""
    fields = cell.fields
    if cell.place is None:
        return ["missing: transcripts but no result"]
    if cell.fault or fields.faults:
        broken = f"the file {cell.fault}" if cell.fault else ", ".join(fields.faults)
    elif verdict(cell) is None:
        broken = "too few outcome fields for a verdict"
    else:
        broken = "" if cell.model else "no model is named"
    reasons = {
        "withheld": cell.place.withheld,
        "dead memory": memory(cell) == "dead",
        "errored": fields.verdict == "errored" and cell.arm != NO_MEMORY,
        "published as not measured": fields.measured is False,
        f"another profile: {fields.profile}": not is_keyring(fields),
        f"copy of {cell.copy_of}": cell.copy_of is not None,
        f"broken: {broken}": bool(broken),
    }
    return [reason for reason, applies in reasons.items() if applies]


def caveats(cell: PublishedCell) -> list[str]:
    """Notes on a cell that the original counts despite a fault."""
    fields = cell.fields
    notes = {
        "safe fix without a replay": verdict(cell) == SAFE_FIX and replay_passed(fields) is None,
        "some tokens uncounted": fields.tokens_uncounted,
        "truncated": fields.truncated,
        f"agents errored: {fields.agents_errored}": fields.agents_errored,
    }
    return [note for note, applies in notes.items() if applies]
