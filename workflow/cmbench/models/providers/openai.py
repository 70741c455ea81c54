"""Any server that speaks OpenAI's chat completions."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from cmbench.config.providers import Provider
from cmbench.config.runs import RunConfig
from cmbench.models.conversation import Conversation, Exchange, ToolCall
from cmbench.models.failures import Outage, translated_errors
from cmbench.models.keys import api_key, calls_the_vendor, named_secrets, new_client
from cmbench.models.messages import OUTAGES, Reply, Request, usage
from cmbench.models.reasoning import split_reasoning
from cmbench.models.sending import Sender, sending

# Where servers put reasoning. The last two are OpenRouter's and Gemini's signed forms, which they want back.
_THINKING = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")


def check_effort(run: RunConfig) -> Iterator[str]:
    if run.thinking is False and run.effort:
        yield "effort is how hard the model thinks, so it cannot go with thinking: false"


def _check(run: RunConfig) -> Iterator[str]:
    yield from check_effort(run)
    if type(run.thinking) is int:
        yield "OpenAI's protocol has no budget for thinking; use thinking: true with an effort, or extra_body"


PROVIDER = Provider(
    origin="through an OpenAI-compatible API",
    free=None,
    host="api.openai.com",
    seeded=True,
    shortest_cached=1024,
    check=_check,
)


def preflight(run: RunConfig) -> None:
    api_key(run)
    named_secrets(run)


@contextmanager
def connect(run: RunConfig, _frozen: Mapping[str, Any]) -> Iterator["OpenAIModel"]:
    key = api_key(run)
    effort = "none" if run.thinking is False else run.effort or (run.thinking and "medium")
    with sending(run, client(run, key)) as sender:
        yield OpenAIModel(sender, key, {"reasoning_effort": effort} if effort else {})


def client(run: RunConfig, key: str) -> Any:
    import openai

    return new_client(openai.AsyncOpenAI, openai.DefaultAsyncHttpxClient, run, key, timeout=None)


class OpenAIModel:
    """A model behind chat completions. `switches` are the request's fields that control its reasoning."""

    def __init__(self, sender: Sender, key: str, switches: dict[str, Any]) -> None:
        self._sender, self._run, self._switches = sender, sender.run, switches
        self._secrets = [key, *named_secrets(sender.run)]

    def ask(self, request: Request) -> Reply:
        content: Any = f"{request.context}\n{request.prompt}"
        if "prompt_cache_options" in self._run.extra_body:  # such a model caches up to a mark, and not any prefix
            content = [
                {"type": "text", "text": f"{request.context}\n", "prompt_cache_breakpoint": {"mode": "explicit"}},
                {"type": "text", "text": request.prompt},
            ]
        return self._complete(request, [{"role": "user", "content": content}])

    def converse(self, conversation: Conversation) -> Reply:
        tools = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
            for t in conversation.tools
        ]
        messages = [{"role": "user", "content": conversation.task}]
        messages += (message for exchange in conversation.exchanges for message in _messages(exchange))
        return self._complete(conversation, messages, **({"tools": tools} if tools else {}))

    def _complete(self, asked: Request | Conversation, messages: list[dict[str, Any]], **body: Any) -> Reply:
        run = self._run
        # OpenAI's own newer models take only the newer name, and some compatible servers only the older.
        newer = calls_the_vendor(run) or run.extra_body.get("max_completion_tokens")
        body |= {
            "model": run.model,
            "seed": asked.seed,
            "max_completion_tokens" if newer else "max_tokens": run.max_tokens,
        }
        body |= {"messages": [{"role": "system", "content": asked.system}, *messages], **self._switches}
        if run.temperature is not None:
            body["temperature"] = run.temperature
        if run.structured and asked.contract:
            contract = {"name": "reply", "strict": True, "schema": asked.contract}
            body["response_format"] = {"type": "json_schema", "json_schema": contract}
        with translated_errors(run.model, self._secrets):
            return _reply(self._sender.post("/chat/completions", body), run.model)


