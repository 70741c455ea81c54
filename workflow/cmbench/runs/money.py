"""Prices, the plan made before any call, and the guard that keeps a run under its cap."""

import ipaddress
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from cmbench.config import RunConfig
from cmbench.errors import UserError
from cmbench.models.calls import Request, usage
from cmbench.runs.instrument import Cell, Instrument
from cmbench.runs.store import Response

BYTES_PER_TOKEN = 3
_TYPICAL_REPLY_TOKENS = 120
_ESTIMATE_MARGIN = 1.5
_SHORTEST_CACHED = {"anthropic": 4096, "openai": 1024}  # Haiku 4.5's limit, and that of OpenAI's own service


def price_of(run: RunConfig) -> Mapping[str, float] | None:
    """Dollars per million tokens: zero where nobody bills, and None for a paid model of unknown price."""
    if run.provider == "answers" or (run.price is None and run.provider == "openai" and _is_own(run.base_url)):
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


def spent(responses: Iterable[Response]) -> float:
    """What this run paid. A reused reply was paid for by the run that it came from."""
    return math.fsum(response.get("usd") or 0 for response in responses if "reused_from" not in response)


def _tokens(*texts: str) -> int:
    return math.ceil(sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN)


def _input_tokens(request: Request) -> int:
    return _tokens(request.system, request.context, request.prompt)


def plan(run: RunConfig, instrument: Instrument, stored: Mapping[Cell, Response]) -> dict[str, Any]:
    """An estimate for every call that the run pays for, and for those that it has still to make."""
    bought = [cell for cell in instrument.cells if "reused_from" not in stored.get(cell, {})]
    left = _estimate(run, instrument, [cell for cell in bought if cell not in stored])
    return {
        "run": run.name,
        "model": instrument.settings["model"],
        **_estimate(run, instrument, bought),
        "calls_reused": len(instrument.cells) - len(bought),
        "calls_left": left["calls"],
        "usd_left": left["usd"],
        "usd_spent": round(spent(stored.values()), 6),
        "max_usd": run.max_usd,
    }


def _estimate(run: RunConfig, instrument: Instrument, cells: Sequence[Cell]) -> dict[str, Any]:
    prefix = {arm: _tokens(instrument.system, text) for arm, text in instrument.contexts.items()}
    shortest = _SHORTEST_CACHED.get(run.provider, 0)
    cached = {arm: calls for arm, calls in Counter(cell.arm for cell in cells).items() if prefix[arm] >= shortest}
    total = sum(prefix[cell.arm] + _tokens(instrument.prompts[cell.track][cell.item_id]) for cell in cells)
    output = len(cells) * min(run.max_tokens, _TYPICAL_REPLY_TOKENS)
    # A batch's requests run in no set order, so none can count on the cache.
    written = 0 if run.batch else sum(prefix[arm] for arm in cached)
    read = 0 if run.batch else sum(prefix[arm] * (calls - 1) for arm, calls in cached.items())
    price = price_of(run)
    return {
        "calls": len(cells),
        "input_tokens": total,
        "output_tokens": output,
        "usd": price and round(cost(price, usage(total - written - read, output, written, read)), 6),
        "usd_uncached": price and round(cost(price, usage(total, output, 0, 0)), 6),
        "context_tokens": prefix,
        "shortest_cached_tokens": shortest,
        "too_short_to_cache": [arm for arm, tokens in prefix.items() if tokens < shortest],
    }


def approve(run: RunConfig, estimate: Mapping[str, Any]) -> None:
    if estimate["usd"] is None:
        raise UserError(
            f"config: runs.{run.name}: no price is known for {run.model}. "
            "Add price: {input: ..., output: ...} in US dollars per million tokens."
        )
    if estimate["usd_left"] and estimate["usd_left"] + estimate["usd_spent"] > run.max_usd:
        raise UserError(
            f"The run {run.name} needs about ${estimate['usd_left']:.4f} for {estimate['calls_left']} "
            "calls and has spent "
            f"${estimate['usd_spent']:.4f}, which is above max_usd: {run.max_usd:g}. Nothing was sent."
        )


class Budget:
    """Holds back the most that each call in flight could cost. Used from one thread."""

    def __init__(self, run: RunConfig, stored: Sequence[Response]) -> None:
        self._run, self._price = run, price_of(run) or {}
        self._held: dict[Cell, float] = {}
        self._dearest = max((spent([response]) for response in stored), default=0.0)
        self.spent = spent(stored)

    def charge(self, request: Request, used: Mapping[str, int]) -> float:
        """What a reply cost. A server that reports no usage is taken to have charged the most."""
        return round(cost(self._price, used) if used else self._most(request), 9)

    def hold(self, cell: Cell, request: Request) -> bool:
        # The dearest reply so far corrects an estimate that proves too low.
        most = max(self._most(request), self._dearest)
        if most and self.spent + sum(self._held.values()) + most > self._run.max_usd:
            return False
        self._held[cell] = most
        return True

    def settle(self, cell: Cell, usd: float) -> None:
        self._held.pop(cell, None)
        self.spent += usd
        self._dearest = max(self._dearest, usd)

    def exhausted(self, left: int) -> UserError:
        return UserError(
            f"The run {self._run.name} stopped at ${self.spent:.4f} with {left} calls to go, since one more could pass "
            f"max_usd: {self._run.max_usd:g}. Its replies are stored; raise max_usd to go on."
        )

    def _most(self, request: Request) -> float:
        tokens, output = math.ceil(_input_tokens(request) * _ESTIMATE_MARGIN), self._run.max_tokens
        return max(cost(self._price, usage(tokens, output, 0, 0)), cost(self._price, usage(0, output, tokens, 0)))
