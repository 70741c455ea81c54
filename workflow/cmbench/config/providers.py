"""The providers. Each is a line here and a module with a `connect`, which is imported only when it is used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    """`module` is None where no model is called. `origin` completes a sentence about where a run's replies came from.

    `free` is None where that depends on the server's address. `shortest_cached` is in tokens.
    `contexts_cached` is how many contexts its server can be relied on to keep at once, where that is limited.
    """

    module: str | None
    origin: str
    free: bool | None = False
    seeded: bool = False
    shortest_cached: int = 0
    contexts_cached: int | None = None


PROVIDERS = {
    "anthropic": Provider("cmbench.models.anthropic_api", "through Anthropic's Messages API", shortest_cached=4096),
    "openai": Provider(
        "cmbench.models.openai_api", "through an OpenAI-compatible API", free=None, seeded=True, shortest_cached=1024
    ),
    "local": Provider(
        "cmbench.models.local", "on the same machine, served by llama.cpp", free=True, seeded=True, contexts_cached=6
    ),
    "answers": Provider(None, "from a file", free=True),
}
