"""The tokens and dollars that a run's calls will take, estimated before any is made."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig
from cmbench.models.messages import usage
from cmbench.models.prices import BYTES_PER_TOKEN, cost, price_of, spent, thought_tokens
from cmbench.runs.folder import Response
from cmbench.runs.instrument import Cell, Instrument

_TYPICAL_REPLY_TOKENS = 120


def plan(run: RunConfig, instrument: Instrument, stored: Mapping[Cell, Response]) -> dict[str, Any]:
    """An estimate for every call that the run pays for, and for those that it has still to make."""
    bought = [cell for cell in instrument.cells if "reused_from" not in stored.get(cell, {})]
    left = estimate(run, instrument, [cell for cell in bought if cell not in stored])
    return {
        "run": run.name,
        "model": instrument.settings["model"],
        **estimate(run, instrument, bought),
        "calls_reused": len(instrument.cells) - len(bought),
        "calls_left": left["calls"],
        "usd_left": left["usd"],
        "usd_spent": round(spent(stored.values()), 6),
        "max_usd": run.max_usd,
    }


def estimate(run: RunConfig, instrument: Instrument, cells: Sequence[Cell]) -> dict[str, Any]:
    prefix = {name: _tokens(instrument.system, text) for name, text in instrument.contexts.items()}
    by_arm = dict(sorted((cell.arm, prefix[instrument.context_of(cell)]) for cell in instrument.cells))  # the longest
    uses = Counter(map(instrument.context_of, cells))
    shortest = PROVIDERS[run.provider].shortest_cached
    cached = {name: calls for name, calls in uses.items() if prefix[name] >= shortest}
    total = sum(prefix[instrument.context_of(c)] + _tokens(instrument.prompts[c.track][c.item_id]) for c in cells)
    output = len(cells) * min(run.output_limit, _TYPICAL_REPLY_TOKENS + thought_tokens(run))
    # A batch's requests run in no set order, so none can count on the cache.
    written = 0 if run.batch else sum(prefix[name] * min(calls, run.shards) for name, calls in cached.items())
    read = 0 if run.batch else sum(prefix[name] * calls for name, calls in cached.items()) - written
    price = price_of(run)
    return {
        "calls": len(cells),
        "input_tokens": total,
        "output_tokens": output,
        "usd": price and round(cost(price, usage(total - written - read, output, written, read)), 6),
        "usd_uncached": price and round(cost(price, usage(total, output, 0, 0)), 6),
        "context_tokens": by_arm,
        "shortest_cached_tokens": shortest,
        "too_short_to_cache": [arm for arm, tokens in by_arm.items() if tokens < shortest],
    }


def _tokens(*texts: str) -> int:
    return math.ceil(sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN)
