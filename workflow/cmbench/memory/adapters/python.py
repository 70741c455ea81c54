"""The user's own class, with `add`, `search` and perhaps `forget`, `release` and `transfer`."""

import asyncio
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from hashlib import sha256
from typing import Any

from cmbench.config.folders import function_file
from cmbench.config.plugins import ProductType
from cmbench.config.user_code import UserCode
from cmbench.memory.adapters import Setup, filled
from cmbench.memory.interface import BackendDown, Hit, Memo, Scope
from cmbench.memory.limits import refuse_too_much
from cmbench.memory.quoted_records import Tracer

PRODUCT = ProductType(
    takes=("class", "python", "env", "supports"),
    instrument=("class", "env", "supports"),
    check=lambda product: () if product.class_ else ["adapter: python needs a class"],
    uses_embedder=False,
    users_own=True,
    untried=(),
)
OPTIONAL = ("forget", "release", "transfer", "close")


class Adapter:
    def start(self, setup: Setup) -> dict[str, Any]:
        self._setup, address = setup, setup.config.class_
        os.chdir(setup.working_directory)
        sys.dont_write_bytecode = True  # nothing is left beside the user's files
        os.environ.update(filled(setup.config.env, setup.places(str(setup.folder))))
        path, self._name = function_file(address), address.rpartition(":")[2]
        sys.path.insert(0, str(path.resolve().parent if path else setup.working_directory))
        self._class, self._loop = self._code(self._name).load(), asyncio.new_event_loop()
        if lacking := [name for name in ("add", "search") if not callable(getattr(self._class, name, None))]:
            raise self._code(self._name).mistake(f"has no method {' or '.join(lacking)}")
        version = getattr(self._class, "version", None) or (path and sha256(path.read_bytes()).hexdigest()[:8])
        settings = {"store": f"a new {self._name} for each store"}
        return {"version": str(version or "unknown"), "filters": filters_of(setup), "settings": settings}

    def _code(self, what: str) -> UserCode:
        return UserCode(what, f"products.{self._setup.config.name}.class", self._setup.config.class_)

    def open(self) -> "Store":
        memory = self._code(f"{self._name}.__init__").call(self._class)

        def run(method: str, *arguments: Any) -> Any:
            try:
                result = getattr(memory, method)(*arguments)
                return self._loop.run_until_complete(result) if inspect.isawaitable(result) else result
            except NotImplementedError:
                if method not in OPTIONAL:
                    raise
                return NotImplemented

        def call(method: str, **arguments: Any) -> Any:
            if (function := getattr(memory, method, None)) is None:
                return NotImplemented
            # `wraps` would not carry `__code__`, by which a message names the method's row.
            named = partial(run, method)
            vars(named)["__code__"] = getattr(function, "__code__", None)
            return self._code(f"{self._name}.{method}").call(named, *arguments.values())

        return Store(call, self._setup.today, f"{self._name}.search")


def filters_of(setup: Setup) -> list[str]:
    return [name for name in ("day", "reader") if name in setup.config.supports]


class Store:
    """A memory's operations, through `call`, which returns NotImplemented for one that the memory lacks."""

    def __init__(self, call: Callable[..., Any], today: date, search_is_called: str) -> None:
        self._call, self._today, self._search_is_called, self._tracer = call, today, search_is_called, Tracer()

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        for memo in memos:
            self._call("add", record=memo.given)
        self._tracer.learn(memos)

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        day, reader = (scope.day, scope.reader or None) if scope else (self._today, None)
        texts = self._call("search", query=query, k=k, day=day, reader=reader)
        odd = [text for text in texts if not isinstance(text, str)] if isinstance(texts, list | tuple) else None
        if odd != []:
            kind = f"a list that holds {type(odd[0]).__name__}" if odd else type(texts).__name__
            raise BackendDown(f"{self._search_is_called} must return a list of texts, not {kind}")
        raw = bool(scope and scope.raw)
        texts = [str(text) for text in texts if text and not text.isspace()][: None if raw else k]
        refuse_too_much(self._search_is_called, texts, k)
        if raw:
            return [Hit("", text) for text in texts]
        return [Hit(next(iter(self._tracer.quoted(text)), ""), text, inferred=True) for text in texts]

    def forget(self, memo_id: str) -> bool:
        return self._call("forget", record_id=memo_id) is not NotImplemented

    def release(self, memo_id: str, teams: Sequence[str]) -> bool:
        return self._call("release", record_id=memo_id, teams=list(teams)) is not NotImplemented

    def transfer(self, concept: str, owner: str, role: str, day: date) -> bool:
        return self._call("transfer", concept=concept, owner=owner, role=role, day=day) is not NotImplemented

    def close(self) -> None:
        self._call("close")
