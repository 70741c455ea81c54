"""Asking a model, whichever its provider. config/providers.py lists them.

A provider's module has `connect`, and may have `preflight` and `provenance`, each with the arguments of those here. It
imports its SDK only to connect, so that a workflow can check a run without loading one.
"""

import importlib
from collections.abc import Mapping
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any

from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.messages import Model

# The keys of a provenance by which one model differs from another. The last has a server's sampling.
WEIGHTS = ("weights_sha256", "quantisation", "server_defaults")


def _module(run: RunConfig) -> ModuleType | None:
    return importlib.import_module(name) if (name := PROVIDERS[run.provider].module) else None


def preflight(run: RunConfig) -> None:
    """Raise whatever is known to stop every call. Nothing is fetched, built or sent."""
    if check := getattr(_module(run), "preflight", None):
        check(run)


def provenance(run: RunConfig) -> dict[str, Any]:
    """For a new run's manifest: what the user says of the model, and what its provider knows."""
    known = getattr(_module(run), "provenance", None)
    return {**run.provenance, **(known(run) if known else {})}


def connect(run: RunConfig, frozen: Mapping[str, Any]) -> AbstractContextManager[Model]:
    """`frozen` is the provenance in the run's manifest, which the run's own must not contradict."""
    said = {key: value for key, value in run.provenance.items() if key in (*WEIGHTS, "weights", "gguf_sha256")}
    if changed := [key for key, value in said.items() if frozen.get(key, value) != value and run.provider != "local"]:
        raise UserError(
            f"{run.name}: its provenance has another {', '.join(changed)} than when it began, so it would mix two "
            "models' replies. Undo that, or declare a run under another name."
        )
    module = _module(run)
    assert module
    connection: AbstractContextManager[Model] = module.connect(run, frozen)
    return connection