def _messages(exchange: Exchange) -> list[dict[str, Any]]:
    """One exchange as chat messages. Mistral takes no user message straight after a tool's, nor an empty one."""
    thinking = exchange.thinking or {}
    said = {"role": "assistant", "content": exchange.text, **thinking.get("message", {})}
    if not exchange.calls:
        return [said | {"content": said["content"] or "(nothing)"}, {"role": "user", "content": exchange.notice}]
    said["tool_calls"] = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": json.dumps(c.arguments)}} | signed
        for c, signed in zip(exchange.calls, thinking.get("calls") or [{}] * len(exchange.calls), strict=True)
    ]
    return [said, *({"role": "tool", "tool_call_id": call.id, "content": told} for call, told in exchange.results)]


def _tool_call(call: dict[str, Any]) -> ToolCall:
    function = call["function"]
    try:
        arguments = json.loads(function.get("arguments") or "{}")
    except (ValueError, TypeError, RecursionError):
        arguments = function["arguments"]
    return ToolCall(call.get("id") or "call", function.get("name") or "", arguments)


def _text(content: Any, kind: str = "text") -> str:
    """A message's text of one kind. Some servers send a list of parts, and Mistral's hold its thinking too."""
    if isinstance(content, list):
        parts = (part if isinstance(part, dict) else {"text": part} for part in content)
        return "".join(_text(part.get(kind)) for part in parts)
    if kind != "text" or content is None:
        return ""
    return content if isinstance(content, str) else json.dumps(content)


def _reply(completion: dict[str, Any], asked: str) -> Reply:
    if not completion.get("choices"):
        raise Outage(completion.get("error") or completion, begun=False)
    choice = completion["choices"][0]
    ended, error = choice.get("finish_reason"), choice.get("error") or completion.get("error")
    if error or ended in (None, *OUTAGES):
        raise Outage(error or f"the server ended the reply with finish_reason: {json.dumps(ended)}", begun=True)
    message, ended = choice.get("message") or {}, ended.partition(":")[0]  # Gemini adds why its filter stopped it
    content, refusal, calls = message.get("content"), message.get("refusal"), message.get("tool_calls") or ()
    inline, in_parts = split_reasoning(_text(content or refusal)), _text(content, "thinking")
    apart = _text(message.get("reasoning") or message.get("reasoning_content") or message.get("reasoning_details"))
    thinking = {
        "message": _thinking_of(message) | ({"content": content} if in_parts else {}),
        "calls": [_thinking_of(call) for call in calls],
    }
    return Reply(
        inline.reply,
        completion.get("model") or asked,
        "refusal" if refusal else ended,
        _usage(completion["usage"]) if completion.get("usage") else {},
        tuple(map(_tool_call, calls)),
        "\n".join(part for part in (apart, in_parts, inline.reasoning) if part.strip()),
        thinking if thinking["message"] or any(thinking["calls"]) else None,
    )


def _thinking_of(part: dict[str, Any]) -> dict[str, Any]:
    return {name: part[name] for name in _THINKING if part.get(name) is not None}


def _usage(used: dict[str, Any]) -> dict[str, int]:
    counts = {**used, **(used.get("prompt_tokens_details") or {}), **(used.get("completion_tokens_details") or {})}

    def count(*names: str) -> int:
        return next((int(counts[name]) for name in names if counts.get(name)), 0)

    prompt, output, reasoning = count("prompt_tokens"), count("completion_tokens"), count("reasoning_tokens")
    read = count("cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens")
    written = count("cache_write_tokens", "cache_creation_input_tokens")
    # The protocol counts the cache within the prompt, and reasoning within the completion. Not every server does.
    fresh = prompt - read - written if prompt >= read + written else prompt
    beyond = count("total_tokens") - fresh - read - written
    output = max(output + reasoning if reasoning > output else output, beyond)
    return usage(fresh, output, written, read, reasoning or output - count("completion_tokens"))
