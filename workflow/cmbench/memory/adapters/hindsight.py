# /// script
# dependencies = ["hindsight-api-slim==1.2.0", "hindsight-client==1.1.0", "openai<3"]  # 3 refuses its time-outs
# ///
"""Hindsight's server on its own PostgreSQL with pgvector, through its official client."""

import asyncio
import os
import socket
import subprocess
import uuid
from collections.abc import Awaitable, Mapping, Sequence
from datetime import date
from functools import partial
from importlib.metadata import version
from typing import Any

from cmbench.config.plugins import ProductType
from cmbench.memory.adapters import Setup, governance_in, governed, moment, plain
from cmbench.memory.adapters._postgres import free_port, start_postgres, wait_for
from cmbench.memory.adapters._records import Records
from cmbench.memory.interface import Hit, Memo, Scope, pauses

# `invalidate` is a choice, since an invalidated memory is gone for earlier days too.
PRODUCT = ProductType(
    settings={"invalidate": {"type": "boolean"}},
    instrument=["invalidate"],
    extraction=(1, 7_000),
    untried=(),
)
_TOKENS_PER_HIT = 500  # recall counts tokens and not results, so this must not be what ends the list
_SWEEP_SECONDS = 120
_SERVER = {
    "RERANKER_PROVIDER": "rrf",
    "ENABLE_OBSERVATIONS": "false",
    "SKIP_LLM_VERIFICATION": "true",
    "MCP_ENABLED": "false",
    "OTEL_TRACES_ENABLED": "false",
    "LLM_TIMEOUT": "86400",  # the model has its own time limit
    "EMBEDDINGS_PROVIDER": "openai",
}


class Adapter:
    def start(self, setup: Setup) -> dict[str, Any]:
        from hindsight_client import Hindsight

        port, fixed = free_port(), {**_SERVER, "LLM_PROVIDER": "openai" if setup.config.extracts else "none"}
        own = {"DATABASE_URL": start_postgres(setup.folder), "EMBEDDINGS_OPENAI_MODEL": setup.embedder}
        own["WORKER_POLL_INTERVAL_MS"] = (
            "50"  # a write waits for its background work, which starts after 500 by default
        )
        for part in ("EMBEDDINGS_OPENAI", "LLM"):
            own |= {f"{part}_BASE_URL": setup.gateway, f"{part}_API_KEY": "none"}
        variables = {f"HINDSIGHT_API_{name}": value for name, value in (fixed | own).items()}
        server = subprocess.Popen(
            ["hindsight-api", "--host", "127.0.0.1", "--port", str(port)],
            env={**os.environ, **variables, "LITELLM_LOCAL_MODEL_COST_MAP": "True"},  # or it fetches one at start-up
        )
        wait_for(server, "Hindsight", lambda: _listens(port))
        self._client, self._setup = Hindsight(f"http://127.0.0.1:{port}", timeout=86400), setup
        database = subprocess.check_output(["postgres", "--version"], text=True).split()[-1]
        settings = {
            "store": f"PostgreSQL {database} with pgvector, a new bank for each store",
            "server": " ".join(f"{name}={value}" for name, value in fixed.items()),
            "add": "retain, in mode concise; or directly, in mode chunks and with the memory's entities",
            "fields": "timestamp is the write date, context the writer, document_id the memory's id, tags its readers",
            "search": f"recall with budget mid and {_TOKENS_PER_HIT} tokens for each of k, on the study's today",
            "filters": "tags for the reader; the day is query_timestamp, which ranks and does not filter",
            "hits": "the fields of its to_prompt_string, with any source chunk, and the fact's entities",
            "release": "update_document with new tags",
            "adapter adds": "a record that supersedes a stored one by the same writer invalidates that one"
            if setup.config.options.get("invalidate")
            else "nothing; a superseded record stays, so that earlier days can be answered",
            "left out": "the default cross-encoder reranker, and observations",
        }
        return {"version": version("hindsight-api-slim"), "filters": ["reader"], "settings": settings}

    def open(self) -> "Store":
        return Store(
            self._client, uuid.uuid4().hex, self._setup.today, bool(self._setup.config.options.get("invalidate"))
        )


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


