"""What a run actually used, from its stored replies."""

from collections.abc import Iterator, Mapping
from typing import Any

from cmbench.models.messages import CUT_OFF, INPUT_TOKENS, REFUSED
from cmbench.models.prices import spent
from cmbench.runs.folder import Response
from cmbench.runs.instrument import Cell

_TOKENS = (*INPUT_TOKENS, "output_tokens")
COLUMNS = ("arm", "replies", "reused", *_TOKENS, "cache_hits", "cut_off", "refused", "usd", "reasoning_tokens")


def usage_rows(responses: Mapping[Cell, Response]) -> Iterator[dict[str, Any]]:
    """One row per arm and one for all. Tokens and dollars leave out reused replies, which another run paid for."""
    for arm in (*sorted({cell.arm for cell in responses}), "all"):
        replies = [response for cell, response in responses.items() if arm in (cell.arm, "all")]
        used = [response.get("usage") or {} for response in replies if "reused_from" not in response]
        yield {
            "arm": arm,
            "replies": len(replies),
            "reused": len(replies) - len(used),
            **{kind: sum(usage.get(kind, 0) for usage in used) for kind in _TOKENS},
            "cache_hits": sum(usage.get("cache_read_tokens", 0) > 0 for usage in used),
            "cut_off": sum(response.get("stop_reason") in CUT_OFF for response in replies),
            "refused": sum(response.get("stop_reason") in REFUSED for response in replies),
            "usd": spent(replies),
            "reasoning_tokens": sum(usage.get("reasoning_tokens", 0) for usage in used),
        }
