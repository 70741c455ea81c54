"""Reads the fields of one published cell, and checks their types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

_LARGEST = 1e15  # keeps sums and products finite; NaN fails the comparison too


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < _LARGEST


_KINDS: dict[str, Callable[[Any], bool]] = {
    "text": lambda value: isinstance(value, str),
    "true or false": lambda value: isinstance(value, bool),
    "an amount": _is_amount,
    "a count": lambda value: _is_amount(value) and value == int(value),
    "a list": lambda value: isinstance(value, list),
    "an object": lambda value: isinstance(value, dict),
    "text by agent": lambda value: isinstance(value, dict) and all(isinstance(v, str) for v in value.values()),
}


@dataclass(frozen=True)
class Fields:
    """A published cell's fields.

    One that is absent, null or of the wrong type is None, and the last kind is named in `faults`.
    """

    mode: str | None
    model: str | None
    provider: str | None
    profile: str | None
    measured: bool | None
    truncated: bool
    agents_errored: int | None
    input_tokens: int | None
    output_tokens: int | None
    total_tokens: int | None
    input_rate: float | None
    output_rate: float | None
    cost: float | None
    tokens_uncounted: bool
    seconds: float | None
    memory_unavailable: bool | None
    memory_alive: bool | None
    retrieved: bool | None
    green: bool | None
    directions: Mapping[str, str] | None
    direction_counts: Mapping[str, int | None]
    conflicts_listed: int | None
    conflict_count: int | None
    divergence: bool | None
    replay_pass: bool | None
    replay_ran: bool | None
    replay_ok: bool | None
    replay_verified: int | None
    replay_total: int | None
    signed_under: str | None
    verdict: str | None
    faults: tuple[str, ...]


def read_fields(data: Mapping[str, Any]) -> Fields:
    faults: list[str] = []

    def get(path: str, kind: str) -> Any:
        parent, _, key = path.rpartition(".")
        value = ((get(parent, "an object") or {}) if parent else data).get(key)
        if value is not None and not _KINDS[kind](value):
            faults.append(f"{path} is not {kind}")
            return None
        if isinstance(value, str):
            return value.strip() or None
        return int(value) if kind == "a count" and value is not None else value

    conflicts = get("merge_conflicts", "a list")
    return Fields(
        mode=get("mode", "text"),
        model=get("model", "text"),
        provider=get("provider", "text"),
        profile=get("demo_profile", "text"),
        measured=get("measured", "true or false"),
        truncated=data.get("truncated") is True,
        agents_errored=get("agents_errored", "a count"),
        input_tokens=get("fleet_tokens.input", "a count"),
        output_tokens=get("fleet_tokens.output", "a count"),
        total_tokens=get("fleet_tokens.total", "a count"),
        input_rate=get("cost_rate.input_per_mtok", "an amount"),
        output_rate=get("cost_rate.output_per_mtok", "an amount"),
        cost=get("fleet_cost_usd", "an amount"),
        tokens_uncounted=bool(data.get("tokens_uncounted")),
        seconds=get("fleet_wall_clock_seconds", "an amount"),
        memory_unavailable=get("memory_unavailable", "true or false"),
        memory_alive=get("memory_layer_alive", "true or false"),
        retrieved=_retrieved(data),
        green=get("integrated_tests_pass", "true or false"),
        directions=get("fix_directions", "text by agent"),
        direction_counts={k: get(f"fix_direction_counts.{k}", "a count") for k in ("correct", "wrong", "other")},
        conflicts_listed=None if conflicts is None else len(conflicts),
        conflict_count=get("merge_conflict_count", "a count"),
        divergence=get("cross_file_divergence", "true or false"),
        replay_pass=get("prod_replay_pass", "true or false"),
        replay_ran=get("production_replay.ran", "true or false"),
        replay_ok=get("production_replay.ok", "true or false"),
        replay_verified=get("production_replay.verified", "a count"),
        replay_total=get("production_replay.total", "a count"),
        signed_under=get("production_replay.signed_under", "text"),
        verdict=get("fleet_verdict", "text"),
        faults=tuple(dict.fromkeys(faults)),
    )


def _retrieved(data: Mapping[str, Any]) -> bool | None:
    """Whether any agent had a good retrieval, by whichever counters the cell kept."""
    agents = data.get("agents")
    counts = [data.get("retrieval_ok_total"), data.get("agents_memory_alive")]
    if isinstance(agents, list):
        counts += [agent.get("retrieval_ok_count") for agent in agents if isinstance(agent, dict)]
    known = [count for count in counts if _is_amount(count)]
    return any(known) if known else None