def _worded(fact: Any, chunks: Mapping[str, Any]) -> str:
    """A fact with what its makers show a model beside it. Their JSON would escape a record's own words."""
    chunk = chunks[fact.chunk_id].text if fact.chunk_id in chunks else fact.text
    fields = {name: getattr(fact, name) for name in ("context", "occurred_start", "occurred_end", "mentioned_at")}
    fields |= {"entities": ", ".join(fact.entities or ()), "source_chunk": chunk != fact.text and chunk}
    return f"{fact.text} ({'; '.join(f'{name}: {value}' for name, value in fields.items() if value)})"


def _run(call: Awaitable[Any]) -> Any:
    return asyncio.get_event_loop().run_until_complete(call)


class Store:
    def __init__(self, client: Any, bank: str, today: date, invalidates: bool) -> None:
        self._client, self._bank, self._today, self._invalidates = client, bank, today, invalidates
        self._records, self._released = Records(), dict[str, str]()
        self._may_be_sweeping = False
        client.create_bank(bank)

    def _wait_for_sweep(self) -> None:
        """A deletion starts a sweep of unused entities, and a write that names one of them meanwhile can fail."""
        listed = partial(self._client.operations.list_operations, self._bank, limit=1)
        for _ in pauses(_SWEEP_SECONDS) if self._may_be_sweeping else ():
            if not any(_run(listed(status=status)).total for status in ("pending", "processing")):
                break
        self._may_be_sweeping = False

    def add(self, memos: Sequence[Memo], *, extract: bool = False) -> None:
        self._wait_for_sweep()
        self._client.update_bank_config(self._bank, retain_extraction_mode="concise" if extract else "chunks")
        items = [
            {"content": m.text, "timestamp": moment(m.written_on), "context": m.writer, "document_id": m.id}
            | {"tags": list(m.readers), "entities": [] if extract else [{"text": name} for name in m.entities]}
            | ({"metadata": governed(m)} if m.governance else {})
            for m in memos
        ]
        self._client.retain_batch(self._bank, items)
        for memo in memos:
            self._released.pop(memo.id, None)
            self._set_state(self._records.add(memo)[1:])

    def _set_state(self, memos: Sequence[Memo]) -> None:
        for memo in memos if self._invalidates else ():
            old, new = ("valid", "invalidated") if self._records.is_ended(memo.id) else ("invalidated", "valid")
            for fact in self._client.list_memories(self._bank, document_id=memo.id, state=old).items:
                _run(self._client.memory.update_memory(self._bank, fact.id, {"state": new}))

    def search(self, query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        if not any(character.isalnum() for character in query):  # it refuses a query with no word
            return []
        day, tags = (scope.day, [scope.reader] if scope.reader else None) if scope else (self._today, None)
        asked = {"max_tokens": _TOKENS_PER_HIT * k, "query_timestamp": moment(day).isoformat(), "tags": tags}
        shown = {"include_entities": True, "include_chunks": True, "max_chunk_tokens": _TOKENS_PER_HIT * k}
        found = self._client.recall(self._bank, query, **asked, **shown)
        return [self._hit(fact, found.chunks or {}) for fact in found.results[:k]]

    def _hit(self, fact: Any, chunks: Mapping[str, Any]) -> Hit:
        governance = self._released.get(fact.document_id) or governance_in(fact.metadata)
        return Hit(fact.document_id or "", _worded(fact, chunks), plain(fact.to_dict()), governance)

    def forget(self, memo_id: str) -> bool:
        _run(self._client.documents.delete_document(self._bank, memo_id))
        self._may_be_sweeping = True
        self._set_state(self._records.forget(memo_id))
        return True

    def release(self, memo_id: str, teams: Sequence[str]) -> bool:
        _run(self._client.documents.update_document(self._bank, memo_id, {"tags": list(teams)}))
        self._released[memo_id] = self._records.release(memo_id, teams).governance  # it cannot update metadata
        return True

    def transfer(self, concept: str, owner: str, role: str, day: date) -> bool:
        return False  # it knows no owners

    def close(self) -> None:
        """Do nothing: the bank stays until the server ends, so a later bank has something to be kept apart from."""
