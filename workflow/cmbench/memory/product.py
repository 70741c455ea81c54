"""A real memory product, running in its own process behind the memory interface."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.config.folders import function_file
from cmbench.config.products import ProductConfig
from cmbench.config.variables import expanded, variable_values
from cmbench.errors import UserError
from cmbench.memory.adapters import Setup
from cmbench.memory.dense import embedder
from cmbench.memory.gateway import Complete, Gateway
from cmbench.memory.interface import BackendDown, Hit, Memo, Scope, Store, as_backend_failure, proven_store
from cmbench.memory.worker import Worker

_PROXIES = ("HTTPS_PROXY", "NO_PROXY", "https_proxy", "no_proxy")
_AT_ONCE = 50  # memos, so that the time limit does not depend on the size of a corpus
_SHORTEST_KEY = 12  # characters: a shorter value of a variable may be an ordinary word of a record


def secret_variables(config: ProductConfig) -> list[str]:
    """The variables that a product is handed, each of which must be set."""
    names = [*config.pass_env, *filter(None, [config.key_variable])]
    if lacking := [name for name in names if not os.environ.get(name, "").strip()]:
        raise UserError(f"The product {config.name} needs {' and '.join(lacking)} to be set.")
    return names


def check_product(config: ProductConfig) -> None:
    """Raise whatever is known to stop it from starting."""
    secret_variables(config)
    variable_values(config.env, f"The product {config.name}")
    for key, path in (("class", function_file(config.class_)), ("python", config.python and _python(config))):
        if path and not path.is_file():
            raise UserError(f"config: products.{config.name}.{key}: {path} is not a file")


def _python(config: ProductConfig) -> Path | None:
    """The Python that an adapter runs in, or None if it has an environment of its own under envs/."""
    if not config.is_users_own and (ROOT / "envs" / f"{config.adapter}.lock").exists():
        return None
    return (
        Path(config.python or sys.executable).expanduser().absolute()
    )  # unresolved: a virtual environment's is a link


class Product:
    """A started product. `about` has its version, mode of ingestion, settings and `filters`."""

    def __init__(self, config: ProductConfig, today: date, worker: Worker, gateway: Gateway) -> None:
        self.config, self.worker, self._gateway = config, worker, gateway
        keys = {os.environ[name].strip() for name in secret_variables(config)}
        keys |= {*variable_values(config.env, config.name).values()}
        self._keys = sorted(keys | {json.dumps(key)[1:-1] for key in keys}, key=len, reverse=True)
        model = embedder().provenance if config.embeds_here else {}
        served = (gateway.url, model.get("model", ""), model.get("dimensions", 0))
        # Only the worker sees the values of `${NAME}`. Manifests and digests keep the name.
        setup = Setup(replace(config, env=expanded(config.env, config.name)), today, worker.folder, *served, Path.cwd())
        started: dict[str, Any] = self.call(0, "start", setup)
        self.about = {"product": config.adapter, "ingest": config.ingest, **started, "embedder": model or None}

    def call(self, target: int, method: str, *arguments: Any, **options: Any) -> Any:
        try:
            return self.worker.call(target, method, *arguments, **options)
        except BackendDown as down:
            raise BackendDown(self.without_keys(str(down))[:300]) from None
        finally:
            if self._gateway.failure:
                with as_backend_failure():
                    raise self._gateway.failure

    def without_keys(self, text: str, shortest: int = 0) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]") if len(key) >= shortest else text
        return text.replace(self._gateway.path, "")

    def open(self) -> Store:
        return _RemoteStore(self, self.call(0, "open"), 1 if self.config.is_users_own else _AT_ONCE)

    def proven(self, memos: Sequence[Memo]) -> Store:
        return proven_store(self.open, memos, extract=self.config.extracts, timeout=self.config.timeout)


@dataclass(frozen=True)
class _RemoteStore:
    product: Product
    number: int
    at_once: int

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        size = 1 if extract else self.at_once
        for at in range(0, len(memos), size):
            self.product.call(self.number, "add", memos[at : at + size], extract=extract)

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        most = None if scope and scope.raw else k
        hits = self.product.call(self.number, "search", query, k, scope)[:most] if query.strip() else []
        return [Hit(**self._without_keys(vars(hit))) for hit in hits]

    def _without_keys(self, value: Any) -> Any:
        """Redact keys at any depth, since a product may echo one in any field of a hit."""
        if isinstance(value, dict):
            return {name: self._without_keys(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self._without_keys(part) for part in value]
        return self.product.without_keys(value, _SHORTEST_KEY) if isinstance(value, str) else value

    def forget(self, memo_id: str) -> bool:
        return bool(self.product.call(self.number, "forget", memo_id))

    def release(self, memo_id: str, teams: Sequence[str]) -> bool:
        return bool(self.product.call(self.number, "release", memo_id, teams))

    def transfer(self, concept: str, owner: str, role: str, day: date) -> bool:
        return bool(self.product.call(self.number, "transfer", concept, owner, role, day))

    def close(self) -> None:
        try:
            self.product.worker.call(self.number, "close")
        except BackendDown:  # a local store goes with its process
            if (config := self.product.config).type.service:
                print(f"{config.adapter}: a store whose name begins cmbench- may be left; delete it.", file=sys.stderr)


@contextmanager
def running(
    config: ProductConfig, today: date, complete: Complete | None = None, *, any_schema: bool = False
) -> Iterator[Product]:
    """Start a product, and end all its processes afterwards. `complete` is the model that it extracts with."""
    check_product(config)
    inherited = [*secret_variables(config), *(_PROXIES if config.calls_out else ())]
    with ExitStack() as stack:
        with as_backend_failure():
            gateway = stack.enter_context(
                closing(Gateway(complete if config.extracts else None, any_schema=any_schema))
            )
            worker = Worker(
                config.adapter,
                config.timeout,
                python=_python(config),
                inherited=inherited,
                waiting_on_us=gateway.is_asking,
            )
            product = Product(config, today, stack.enter_context(closing(worker)), gateway)
        yield product
