"""Model providers. Each SDK is imported only when its provider is used."""

import os

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.calls import Model


def api_key(run: RunConfig) -> str:
    """The run's key. An OpenAI-compatible server at its own address may need none."""
    variable = run.api_key_env or f"{run.provider.upper()}_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not key and (run.provider == "anthropic" or run.api_key_env or not run.base_url):
        raise UserError(f"Collecting the run {run.name} needs an API key: set {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{variable} holds a character that no key has; copy the key again.")
    return key


def connect(run: RunConfig) -> Model:
    key = api_key(run)
    if run.provider == "anthropic":
        from cmbench.models.anthropic_api import AnthropicModel

        return AnthropicModel(run, key)
    from cmbench.models.openai_api import OpenAIModel

    return OpenAIModel(run, key)
