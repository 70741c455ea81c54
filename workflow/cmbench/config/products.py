"""A declared memory product's settings, with their defaults."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cmbench.config.runs import RunConfig

# The keys that could change an adapter's answers. These adapters bring their own embedder, if any.
_OWN_KEYS = {
    "mcp": ("command", "env", "add", "search"),
    "supermemory": ("base_url",),
    "python": ("class_", "env", "supports"),
    "http": ("supports",),
}
MOST_HITS = {"supermemory": 100, "hindsight": 300}  # that one search returns, whatever it asks for
PLACEHOLDER = re.compile(r"\{(\w+)\}")
_OF_A_MEMO = "id text written_on entities writer source title valid_from valid_to readers extract owner role rule"


@dataclass(frozen=True)
class ProductConfig:
    """`world`, `k` and `sizes` are for the product's own run. A fleet extracts with its own model, not `extractor`."""

    name: str
    adapter: str
    ingest: str = "direct"
    send_restricted: bool = False
    timeout: float = 120
    world: str = "default"
    k: int = 10
    sizes: Sequence[int] = (8, 100, 1000)
    extractor: RunConfig | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    command: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    pass_env: Sequence[str] = ()
    add: Mapping[str, Any] = field(default_factory=dict)
    search: Mapping[str, Any] = field(default_factory=dict)
    forget: Mapping[str, Any] = field(default_factory=dict)
    class_: str = ""
    python: str | None = None
    supports: Sequence[str] = ("day", "reader", "owner", "supersedes")

    @property
    def extracts(self) -> bool:
        return self.ingest == "llm"

    @property
    def extracts_locally(self) -> bool:
        return bool(self.extractor and self.extractor.provider == "local")

    @property
    def is_the_users(self) -> bool:
        return self.adapter in ("python", "http")

    @property
    def key_variable(self) -> str | None:
        if self.adapter == "supermemory":
            hosted = not self.base_url or f"{self.base_url}/".startswith("https://api.supermemory.ai/")
            return self.api_key_env or ("SUPERMEMORY_API_KEY" if hosted else None)
        return self.api_key_env if self.is_the_users else None

    @property
    def embeds_here(self) -> bool:
        """Whether it uses our embedder. An MCP server or a class does if its config names it."""
        return self.adapter not in _OWN_KEYS or any("{embedder}" in t for t in (*self.command, *self.env.values()))

    @property
    def instrument(self) -> dict[str, Any]:
        """What could change its answers."""
        own = {key.rstrip("_"): getattr(self, key) for key in _OWN_KEYS.get(self.adapter, ())}
        return {"adapter": self.adapter, "ingest": self.ingest, **own}

    def unknown_placeholders(self) -> Iterator[str]:
        """An MCP tool would be sent them as they stand."""
        for where, template, known in (
            ("add.arguments", self.add.get("arguments"), _OF_A_MEMO),
            ("search.arguments", self.search.get("arguments"), "query k"),
            ("search.filters", self.search.get("filters"), "day reader"),
            ("forget.arguments", self.forget.get("arguments"), "id"),
        ):
            for name in sorted(set(PLACEHOLDER.findall(json.dumps(template))) - set(known.split())):
                yield f"{where} has no placeholder {{{name}}}; it takes {', '.join(known.split())}"
