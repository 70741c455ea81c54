"""A declared run's settings, with their defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

STUDY_ARMS = ("A", "B", "C", "D", "E", "F")
RETRIEVERS = ("bm25", "dense", "oracle")


@dataclass(frozen=True)
class Retrieval:
    """`budget` is the most characters that a context may have."""

    retriever: str = "bm25"
    k: int = 10
    budget: int | None = None
    catalogue: str = "supplied"
    filters: bool = True


@dataclass(frozen=True)
class RunConfig:
    name: str
    world: str
    model: str
    provider: str = "anthropic"
    base_url: str | None = None
    api_key_env: str | None = None
    answers: str | None = None
    tracks: Sequence[str] = ("main", "scope", "restatement")
    arms: Sequence[str] = STUDY_ARMS
    replicates: int = 2
    pad: bool = False
    shuffle_records: bool = False
    retrieval: Retrieval | None = None
    seed: int = 20260907
    temperature: float | None = None
    max_tokens: int = 1024
    structured: bool = True
    concurrency: int = 16
    shards: int = 1
    timeout: float = 600
    retries: int = 4
    max_wait: float = 30
    batch: bool = False
    max_usd: float = 10
    price: Mapping[str, float] | None = None
    amends: str | None = None
    reason: str | None = None
    redo: Sequence[str] = ()
    withhold: Sequence[Mapping[str, Any]] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @property
    def collects_in_shards(self) -> bool:
        """A batch or a file of answers is taken in by one job, and only its scoring is split."""
        return self.shards > 1 and not self.batch and self.provider != "answers"

    @property
    def product(self) -> str | None:
        """The product that its retrieval track rests on, if any."""
        return self.retrieval.retriever if self.retrieval and self.retrieval.retriever not in RETRIEVERS else None
