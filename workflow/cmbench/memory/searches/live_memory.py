"""Starting a live arm's memory, a product or a baseline, and filling a store of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cmbench import models
from cmbench.config.live_arms import LiveArm
from cmbench.errors import UserError
from cmbench.memory.extraction import estimated_calls, extracting
from cmbench.memory.gateway import Complete
from cmbench.memory.interface import BackendDown, Memo, RankedStore, Scope, Store, as_backend_failure, proven_store
from cmbench.memory.product import check_product, running
from cmbench.memory.searches.recalls import CUT
from cmbench.memory.tracing import Tracer
from cmbench.models.buying import prices
from cmbench.models.conversation import Conversation
from cmbench.models.messages import CUT_OFF, Reply
from cmbench.runs.folder import Response, read_extractions


class LiveMemory:
    """One store, proven to work and to start empty. `faults` says, by memo, what went wrong in its extraction."""

    def __init__(self, arm: LiveArm, store: Store, about: dict[str, Any], replies: list[Reply]) -> None:
        self.store, self.about, self.faults = store, about, dict[str, str]()
        self.extracts, self._replies, self._tracer = bool(arm.product and arm.product.extracts), replies, Tracer()

    def add(self, memos: Sequence[Memo]) -> None:
        self._tracer.learn(memos)
        if not self.extracts:
            return self.store.add(memos)
        for memo in memos:
            self._replies.clear()
            try:
                self.store.add([memo], extract=True)
            except BackendDown as down:
                # A product that only refused the model's reply still answers, and has lost just this record.
                if not (self._replies and self._answers(memo)):
                    raise
                self.faults[memo.id] = f"the product refused its extraction: {down}"
            if any(reply.stop_reason in CUT_OFF for reply in self._replies):
                self.faults[memo.id] = CUT

    def _answers(self, memo: Memo) -> bool:
        try:
            self.store.search(memo.text, 1)
        except BackendDown:
            return False
        return True

    def search(self, query: str, k: int, scope: Scope | None) -> list[Response]:
        """Each hit's `text` with any governance after it, the memo it came `from`, and those that it `quotes`."""
        return [
            {
                "text": " ".join(filter(None, (hit.text, hit.governance))).encode(errors="replace").decode(),
                "from": hit.id,
                "quotes": self._tracer.quoted(hit.text, "" if hit.inferred else hit.id),
            }
            for hit in self.store.search(query, k, scope)
        ]


@contextmanager
def live_memory(arm: LiveArm, today: date, folder: Path, owner: dict[str, str]) -> Iterator[LiveMemory]:
    """What an extractor replies is kept in `folder`, under `owner`. Any failure of the memory is a BackendDown."""
    with ExitStack() as stack:
        replies, complete, provenance = list[Reply](), None, {}
        if arm.product and (run := arm.product.extractor):
            provenance = {"extractor": {"model": run.model, **models.provenance(run)}}
            paid = _paid(arm, read_extractions(folder))
            extractor = stack.enter_context(extracting(run, folder, provenance["extractor"], paid))
            complete = partial(_noted, extractor.for_store({"arm": arm.name, **owner}), replies)
        if arm.product:
            product = stack.enter_context(
                running(arm.product, today, complete, any_schema=arm.product.extracts_locally)
            )
            open_store, about = product.open, product.about | provenance
        else:
            open_store, about = _baseline(arm.memory)
        stack.callback((store := proven_store(open_store, [])).close)
        yield LiveMemory(arm, store, about, replies)


def _noted(complete: Complete, replies: list[Reply], conversation: Conversation) -> Reply:
    replies.append(reply := complete(conversation))
    return reply


def _baseline(name: str) -> tuple[Callable[[], Store], dict[str, Any]]:
    from cmbench.memory.bm25 import bm25
    from cmbench.memory.dense import dense, embedder

    with as_backend_failure():
        ranker, made_by = (
            (bm25, f"bm25s {version('bm25s')}") if name == "bm25" else (dense, embedder().provenance["model"])
        )
    return partial(RankedStore, ranker), {"product": name, "version": made_by, "ingest": "direct", "filters": []}


def _paid(arm: LiveArm, extractions: Sequence[Response]) -> list[Response]:
    """A product's arms share its extractor's cap."""
    return [entry for entry in extractions if str(entry.get("arm")).partition("+")[0] == arm.memory]


def extraction_plans(
    wanted: Sequence[tuple[LiveArm, int]], extractions: Sequence[Response]
) -> dict[str, dict[str, Any]]:
    """By product, what it will cost to extract so many records for each arm."""
    plans = {}
    for arm, _ in wanted:
        if arm.product and arm.product.extractor and arm.memory not in plans:
            calls = estimated_calls(arm.product, sum(count for other, count in wanted if other.memory == arm.memory))
            paid = _paid(arm, extractions)  # which a store that is filled again reuses
            plans[arm.memory] = prices.plan_of_calls(arm.product.extractor, calls, calls[len(paid) :], paid)
    return plans


def check_memories(wanted: Sequence[tuple[LiveArm, int]], extractions: Sequence[Response]) -> None:
    """Raise whatever is known to stop one of them. Nothing is started."""
    plans = extraction_plans(wanted, extractions)
    for product in {arm.memory: arm.product for arm, _ in wanted if arm.product}.values():
        check_product(product)
        if product.extractor:
            models.preflight(product.extractor)
            prices.approve(product.extractor, plans[product.name])
        elif product.extracts and product.adapter != "supermemory":
            raise UserError(f"config: products.{product.name}: needs an extractor, the model to ingest with")
