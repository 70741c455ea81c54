"""Anthropic's Messages API and Message Batches, through the official SDK."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import anthropic

from cmbench.config import RunConfig
from cmbench.models.calls import Reply, Request, translated_errors, usage


class AnthropicModel:
    def __init__(self, run: RunConfig, key: str) -> None:
        self._run, self._key = run, key
        # The SDK's own retries obey any retry-after, and would submit a batch twice.
        self._client = anthropic.Anthropic(api_key=key, base_url=run.base_url, timeout=run.timeout, max_retries=0)

    def ask(self, request: Request) -> Reply:
        with translated_errors(self._run.model, self._key):
            return _reply(self._client.messages.create(**self._parameters(request)))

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
                yield (
                    entry.custom_id,
                    _reply(result.message) if result.type == "succeeded" else f"{result.type} in a batch",
                )

    def _parameters(self, request: Request) -> dict[str, Any]:
        content = [
            {"type": "text", "text": request.context, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": request.prompt},
        ]
        parameters: dict[str, Any] = {
            "model": self._run.model,
            "max_tokens": self._run.max_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": content}],
        }
        if self._run.structured:
            parameters["output_config"] = {"format": {"type": "json_schema", "schema": request.contract}}
        return parameters


def _reply(message: anthropic.types.Message) -> Reply:
    used = message.usage
    return Reply(
        "".join(block.text for block in message.content if block.type == "text"),
        message.model,
        message.stop_reason,
        usage(used.input_tokens, used.output_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens)
        if used
        else {},
    )
