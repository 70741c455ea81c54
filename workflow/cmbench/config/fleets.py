"""A declared fleet's settings, with their defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cmbench.config.products import ProductConfig
from cmbench.config.runs import RunConfig

OWN_ARMS = ("none", "bm25", "dense", "backfill", "governed")


@dataclass(frozen=True)
class FleetConfig:
    """The settings of a run of Silent Rotation. `run` has the model's, and `products` those of its arms."""

    run: RunConfig
    trials: int = 10
    arms: Sequence[str] = OWN_ARMS
    agents: int = 3
    turns: int = 8
    tool_calls: str = "native"
    sandbox: bool = True
    products: Mapping[str, ProductConfig] = field(default_factory=dict)
