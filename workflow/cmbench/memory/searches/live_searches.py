"""Searching a run's live arms, before the run is frozen.

A hidden folder beside the run's keeps what must outlast a collection that stops: an extractor's paid replies, and the
searches behind the last export of its requests.
"""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cmbench.config.folders import stored_runs
from cmbench.config.live_arms import code_digest
from cmbench.errors import UserError
from cmbench.memory.indexing import scope_of, wait_until_indexed
from cmbench.memory.interface import BackendDown, Hit, Scope
from cmbench.memory.quoted_records import Tracer
from cmbench.memory.searches.live_format import LIVE_SEARCHES, LiveStore, tokens_in
from cmbench.memory.searches.steps import Add, Search
from cmbench.memory.searches.store_driver import OpenStore, check_stores, extraction_plans, open_store
from cmbench.models.local import local_settings
from cmbench.runs import journal
from cmbench.runs.folder import EXTRACTIONS, Response, locked, read_extractions, write_durably
from cmbench.runs.instrument import sha256

_PROBED, _PROBED_DEEPLY = 10, 100  # hits, when a record is looked for by its own words. Some products give no more.
_EXPORTED = "exported.json"


class Searcher:
    """Searches one run's live arms. `amends` names the run whose paid extractions it may reuse."""

    def __init__(self, name: str, stores: Sequence[LiveStore], amends: str | None) -> None:
        self._name, self._stores, self._amended = name, stores, stored_runs().get(amends or "")
        self._folder = Path("resources", "runs", f".{name}.recalls")

    def check(self) -> None:
        """Raise whatever is known to stop a memory. Nothing is started."""
        check_stores([(store.arm, len(store.memos)) for store in self._stores], self._paid())

    def plans(self) -> dict[str, dict[str, Any]]:
        return extraction_plans([(store.arm, len(store.memos)) for store in self._stores], self._paid())

    def search(self) -> dict[str, str]:
        """Fill and search every store, and return the files that the run freezes."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with locked(self._folder, LIVE_SEARCHES):
            if inherited := self._inherited():
                journal.Journal(self._folder / EXTRACTIONS).append(*inherited)
            rows = "".join(journal.encode(row) for store in self._stores for row in self._rows(store))
            paid = "".join(map(journal.encode, read_extractions(self._folder)))
        return {LIVE_SEARCHES: rows} | ({EXTRACTIONS: paid} if paid else {})

    def export(self) -> dict[str, str]:
        """Search, and keep the result for the run that takes in the answers to these requests."""
        files = self.search()
        write_durably(self._folder / _EXPORTED, json.dumps({self._digest(): files}))
        return files

    def last_export(self) -> dict[str, str] | None:
        """What `export` last returned, unless the memories, records or questions have changed since."""
        path = self._folder / _EXPORTED
        files: dict[str, str] | None = json.loads(path.read_bytes()).get(self._digest()) if path.exists() else None
        return files

    def discard(self) -> None:
        """Remove the hidden folder, once the run holds all that was in it."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def _digest(self) -> str:
        code = {arm.name: code_digest(arm.product) for arm in {a.arm.name: a.arm for a in self._stores}.values()}
        asked = [(store.organisation, _store_digest(store), store.questions) for store in self._stores]
        return sha256(json.dumps([code, asked], default=str))

    def _paid(self) -> list[Response]:
        return [*read_extractions(self._folder), *self._inherited()]

    def _inherited(self) -> list[Response]:
        """The amended run's extractions for the same stores, which are not here yet."""
        if not (self._amended and (theirs := read_extractions(self._amended))):
            return []
        ours = {(a.arm.name, _store_digest(a, with_class=both)) for a in self._stores for both in (False, True)}
        here = {entry["request_hash"] for entry in read_extractions(self._folder)}
        usable = (e for e in theirs if (e["arm"], e["store"]) in ours and e["request_hash"] not in here)
        return [{"reused_from": self._amended.name, **entry} for entry in usable]

    def _rows(self, store: LiveStore) -> list[Response]:
        who = " of ".join(filter(None, (store.arm.name, store.organisation)))
        print(f"{self._name}: asking {who}{f', store {store.number}' * (store.number > 1)}", file=sys.stderr)
        paid_for = {entry["store"] for entry in read_extractions(self._folder)}
        digest = _store_digest(store, with_class=bool(paid_for) and _store_digest(store, with_class=True) in paid_for)
        place = {"organisation": store.organisation, "arm": store.arm.name, "number": store.number, "store": digest}
        owner = {"arm": store.arm.name, "store": digest}
        try:
            with open_store(store.arm, store.today, self._folder, owner, wait=store.timeout) as memory:
                return [{**place, **row, "time": journal.now()} for row in _fill_and_search(memory, store)]
        except BackendDown as down:
            raise UserError(
                f"{self._name}: arm {who}: {str(down).rstrip('.')}. No question has gone to the model; "
                "collect again once that is mended."
            ) from None


def _store_digest(store: LiveStore, *, with_class: bool = False) -> str:
    """The digest under which a store's extractions are kept. Editing a class does not change it, and so buys none.

    Stored extractions may be under the digest `with_class`.
    """
    product, asked = store.arm.product, (store.settings.k, store.settings.filters, store.today, store.number)
    memory = {key: value for key, value in store.arm.instrument.items() if with_class or key != "class_sha256"}
    where = product and (product.base_url, product.python, product.extractor and local_settings(product.extractor))
    return sha256(json.dumps([memory, where, asked, [*map(asdict, store.memos)]], default=str))[:16]


def _fill_and_search(memory: OpenStore, store: LiveStore) -> Iterator[Response]:
    """A row for each item, and then one with no item, which has every hit that the store gave."""

    def search(query: str, k: int, scope: Scope | None = None) -> list[Hit]:
        return memory.do(Search(query, k, scope)).hits

    filling, product, k = memory.do(Add(store.memos)).seconds, store.arm.product, store.settings.k
    wait_until_indexed(search, store.memos, store.timeout)
    tracer, seen, unsure = Tracer(store.memos), list[Response](), []
    for item_id, (query, day) in store.questions.items():
        scope: Scope | None = Scope(day, store.readers[item_id])
        if not store.settings.filters:  # a user's memory always gets a day and a reader, and may guard access by it
            scope = Scope(store.today, store.readers[item_id]) if product and product.is_users_own else None
        outcome = memory.do(Search(query, k, scope))
        seen += (hits := memory.traced(tracer.first_records(outcome.hits, k)))
        said = {"hits": hits, "seconds": outcome.seconds, "tokens": tokens_in(hit["text"] for hit in hits)}
        yield {"item_id": item_id, "query": query, "day": str(day), "reader": scope.reader if scope else "", **said}
    # Extraction may lose a record. Each is looked for after the questions, so that this tells nothing of them.
    for memo in store.memos if memory.extracts else ():
        for depth, within in ((_PROBED, None), (_PROBED_DEEPLY, scope_of(memo))):
            seen += (hits := memory.traced(search(memo.text, depth, within)))
            if any(memo.id in (hit["from"], *hit["quotes"]) for hit in hits):
                break
        else:
            unsure += [memo.id] * (len(hits) >= _PROBED_DEEPLY)  # it may only be ranked lower
    held = {"hits": list({(hit["from"], hit["text"]): hit for hit in seen}.values()), "unsure": unsure}
    yield {
        "item_id": "",
        "query": "",
        "day": "",
        **held,
        "seconds": filling,
        "about": memory.about,
        "faults": memory.faults,
    }
