"""Connecting to a run's model, through the module in providers/ that the run names."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from cmbench.config.providers import PROVIDERS
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.messages import Model

# The keys of a provenance by which one model differs from another. The last has a server's sampling.
WEIGHTS = ("weights_sha256", "quantisation", "server_defaults")


def preflight(run: RunConfig) -> None:
    """Raise whatever is known to stop every call. Nothing is fetched, built or sent."""
    if check := getattr(PROVIDERS.module(run.provider), "preflight", None):
        check(run)


def provenance(run: RunConfig) -> dict[str, Any]:
    """What the user says of the model and what its provider knows, for a new run's manifest."""
    known = getattr(PROVIDERS.module(run.provider), "provenance", None)
    return {**run.provenance, **(known(run) if known else {})}


def connect(run: RunConfig, frozen: Mapping[str, Any]) -> AbstractContextManager[Model]:
    """Open the run's model, unless its provenance contradicts `frozen`, the one in its manifest."""
    module = PROVIDERS.module(run.provider)
    said = {key: value for key, value in run.provenance.items() if key in (*WEIGHTS, "weights", "gguf_sha256")}
    changed = [key for key, value in said.items() if frozen.get(key, value) != value]
    if changed and not hasattr(module, "provenance"):  # a provider that reports the weights compares them itself
        raise UserError(
            f"{run.name}: its provenance has another {', '.join(changed)} than when it began, so it would mix two "
            "models' replies. Undo that, or declare a run under another name."
        )
    connection: AbstractContextManager[Model] = module.connect(run, frozen)
    return connection
