"""What every provider takes and returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from cmbench.models.conversation import Conversation, ToolCall

CUT_OFF = ("max_tokens", "length", "model_length", "model_context_window_exceeded")
REFUSED = ("refusal", "content_filter")
OUTAGES = ("error", "abort", "aborted", "insufficient_system_resource", "schema_enforcement_failed")
INPUT_TOKENS = ("input_tokens", "cache_write_tokens", "cache_read_tokens")


@dataclass(frozen=True)
class Request:
    """One question to a model. The message is `context` and then `prompt`, so the context is a cacheable prefix."""

    system: str
    context: str
    prompt: str
    contract: dict[str, Any]
    seed: int

    @property
    def texts(self) -> tuple[str, ...]:
        return self.system, self.context, self.prompt

    @property
    def size(self) -> int:
        """Its length in bytes, from which its cost is estimated."""
        return sum(len(text.encode()) for text in self.texts)


@dataclass(frozen=True)
class Reply:
    """A model's reply.

    `usage` is as `usage()` gives it, or empty. `served` says how the server differed from the run's manifest.
    `thinking` is the reasoning in the provider's own shape, which a conversation has to send back unchanged.
    """

    text: str
    model: str
    stop_reason: str | None
    usage: dict[str, int]
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    thinking: Any = None
    served: Mapping[str, Any] = field(default_factory=dict)

    @property
    def stored(self) -> dict[str, Any]:
        """The fields of it that a run stores."""
        rare = {"reasoning": self.reasoning, "served": dict(self.served)}
        said = {"reply": self.text, "model": self.model, "stop_reason": self.stop_reason, "usage": self.usage}
        return said | {name: value for name, value in rare.items() if value}


class Model(Protocol):
    def ask(self, request: Request) -> Reply: ...

    def converse(self, conversation: Conversation) -> Reply: ...


class BatchModel(Model, Protocol):
    """A model whose provider declares `batches`."""

    def submit(self, requests: Mapping[str, Request]) -> str: ...

    def batches_since(self, start: datetime, size: int) -> list[str]: ...

    def has_ended(self, batch_id: str) -> bool: ...

    def results(self, batch_id: str) -> Iterator[tuple[str, Reply | str]]: ...


def usage(
    fresh: int | None, output: int | None, written: int | None, read: int | None, reasoning: int | None = None
) -> dict[str, int]:
    """Token counts. Input is either fresh, written to the cache or read from it, and `reasoning` is in `output`."""
    names = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens")
    counts = {name: int(count or 0) for name, count in zip(names, (fresh, output, written, read), strict=True)}
    return counts | ({"reasoning_tokens": int(reasoning)} if reasoning else {})
