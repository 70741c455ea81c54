"""The user's own class, with `add`, `search` and perhaps `forget`. It runs in the working directory."""

import asyncio
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

from cmbench.config.folders import function_file
from cmbench.config.user_code import UserCode
from cmbench.memory.adapters import Setup, filled
from cmbench.memory.interface import BackendDown, Hit, Memo, Scope
from cmbench.memory.limits import refuse_too_much
from cmbench.memory.tracing import Tracer


class Adapter:
    def start(self, setup: Setup) -> dict[str, Any]:
        self._setup, address = setup, setup.config.class_
        os.chdir(setup.working_directory)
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

        def call(method: str, **arguments: Any) -> Any:
            if not hasattr(memory, method):
                return NotImplemented
            code = self._code(f"{self._name}.{method}")
            result = code.call(getattr(memory, method), *arguments.values())
            return code.call(self._loop.run_until_complete, result) if inspect.isawaitable(result) else result

        return Store(call, self._setup, f"{self._name}.search")


def filters_of(setup: Setup) -> list[str]:
    return [name for name in ("day", "reader") if name in setup.config.supports]


class Store:
    """The three operations, through `call`, which returns NotImplemented for one that the memory lacks."""

    def __init__(self, call: Callable[..., Any], setup: Setup, search_is_called: str) -> None:
        self._call, self._today, self._search_is_called, self._tracer = call, setup.today, search_is_called, Tracer()

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        for memo in memos:
            self._call("add", record=memo.columns)
        self._tracer.learn(memos)

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        day, reader = (scope.day, scope.reader or None) if scope else (self._today, None)
        texts = self._call("search", query=query, k=k, day=day, reader=reader)
        odd = [text for text in texts if not isinstance(text, str)] if isinstance(texts, list | tuple) else None
        if odd != []:
            kind = f"a list that holds {type(odd[0]).__name__}" if odd else type(texts).__name__
            raise BackendDown(f"{self._search_is_called} must return a list of texts, not {kind}")
        texts = [str(text) for text in texts if text and not text.isspace()][:k]
        refuse_too_much(self._search_is_called, texts, k)
        return [Hit(next(iter(self._tracer.quoted(text)), ""), text, inferred=True) for text in texts]

    def forget(self, memo_id: str) -> bool:
        return self._call("forget", record_id=memo_id) is not NotImplemented

    def close(self) -> None:
        self._call("close")
