"""A conversation with tools, in no provider's shape."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Tool:
    """A tool that a model may call. `parameters` describes each by name, and all are required texts."""

    name: str
    description: str
    parameters: dict[str, str]

    @property
    def schema(self) -> dict[str, Any]:
        properties = {name: {"type": "string", "description": text} for name, text in self.parameters.items()}
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


@dataclass(frozen=True)
class ToolCall:
    """A model's call of a tool. `input` is whatever it sent, which may not be an object."""

    id: str
    name: str
    input: Any

    @property
    def arguments(self) -> dict[str, Any]:
        return self.input if isinstance(self.input, dict) else {}


@dataclass(frozen=True)
class Exchange:
    """One turn: what the model said and called, each call's output, and what it was told besides.

    `thinking` is that of the `Reply`.
    """

    text: str
    calls: tuple[ToolCall, ...]
    outputs: tuple[str, ...]
    notice: str
    thinking: Any = None

    @property
    def results(self) -> list[tuple[ToolCall, str]]:
        """Each call with what it returned. The notice ends the last, since no provider wants it beside them."""
        told = [*self.outputs[:-1], *(f"{last}\n\n{self.notice}" for last in self.outputs[-1:])]
        return list(zip(self.calls, told, strict=True))


@dataclass(frozen=True)
class Conversation:
    """A request with earlier turns. It has either `tools` to call, or a `contract` that the reply must follow."""

    system: str
    task: str
    exchanges: tuple[Exchange, ...]
    tools: tuple[Tool, ...]
    contract: dict[str, Any] | None
    seed: int

    @cached_property
    def canonical(self) -> str:
        """The JSON from which its request hash is made. Absent thinking is left out, so stored hashes still match."""
        whole = asdict(self)
        whole["exchanges"] = [{k: v for k, v in turn.items() if v is not None} for turn in whole["exchanges"]]
        return json.dumps(whole)

    @property
    def texts(self) -> tuple[str, ...]:
        """The texts that every server counts as input. Some leave out earlier turns' thinking."""
        return self.system, self.task, *(text for e in self.exchanges for text in (e.text, *e.outputs, e.notice))

    @property
    def size(self) -> int:
        return len(self.canonical)
