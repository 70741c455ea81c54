"""A declared memory product's settings, with their defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cmbench.config.runs import RunConfig

_OWN_KEYS = {"mcp": ("command", "env", "add", "search"), "supermemory": ("base_url",)}


@dataclass(frozen=True)
class ProductConfig:
    """`world`, `k`, `sizes` and `extractor` are for the product's own run. A fleet extracts with its own model."""

    name: str
    adapter: str
    ingest: str = "direct"
    timeout: float = 120
    world: str = "default"
    k: int = 10
    sizes: Sequence[int] = (8, 100, 1000)
    extractor: RunConfig | None = None
    base_url: str | None = None
    api_key_env: str = "SUPERMEMORY_API_KEY"
    command: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    pass_env: Sequence[str] = ()
    add: Mapping[str, Any] = field(default_factory=dict)
    search: Mapping[str, Any] = field(default_factory=dict)

    @property
    def extracts(self) -> bool:
        return self.ingest == "llm"

    @property
    def embeds_here(self) -> bool:
        """Whether it uses our embedder. An MCP server does if its config names it."""
        return self.adapter not in _OWN_KEYS or any("{embedder}" in t for t in (*self.command, *self.env.values()))

    @property
    def instrument(self) -> dict[str, Any]:
        """What could change its answers."""
        own = {key: getattr(self, key) for key in _OWN_KEYS.get(self.adapter, ())}
        return {"adapter": self.adapter, "ingest": self.ingest, **own}
