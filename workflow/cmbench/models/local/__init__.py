"""Fetching, converting and serving a model with llama.cpp, for `provider: local`."""

from collections.abc import Sequence
from dataclasses import dataclass

from cmbench.config.runs import RunConfig


@dataclass(frozen=True)
class Local:
    """How `provider: local` makes and serves its model. `context` is in tokens, for each call in flight.

    Its repr is part of the digest under which a product's extractions are stored.
    """

    revision: str = "main"
    quantisation: str = "Q4_0"
    context: int = 16128  # at a power of two, the rows of attention collide in the processor's cache
    server: str | None = None
    flags: Sequence[str] = ("--flash-attn", "off")  # twice as fast on a processor, at these lengths


def local_settings(run: RunConfig) -> Local:
    """A run's `local` block, or the defaults if it has another provider."""
    return Local(**run.options) if run.provider == "local" else Local()
