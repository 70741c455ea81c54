"""What calls cost, and whether a plan of calls fits its run's spend cap."""

import ipaddress
import math
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.messages import usage

BYTES_PER_TOKEN = 3
TYPICAL_TURN_TOKENS, _TYPICAL_THOUGHT_TOKENS = 150, 800


def price_of(run: RunConfig) -> Mapping[str, float] | None:
    """Dollars per million tokens: zero where nobody bills, and None for a paid model of unknown price."""
    provider = PROVIDERS[run.provider]
    free = _is_own(run.base_url) if provider.free is None else provider.free
    if run.imports_answers or (run.price is None and free):
        return dict.fromkeys(("input", "output", "cache_write", "cache_read"), 0.0)
    if run.price is None:
        return None
    full = {"cache_write": run.price["input"] * 1.25, "cache_read": run.price["input"], **run.price}
    return {kind: dollars / 2 if run.batch else dollars for kind, dollars in full.items()}


def _is_own(base_url: str | None) -> bool:
    host = urlsplit(base_url or "").hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost"


def cost(price: Mapping[str, float], used: Mapping[str, int]) -> float:
    return sum(dollars * used.get(f"{kind}_tokens", 0) for kind, dollars in price.items()) / 1e6


def spent(responses: Iterable[Mapping[str, Any]]) -> float:
    """The dollars that a run paid. A reused reply was paid for by the run that it came from."""
    return math.fsum(response.get("usd") or 0 for response in responses if "reused_from" not in response)


def thought_tokens(run: RunConfig) -> int:
    """A guess at each call's reasoning, where the run asks for some."""
    return _TYPICAL_THOUGHT_TOKENS if run.thinking or (run.effort and run.thinking is None) else 0


def plan_of_calls(
    run: RunConfig, calls: list[int], left: list[int], paid: Iterable[Mapping[str, Any]]
) -> dict[str, Any]:
    """The cost of calls that depend on earlier replies, from a guess at each one's input tokens and no cache."""
    price, output = price_of(run), TYPICAL_TURN_TOKENS + thought_tokens(run)

    def dollars(tokens: list[int]) -> float | None:
        used = usage(sum(tokens), len(tokens) * output, 0, 0)
        return None if price is None else round(cost(price, used), 6)

    return {
        "run": run.name,
        "model": run.model,
        "calls": len(calls),
        "input_tokens": sum(calls),
        "output_tokens": len(calls) * output,
        "usd": dollars(calls),
        "calls_left": len(left),
        "usd_left": dollars(left),
        "usd_spent": round(spent(paid), 6),
        "max_usd": run.max_usd,
    }


def approve(run: RunConfig, planned: Mapping[str, Any]) -> None:
    """Raise if the model has no price, or the plan would pass the spend cap."""
    if planned["usd"] is None:
        raise UserError(
            f"config: {run.name}: no price is known for {run.model}. "
            "Add price: {input: ..., output: ...} in US dollars per million tokens."
        )
    if planned["usd_left"] and planned["usd_left"] + planned["usd_spent"] > run.max_usd:
        raise UserError(
            f"The run {run.name} needs about ${planned['usd_left']:.4f} for {planned['calls_left']} "
            "calls and has spent "
            f"${planned['usd_spent']:.4f}, which is above max_usd: {run.max_usd:g}. Nothing was sent."
        )
