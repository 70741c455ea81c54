"""Anthropic's Messages API and Message Batches, through the official SDK."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import anthropic

from cmbench.config.runs import RunConfig
from cmbench.models.calls import Reply, Request, one_line, translated_errors, usage
from cmbench.models.conversation import Conversation, ToolCall


class AnthropicModel:
    def __init__(self, run: RunConfig, key: str) -> None:
        self._run, self._key = run, key
        # The SDK's own retries obey any retry-after, and would submit a batch twice.
        self._client = anthropic.Anthropic(api_key=key, base_url=run.base_url, timeout=run.timeout, max_retries=0)

    def ask(self, request: Request) -> Reply:
        with translated_errors(self._run.model, self._key):
            return _reply(self._client.messages.create(**self._parameters(request)))

    def converse(self, conversation: Conversation) -> Reply:
        parameters = self._common(conversation.system, _messages(conversation), conversation.contract)
        if tools := conversation.tools:
            parameters["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.schema} for t in tools
            ]
        with translated_errors(self._run.model, self._key):
            return _reply(self._client.messages.create(**parameters))

    def submit(self, requests: Mapping[str, Request]) -> str:
        entries: Any = [{"custom_id": name, "params": self._parameters(request)} for name, request in requests.items()]
        with translated_errors(self._run.model, self._key):
            return self._client.messages.batches.create(requests=entries).id

    def batches_since(self, start: datetime, size: int) -> list[str]:
        """The account's batches of `size` requests that were created after `start`."""
        found = []
        with translated_errors(self._run.model, self._key):
            for batch in self._client.messages.batches.list():  # newest first
                if batch.created_at < start:
                    break
                if sum(batch.request_counts.model_dump().values()) == size:
                    found.append(batch.id)
        return found

    def has_ended(self, batch_id: str) -> bool:
        with translated_errors(f"batch {batch_id}", self._key):
            return self._client.messages.batches.retrieve(batch_id).processing_status == "ended"

    def results(self, batch_id: str) -> Iterator[tuple[str, Reply | str]]:
        """Each request's reply, or the reason why it has none."""
        with translated_errors(f"batch {batch_id}", self._key):
            for entry in self._client.messages.batches.results(batch_id):
                result = entry.result
                if result.type == "succeeded":
                    yield entry.custom_id, _reply(result.message)
                else:
                    cause = f": {result.error.error.message}" if result.type == "errored" else ""
                    yield entry.custom_id, one_line(f"{result.type} in a batch{cause}", self._key)

    def _parameters(self, request: Request) -> dict[str, Any]:
        content = [
            {"type": "text", "text": request.context, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": request.prompt},
        ]
        return self._common(request.system, [{"role": "user", "content": content}], request.contract)

    def _common(self, system: str, messages: list[dict[str, Any]], contract: dict[str, Any] | None) -> dict[str, Any]:
        parameters: dict[str, Any] = {
            "model": self._run.model,
            "max_tokens": self._run.max_tokens,
            "system": system,
            "messages": messages,
        }
        if self._run.structured and contract:
            parameters["output_config"] = {"format": {"type": "json_schema", "schema": contract}}
        return parameters


def _messages(conversation: Conversation) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": [{"type": "text", "text": conversation.task}]}]
    for exchange in conversation.exchanges:
        # The API refuses an empty message, and text that is only white space.
        said: list[dict[str, Any]] = [{"type": "text", "text": exchange.text}] if exchange.text.strip() else []
        said += ({"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in exchange.calls)
        told = [
            {"type": "tool_result", "tool_use_id": call.id, "content": output}
            for call, output in zip(exchange.calls, exchange.outputs, strict=True)
        ]
        messages.append({"role": "assistant", "content": said or [{"type": "text", "text": "(nothing)"}]})
        messages.append({"role": "user", "content": [*told, {"type": "text", "text": exchange.notice}]})
    messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return messages


def _reply(message: anthropic.types.Message) -> Reply:
    used = message.usage
    return Reply(
        "".join(block.text for block in message.content if block.type == "text"),
        message.model,
        message.stop_reason,
        usage(used.input_tokens, used.output_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens)
        if used
        else {},
        tuple(ToolCall(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"),
    )
