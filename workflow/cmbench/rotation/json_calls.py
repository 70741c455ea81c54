"""Carries tool calls in schema-constrained JSON, one a turn, for a model that cannot make them natively."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cmbench.models.conversation import Conversation, Tool, ToolCall

_HOW = 'Each reply of yours is one JSON object, {"call": {"tool": NAME, ...its parameters}}. The tools are:'


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def _contract(tools: Sequence[Tool]) -> dict[str, Any]:
    calls = [_object({"tool": {"type": "string", "enum": [tool.name]}, **tool.schema["properties"]}) for tool in tools]
    return _object({"call": {"anyOf": calls}})


def in_json(native: Conversation) -> Conversation:
    """Rewrite a conversation so that its tools are described in the prompt and called through JSON replies."""
    listing = (
        f"- {tool.name}({', '.join(f'{name}: {text}' for name, text in tool.parameters.items())}). {tool.description}"
        for tool in native.tools
    )
    return replace(
        native,
        system="\n".join([native.system, _HOW, *listing]),
        exchanges=tuple(
            replace(e, calls=(), outputs=(), notice="\n\n".join([*e.outputs, e.notice])) for e in native.exchanges
        ),
        tools=(),
        contract=_contract(native.tools),
    )


def parse_calls(text: str) -> tuple[ToolCall, ...]:
    """The call in a reply's first JSON object, if it has one."""
    try:
        call = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]["call"]
        return (ToolCall("", str(call.pop("tool")), call),)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ()
