# /// script
# dependencies = ["mcp"]
# ///
"""Any MCP memory server on standard input and output. The config names its command, tools and arguments."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cmbench.config.plugins import ProductType
from cmbench.config.products import ProductConfig
from cmbench.memory.adapters import PLACEHOLDER, Setup, _relay, filled, plain
from cmbench.memory.interface import BackendDown, Hit, Memo, Scope
from cmbench.memory.limits import MESSAGE_BYTES, MESSAGE_TOO_LONG, refuse_too_much

_OF_A_MEMO = "id text written_on entities writer source title valid_from valid_to readers extract owner role rule"


def _check(product: ProductConfig) -> Iterator[str]:
    if not (product.command and product.add and product.search):
        yield "an MCP server needs command, add and search"
    for where, template, known in (
        ("add.arguments", product.add.get("arguments"), _OF_A_MEMO),
        ("search.arguments", product.search.get("arguments"), "query k"),
        ("search.filters", product.search.get("filters"), "day reader"),
        ("forget.arguments", product.forget.get("arguments"), "id"),
    ):
        for name in sorted(set(PLACEHOLDER.findall(json.dumps(template))) - set(known.split())):
            yield f"{where} has no placeholder {{{name}}}; it takes {', '.join(known.split())}"


PRODUCT = ProductType(
    takes=("command", "env", "add", "search", "forget"),
    instrument=("command", "env", "add", "search"),
    check=_check,
    uses_embedder=False,
)


def _at(data: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        if not isinstance(data, dict) or key not in data:
            raise BackendDown(f"its reply has nothing at {path}")
        data = data[key]
    return data


class Adapter:
    def start(self, setup: Setup) -> dict[str, Any]:
        self._setup = setup
        with closing(self.open()) as store:
            server = store.server
        mapped = json.dumps(setup.config.search.get("filters", {}))
        return {
            "version": f"{server.name} {server.version}" if server else "unknown",
            "filters": [name for name in ("day", "reader") if f"{{{name}}}" in mapped],
            "settings": {"store": "a new server process and folder for each store"},
        }

    def open(self) -> "Store":
        return Store(self._setup)


class Store:
    def __init__(self, setup: Setup) -> None:
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters

        self._config, self._memos = setup.config, list[Memo]()
        places = setup.places(folder := tempfile.mkdtemp(dir=setup.folder))
        command, *arguments = filled(self._config.command, places)
        variables = {**os.environ, "HOME": folder, **filled(self._config.env, places)}
        del variables["PYTHONPATH"]
        if not shutil.which(command, path=variables["PATH"]):
            raise BackendDown(f"its command, {command}, is not a program on the PATH")
        self._too_long = Path(f"{folder}.too-long")
        relayed = ["-I", _relay.__file__, str(MESSAGE_BYTES), str(self._too_long), command, *arguments]
        parameters = StdioServerParameters(command=sys.executable, args=relayed, env=variables, cwd=folder)
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            self._client = stack.enter_context(self._portal.wrap_async_context_manager(Client(parameters)))
            self._stack = stack.pop_all()
        self.server = self._client.server_info

    def _call(self, tool: str, arguments: dict[str, Any]) -> Any:
        try:
            result = self._portal.call(self._client.call_tool, tool, arguments)
        finally:
            if self._too_long.exists():
                raise BackendDown(f"{tool} {MESSAGE_TOO_LONG}")
        texts = [block.text for block in result.content if block.type == "text"]
        if result.is_error:
            raise BackendDown(f"{tool}: {' '.join(texts)}")
        if result.structured_content is not None:
            return result.structured_content
        with suppress(ValueError):
            return json.loads("".join(texts))
        return texts

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        for memo in memos:
            values = plain({**memo.columns, **asdict(memo), "extract": extract})
            self._call(self._config.add["tool"], filled(self._config.add["arguments"], values))
        self._memos += memos

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        how = self._config.search
        arguments = filled(how["arguments"], {"query": query, "k": k})
        if scope:
            filters = how.get("filters", {}).items()
            usable = {name: value for name, value in filters if scope.reader or "{reader}" not in json.dumps(value)}
            arguments |= filled(usable, plain(asdict(scope)))
        found = _at(self._call(how["tool"], arguments), how.get("results", ""))
        if not isinstance(found, list):
            raise BackendDown(f"{how['tool']} gave no list; say where its results are with search.results")
        refuse_too_much(how["tool"], (json.dumps(result, ensure_ascii=False) for result in found[:k]), k)
        return [self._hit(result) for result in found[:k]]

    def _hit(self, result: Any) -> Hit:
        said = _at(result, self._config.search.get("text", ""))
        parts = said if isinstance(said, list) else [said]
        text = " ".join(part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in parts)
        fields = result if isinstance(result, dict) else {"text": result}
        if path := self._config.search.get("id"):
            return Hit(str(_at(result, path)), text, fields)
        held = sorted((memo for memo in self._memos if memo.text in text), key=lambda memo: -len(memo.text))
        return Hit(held[0].id if held else "", text, fields)

    def forget(self, memo_id: str) -> bool:
        if how := self._config.forget:
            self._call(how["tool"], filled(how["arguments"], {"id": memo_id}))
        return bool(how)

    def close(self) -> None:
        self._stack.close()
