"""Any server that speaks OpenAI's chat completions."""

from typing import Any

import openai

from cmbench.config import RunConfig
from cmbench.models.calls import Reply, Request, translated_errors, usage


class OpenAIModel:
    def __init__(self, run: RunConfig, key: str) -> None:
        self._run, self._key = run, key
        self._client = openai.OpenAI(api_key=key or "none", base_url=run.base_url, timeout=run.timeout, max_retries=0)

    def ask(self, request: Request) -> Reply:
        with translated_errors(self._run.model, self._key):
            return _reply(self._client.chat.completions.create(**self._parameters(request)), self._run.model)

    def _parameters(self, request: Request) -> dict[str, Any]:
        run = self._run
        parameters: dict[str, Any] = {
            "model": run.model,
            "messages": [
                {"role": "system", "content": request.system},
                {"role": "user", "content": f"{request.context}\n{request.prompt}"},
            ],
            "seed": request.seed,
            # OpenAI's own newer models take only the newer name, and some compatible servers only the older.
            "max_tokens"
            if "api.openai.com" not in str(self._client.base_url)
            else "max_completion_tokens": run.max_tokens,
        }
        if run.temperature is not None:
            parameters["temperature"] = run.temperature
        if run.structured:
            contract = {"name": "reply", "strict": True, "schema": request.contract}
            parameters["response_format"] = {"type": "json_schema", "json_schema": contract}
        return parameters


def _reply(completion: openai.types.chat.ChatCompletion, asked: str) -> Reply:
    choice, used = completion.choices[0], {}
    if completion.usage:
        details = completion.usage.prompt_tokens_details
        cached = (details.cached_tokens if details else 0) or 0
        used = usage((completion.usage.prompt_tokens or 0) - cached, completion.usage.completion_tokens, 0, cached)
    refusal = choice.message.refusal
    text = choice.message.content or refusal or ""
    return Reply(text, completion.model or asked, "refusal" if refusal else choice.finish_reason, used)
