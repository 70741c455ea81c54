"""Any server that speaks OpenAI's chat completions."""

import json
from typing import Any

import openai

from cmbench.config.runs import RunConfig
from cmbench.models.calls import Reply, Request, translated_errors, usage
from cmbench.models.conversation import Conversation, ToolCall


class OpenAIModel:
    def __init__(self, run: RunConfig, key: str) -> None:
        self._run, self._key = run, key
        self._client = openai.OpenAI(api_key=key or "none", base_url=run.base_url, timeout=run.timeout, max_retries=0)

    def ask(self, request: Request) -> Reply:
        messages = [{"role": "user", "content": f"{request.context}\n{request.prompt}"}]
        return self._complete(request, messages)

    def converse(self, conversation: Conversation) -> Reply:
        tools = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
            for t in conversation.tools
        ]
        return self._complete(conversation, _messages(conversation), **({"tools": tools} if tools else {}))

    def _complete(self, asked: Request | Conversation, messages: list[dict[str, Any]], **parameters: Any) -> Reply:
        run = self._run
        # OpenAI's own newer models take only the newer name, and some compatible servers only the older.
        limit = "max_completion_tokens" if "api.openai.com" in str(self._client.base_url) else "max_tokens"
        parameters |= {"model": run.model, "seed": asked.seed, limit: run.max_tokens}
        parameters["messages"] = [{"role": "system", "content": asked.system}, *messages]
        if run.temperature is not None:
            parameters["temperature"] = run.temperature
        if run.structured and asked.contract:
            contract = {"name": "reply", "strict": True, "schema": asked.contract}
            parameters["response_format"] = {"type": "json_schema", "json_schema": contract}
        with translated_errors(run.model, self._key):
            return _reply(self._client.chat.completions.create(**parameters), run.model)


def _messages(conversation: Conversation) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": conversation.task}]
    for exchange in conversation.exchanges:
        calls = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": json.dumps(c.arguments)}}
            for c in exchange.calls
        ]
        messages.append({"role": "assistant", "content": exchange.text, **({"tool_calls": calls} if calls else {})})
        messages += (
            {"role": "tool", "tool_call_id": call.id, "content": output}
            for call, output in zip(exchange.calls, exchange.outputs, strict=True)
        )
        messages.append({"role": "user", "content": exchange.notice})
    return messages


def _tool_call(call: Any) -> ToolCall:
    try:
        arguments = json.loads(call.function.arguments or "{}")
    except (ValueError, TypeError, RecursionError):
        arguments = call.function.arguments
    return ToolCall(call.id or "call", call.function.name or "", arguments)


def _text(content: Any) -> str:
    """Some compatible servers send a list of parts where the protocol has one text."""
    if isinstance(content, list):
        return "".join(_text(part.get("text") or "" if isinstance(part, dict) else part) for part in content)
    return content if isinstance(content, str) else json.dumps(content)


def _reply(completion: openai.types.chat.ChatCompletion, asked: str) -> Reply:
    choice, used = completion.choices[0], {}
    if completion.usage:
        details = completion.usage.prompt_tokens_details
        cached = (details.cached_tokens if details else 0) or 0
        used = usage((completion.usage.prompt_tokens or 0) - cached, completion.usage.completion_tokens, 0, cached)
    refusal = choice.message.refusal
    text = _text(choice.message.content or refusal or "")
    calls = tuple(map(_tool_call, choice.message.tool_calls or ()))
    return Reply(text, completion.model or asked, "refusal" if refusal else choice.finish_reason, used, calls)
