"""What a provider declares about itself, and the providers that models/providers/ holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cmbench.config.plugins import Plugin, Registry
from cmbench.config.runs import RunConfig


class Demands(NamedTuple):
    """The cores and memory that serving a model takes, beyond the job's own. Snakemake lowers `cores` to `--cores`."""

    cores: int = 1
    mem_mb: int = 0


@dataclass(frozen=True, kw_only=True)
class Provider(Plugin):
    """What a provider's module declares as `PROVIDER`. docs/guides/extending.md explains each field."""

    origin: str
    free: bool | None = False
    host: str | None = None
    seeded: bool = False
    batches: bool = False
    any_schema: bool = False
    shortest_cached: int = 0
    contexts_cached: int | None = None
    run_defaults: Mapping[str, Any] = field(default_factory=dict)
    demands: Callable[[RunConfig], Demands] = lambda _: Demands()
    leaves: Callable[[RunConfig], str | None] = lambda _: None


PROVIDERS = Registry[Provider]("cmbench.models.providers", "PROVIDER")
