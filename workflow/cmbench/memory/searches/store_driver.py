"""Starts a memory, checks that a new store works and is empty, and runs writes and searches on it.

Live arms, products, lives and rankings differ only in their steps, and in the rows that they make of the outcomes.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from cmbench.memory.interface import BackendDown, Hit, Memo, RankedStore, Store, as_backend_failure, proven_store
from cmbench.memory.limits import Allowance
from cmbench.memory.product import check_product, running
from cmbench.memory.quoted_records import Tracer
from cmbench.memory.searches.live_format import CUT
from cmbench.memory.searches.steps import Add, Forget, Outcome, Release, Search, Step, Transfer
from cmbench.models import prices
from cmbench.models.conversation import Conversation
from cmbench.models.messages import CUT_OFF, Reply
from cmbench.runs.folder import Response, read_extractions

_OPTIONAL_METHODS = {Forget: "forget", Release: "release", Transfer: "transfer"}
Sizes = Sequence[tuple[LiveArm, int]]  # stores to fill, each with its number of records


class OpenStore:
    """A store that has been proven to work and to start empty. `faults` has, by record, any failed extraction."""

    def __init__(self, store: Store, about: dict[str, Any], replies: list[Reply], *, extracts: bool) -> None:
        self.about, self.extracts, self.faults = about, extracts, dict[str, str]()
        self._store, self._replies, self._tracer = store, replies, Tracer()
        self._allowance = Allowance()

    def run(self, steps: Iterable[Step]) -> Iterator[Outcome]:
        return map(self.do, steps)

    def do(self, step: Step) -> Outcome:
        start, hits, supported = time.monotonic(), list[Hit](), True
        with as_backend_failure():
            if isinstance(step, Search):
                hits = self._store.search(step.query, step.k, step.scope)
            elif isinstance(step, Add):
                self._add(step.memos, strict=step.strict)
            else:
                method = getattr(self._store, _OPTIONAL_METHODS[type(step)], None)
                supported = bool(method and method(*step))
        return Outcome(step, hits, supported, round(time.monotonic() - start, 6))

    def traced(self, hits: Sequence[Hit]) -> list[Response]:
        """Each hit's `text` with any governance after it, the record it came `from`, and those that it `quotes`."""
        self._allowance.keep([hit.text for hit in hits])
        return [
            {
                "text": " ".join(filter(None, (hit.text, hit.governance))).encode(errors="replace").decode(),
                "from": hit.id,
                "quotes": self._tracer.quoted(hit.text, "" if hit.inferred else hit.id),
            }
            for hit in hits
        ]

    def _add(self, memos: Sequence[Memo], *, strict: bool) -> None:
        self._tracer.learn(memos)
        if not self.extracts:
            return self._store.add(memos)
        for memo in memos:
            self._replies.clear()
            try:
                self._store.add([memo], extract=True)
            except BackendDown as down:
                # A product that only refused the model's reply still answers, and has lost just this record.
                if strict or not (self._replies and self._still_answers(memo)):
                    raise
                self.faults[memo.id] = f"the product refused its extraction: {down}"
            if any(reply.stop_reason in CUT_OFF for reply in self._replies):
                self.faults[memo.id] = CUT

    def _still_answers(self, memo: Memo) -> bool:
        try:
            self._store.search(memo.text, 1)
        except BackendDown:
            return False
        return True


@contextmanager
def open_store(
    arm: LiveArm,
    today: date,
    folder: Path = Path(),
    owner: Mapping[str, str] | None = None,
    provenance: Mapping[str, Any] | None = None,
    *,
    prove: bool = True,
    wait: float = 0,
) -> Iterator[OpenStore]:
    """Start a product or a baseline, and give a new store of it. Any failure of the memory is a BackendDown.

    An extractor's replies are kept in `folder`, under `owner`. `provenance` is the extractor's, if a run has fixed it.
    Without `prove`, the caller must itself show that the store works and starts empty. With it, a memory that
    indexes late has `wait` seconds to.
    """
    with ExitStack() as stack:
        replies, complete, extractor_about = list[Reply](), None, {}
        if arm.product and (run := arm.product.extractor):
            provenance = {"model": run.model, **models.provenance(run)} if provenance is None else provenance
            extractor = stack.enter_context(extracting(run, folder, provenance, _paid(arm, read_extractions(folder))))
            complete = partial(_keeping_replies, extractor.for_store(owner or {}), replies)
            extractor_about = {"extractor": provenance}
        if arm.product:
            any_schema = arm.product.extractor_takes_any_schema
            product = stack.enter_context(running(arm.product, today, complete, any_schema=any_schema))
            new_store, about = product.open, product.about | extractor_about
        else:
            new_store, about = _baseline(arm.memory)
        with as_backend_failure():
            store = proven_store(new_store, [], timeout=wait) if prove else new_store()
        stack.callback(store.close)
        yield OpenStore(store, about, replies, extracts=bool(arm.product and arm.product.extracts))


def _keeping_replies(complete: Complete, replies: list[Reply], conversation: Conversation) -> Reply:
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
    """The extractions that count against a product's cap, which its arms share. Its own run's name no arm."""
    return [entry for entry in extractions if entry.get("arm", arm.memory).partition("+")[0] == arm.memory]


def extraction_plans(stores: Sizes, extractions: Sequence[Response]) -> dict[str, dict[str, Any]]:
    """The estimated cost of extraction, by product."""
    plans = {}
    for arm, _ in stores:
        if arm.product and arm.product.extractor and arm.memory not in plans:
            calls = estimated_calls(arm.product, sum(count for other, count in stores if other.memory == arm.memory))
            paid = _paid(arm, extractions)  # which a store that is filled again reuses
            plans[arm.memory] = prices.plan_of_calls(arm.product.extractor, calls, calls[len(paid) :], paid)
    return plans


def check_stores(stores: Sizes, extractions: Sequence[Response]) -> None:
    """Raise whatever is known to stop one of the stores from being filled. Nothing is started."""
    plans = extraction_plans(stores, extractions)
    for product in {arm.memory: arm.product for arm, _ in stores if arm.product}.values():
        check_product(product)
        if product.extractor:
            models.preflight(product.extractor)
            prices.approve(product.extractor, plans[product.name])
        elif product.needs_extractor:
            raise UserError(f"config: products.{product.name}: needs an extractor, the model to ingest with")
