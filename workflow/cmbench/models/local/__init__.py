"""A model on this machine: fetched, converted and served by llama.cpp for as long as a collection lasts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models import WEIGHTS
from cmbench.models.conversation import Conversation
from cmbench.models.keys import named_secrets
from cmbench.models.local.server import Server, serving
from cmbench.models.local.weights import check_model
from cmbench.models.messages import Model, Reply, Request
from cmbench.models.openai_api import OpenAIModel, client
from cmbench.models.sending import sending


def preflight(run: RunConfig) -> None:
    check_model(run)
    named_secrets(run)


def provenance(run: RunConfig) -> dict[str, str]:
    """Asked of the running server, so that no run begins with a model that does not load."""
    with serving(run) as server:
        return server.provenance


def _refuse_another_model(run: RunConfig, then: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changed := [
        f"{key} was {then[key]} and is {now[key]}" for key in WEIGHTS if then.get(key, now[key]) != now[key]
    ]:
        raise UserError(
            f"{run.name}: this is not the model that gave its replies ({then.get('weights')}): {'; '.join(changed)}. "
            "Set local.revision, local.quantisation and local.flags to match, or declare a run under another name."
        )


@contextmanager
def connect(run: RunConfig, frozen: Mapping[str, Any]) -> Iterator[Model]:
    with serving(run) as server:
        _refuse_another_model(run, frozen, now := server.provenance)
        with sending(run, client(replace(run, base_url=f"{server.url}/v1"), server.key)) as sender:
            differences = {key: value for key, value in now.items() if frozen.get(key) != value}
            yield _Served(OpenAIModel(sender, server.key, _switches(run)), server, differences)


def _switches(run: RunConfig) -> dict[str, Any]:
    switches: dict[str, Any] = {"reasoning_effort": run.effort} if run.effort else {}
    if run.thinking is not None:  # chat templates know the switch under either name
        switches["chat_template_kwargs"] = dict.fromkeys(("enable_thinking", "thinking"), bool(run.thinking))
    return switches | ({"reasoning_budget_tokens": run.thinking} if type(run.thinking) is int else {})


@dataclass(frozen=True)
class _Served:
    """A run that is resumed on another processor or build says so in each reply."""

    model: Model
    server: Server
    differences: Mapping[str, str]

    def ask(self, request: Request) -> Reply:
        self.server.check()
        return replace(self.model.ask(request), served=self.differences)

    def converse(self, conversation: Conversation) -> Reply:
        self.server.check()
        return replace(self.model.converse(conversation), served=self.differences)
