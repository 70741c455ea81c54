"""Anthropic's Messages API and Message Batches, through the official SDK."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cmbench.config.providers import Provider
from cmbench.config.runs import RunConfig
from cmbench.models.conversation import Conversation, Exchange, ToolCall
from cmbench.models.failures import Outage, one_line, translated_errors
from cmbench.models.keys import api_key, named_secrets, new_client
from cmbench.models.messages import OUTAGES, Reply, Request, usage
from cmbench.models.reasoning import split_reasoning
from cmbench.models.sending import Sender, sending

if TYPE_CHECKING:
    import anthropic


def _check(run: RunConfig) -> Iterator[str]:
    if run.temperature is not None:
        yield "Anthropic's API takes no temperature"
    if type(run.thinking) is int and run.thinking < 1024:
        yield "Anthropic's smallest budget for thinking is 1024"


PROVIDER = Provider(
    origin="through Anthropic's Messages API",
    host="api.anthropic.com",
    batches=True,
    shortest_cached=4096,
    check=_check,
)


def preflight(run: RunConfig) -> None:
    api_key(run)
    named_secrets(run)


@contextmanager
def connect(run: RunConfig, _frozen: Mapping[str, Any]) -> Iterator["AnthropicModel"]:
    import anthropic

    key = api_key(run)
    client = new_client(anthropic.AsyncAnthropic, anthropic.DefaultAsyncHttpxClient, run, key, timeout=None)
    with sending(run, client) as sender:
        yield AnthropicModel(sender, key)


class AnthropicModel:
    def __init__(self, sender: Sender, key: str) -> None:
        self._sender, self._run, self._key = sender, sender.run, key
        self._secrets = [key, *named_secrets(sender.run)]

    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        """A synchronous client for batches, whose results may take any time to download."""
        import anthropic

        client: anthropic.Anthropic = new_client(
            anthropic.Anthropic, anthropic.DefaultHttpxClient, self._run, self._key, timeout=self._run.timeout
        )
        return client

    def ask(self, request: Request) -> Reply:
        return self._send(self._parameters(request))

    def converse(self, conversation: Conversation) -> Reply:
        parameters = self._common(conversation.system, _messages(conversation), conversation.contract)
        if tools := conversation.tools:
            parameters["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.schema} for t in tools
            ]
        return self._send(parameters)

    def _send(self, parameters: dict[str, Any]) -> Reply:
        with translated_errors(self._run.model, self._secrets):
            return _reply(self._sender.post("/v1/messages", parameters))

    def submit(self, requests: Mapping[str, Request]) -> str:
        entries: Any = [
            {"custom_id": name, "params": self._sender.with_extra_body(self._parameters(request))}
            for name, request in requests.items()
        ]
        with translated_errors(self._run.model, self._secrets):
            return self._client.messages.batches.create(requests=entries).id

    def batches_since(self, start: datetime, size: int) -> list[str]:
        """The account's batches of `size` requests that were created after `start`."""
        found = []
        with translated_errors(self._run.model, self._secrets):
            for batch in self._client.messages.batches.list():  # newest first
                if batch.created_at < start:
                    break
                if sum(batch.request_counts.model_dump().values()) == size:
                    found.append(batch.id)
        return found

    def has_ended(self, batch_id: str) -> bool:
        with translated_errors(f"batch {batch_id}", self._secrets):
            return self._client.messages.batches.retrieve(batch_id).processing_status == "ended"

    def results(self, batch_id: str) -> Iterator[tuple[str, Reply | str]]:
        """Each request's reply, or the reason why it has none."""
        with translated_errors(f"batch {batch_id}", self._secrets):
            for entry in self._client.messages.batches.results(batch_id):
                result = entry.result
                if result.type == "succeeded":
                    try:
                        yield entry.custom_id, _reply(result.message.to_dict(mode="json"))
                    except Outage as outage:
                        yield entry.custom_id, one_line(str(outage), self._secrets)
                else:
                    cause = f": {result.error.error.message}" if result.type == "errored" else ""
                    yield entry.custom_id, one_line(f"{result.type} in a batch{cause}", self._secrets)

    def _parameters(self, request: Request) -> dict[str, Any]:
        content = [
            {"type": "text", "text": request.context, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": request.prompt},
        ]
        return self._common(request.system, [{"role": "user", "content": content}], request.contract)

    def _common(self, system: str, messages: list[dict[str, Any]], contract: dict[str, Any] | None) -> dict[str, Any]:
        run, output = self._run, dict[str, Any]()
        parameters = {"model": run.model, "max_tokens": run.max_tokens, "system": system, "messages": messages}
        if run.structured and contract:
            output["format"] = {"type": "json_schema", "schema": contract}
        if run.effort:
            output["effort"] = run.effort
        if run.thinking is not None:
            parameters["thinking"] = _thinking(run.thinking)
        return parameters | ({"output_config": output} if output else {})


def _thinking(setting: bool | int) -> dict[str, Any]:
    if isinstance(setting, bool):
        return {"type": "adaptive", "display": "summarized"} if setting else {"type": "disabled"}
    return {"type": "enabled", "budget_tokens": setting}


def _messages(conversation: Conversation) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": [{"type": "text", "text": conversation.task}]}]
    for exchange in conversation.exchanges:
        told = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in exchange.results]
        messages.append({"role": "assistant", "content": _said(exchange)})
        messages.append({"role": "user", "content": told or [{"type": "text", "text": exchange.notice}]})
    messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return messages


def _said(exchange: Exchange) -> list[dict[str, Any]]:
    """The content blocks of the model's turn. One with thinking goes back whole, since its blocks are signed."""
    blocks = exchange.thinking or [
        {"type": "text", "text": exchange.text},
        *({"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in exchange.calls),
    ]
    # The API refuses text that is only white space, and a message that is empty or ends in thinking.
    blocks = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    silent = not blocks or blocks[-1]["type"].endswith("thinking")
    return [*blocks, {"type": "text", "text": "(nothing)"}] if silent else blocks


def _reply(message: dict[str, Any]) -> Reply:
    if "content" not in message:
        raise Outage(message.get("error") or message, begun=False)
    if (ended := message.get("stop_reason")) in (None, *OUTAGES):
        raise Outage(message.get("error") or f"the server ended the reply with stop_reason: {ended}", begun=True)

    def blocks(kind: str) -> list[dict[str, Any]]:
        return [block for block in message["content"] if block["type"] == kind]

    inline = split_reasoning("".join(block["text"] for block in blocks("text")))
    thoughts = [*(block["thinking"] for block in blocks("thinking")), inline.reasoning]
    return Reply(
        inline.reply,
        message["model"],
        ended,
        _usage(message["usage"]) if message.get("usage") else {},
        tuple(ToolCall(block["id"], block["name"], block["input"]) for block in blocks("tool_use")),
        "\n".join(filter(None, thoughts)),
        message["content"] if blocks("thinking") or blocks("redacted_thinking") else None,
    )


def _usage(used: dict[str, Any]) -> dict[str, int]:
    return usage(
        used.get("input_tokens"),
        used.get("output_tokens"),
        used.get("cache_creation_input_tokens"),
        used.get("cache_read_input_tokens"),
        (used.get("output_tokens_details") or {}).get("thinking_tokens"),
    )
