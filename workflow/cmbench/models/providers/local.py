"""A model on this machine: fetched, converted and served by llama.cpp for as long as a collection lasts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cmbench.config.providers import Provider
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models import WEIGHTS
from cmbench.models.conversation import Conversation
from cmbench.models.keys import named_secrets
from cmbench.models.local import local_settings
from cmbench.models.local.resources import demands
from cmbench.models.messages import Model, Reply, Request
from cmbench.models.providers.openai import OpenAIModel, check_effort, client
from cmbench.models.sending import sending

if TYPE_CHECKING:
    from cmbench.models.local.server import Server


def _check(run: RunConfig) -> Iterator[str]:
    if run.base_url or run.api_key_env or run.headers:
        yield "provider: local starts its own server, so it takes no base_url, api_key_env or headers"
    yield from check_effort(run)


def _leaves(run: RunConfig) -> str | None:
    return "is served with --rpc" if any(str(flag).startswith("--rpc") for flag in local_settings(run).flags) else None


# No setting is in `instrument`: `connect` compares the weights and sampling that they lead to.
PROVIDER = Provider(
    origin="on the same machine, served by llama.cpp",
    free=True,
    seeded=True,
    any_schema=True,
    contexts_cached=6,
    run_defaults={"concurrency": 1, "timeout": 1800},  # a processor gains nothing from several calls at once
    settings={
        "revision": {"type": "string", "pattern": r"^\w[\w.-]*$", "title": "a branch, tag or commit"},
        "quantisation": {"type": "string", "pattern": r"^\w+$", "title": "one of llama-quantize's types, such as Q8_0"},
        "context": {"type": "integer", "minimum": 1},
        "server": {"type": "string", "minLength": 1},
        "flags": {"type": "array", "items": {"type": ["string", "number"]}},
    },
    check=_check,
    demands=demands,
    leaves=_leaves,
)


def preflight(run: RunConfig) -> None:
    from cmbench.models.local.weights import check_model

    check_model(run)
    named_secrets(run)


def provenance(run: RunConfig) -> dict[str, str]:
    """The weights, build and hardware. They are asked of the running server, so the model is known to load."""
    from cmbench.models.local.server import serving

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
    from cmbench.models.local.server import serving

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
    """Adds to each reply how the server differs from the manifest's, such as in its processor or build."""

    model: Model
    server: "Server"
    differences: Mapping[str, str]

    def ask(self, request: Request) -> Reply:
        self.server.check()
        return replace(self.model.ask(request), served=self.differences)

    def converse(self, conversation: Conversation) -> Reply:
        self.server.check()
        return replace(self.model.converse(conversation), served=self.differences)
