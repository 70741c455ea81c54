"""Searching a product for its own run. A product that fails leaves its searches unmeasured, and never empty."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from datetime import date
from typing import Any

from cmbench import models
from cmbench.config.live_arms import code_digest
from cmbench.config.products import ProductConfig
from cmbench.errors import UserError
from cmbench.memory.dense import dense
from cmbench.memory.extraction import estimated_calls, extracting
from cmbench.memory.gateway import Complete
from cmbench.memory.interface import BackendDown, RankedStore, Store, as_backend_failure
from cmbench.memory.product import Product, check_product, running
from cmbench.memory.searches.journal import SearchesDesign, SearchWriter
from cmbench.memory.searches.product_format import BASELINE, KEY, PRODUCT, ProductRun, Search, Step, open_product_run
from cmbench.models.buying import prices
from cmbench.runs.folder import Response, read_extractions
from cmbench.runs.lifecycle import refuse_changes

_RECORDS_KEPT = 10  # of each search; the other hits keep their ids alone


@dataclass(frozen=True)
class ProductDesign(SearchesDesign):
    """Each of `stores` is a name, and the steps that one new store goes through."""

    config: ProductConfig
    files: Mapping[str, str]
    stores: Mapping[str, Sequence[Step]]

    @property
    def name(self) -> str:
        return self.config.name

    def fixed(self) -> dict[str, Any]:
        config, extractor = self.config, self.config.extractor if self.config.extracts else None
        own = {"world": config.world, "k": config.k, "sizes": config.sizes}
        return {**config.instrument, **own, "extractor": extractor and extractor.settings}

    def frozen(self) -> Mapping[str, str]:
        return self.files

    def opening(self) -> tuple[dict[str, Any], list[Response]]:
        try:
            with running(self.config, date.today()) as product:
                fields = {"study": "products", **self.fixed(), **product.about}
        except BackendDown as down:
            raise UserError(f"{self.name}: did not start: {down}") from None
        provenance = self.config.extractor and models.provenance(self.config.extractor)
        return fields | ({"provenance": provenance} if provenance else {}), []

    def is_complete(self) -> bool:
        stored = open_product_run(self.folder).stored
        return all(search.key in stored for steps in self.stores.values() for step in steps for search in step.searches)

    def check(self) -> None:
        if self.finished():
            return
        check_product(config := self.config)
        if config.extractor:
            models.preflight(config.extractor)
            prices.approve(config.extractor, self.plan())
        elif config.extracts and config.adapter != "supermemory":
            raise UserError(f"config: products.{self.name}: its own run needs an extractor, the model to ingest with")

    def plan(self) -> dict[str, Any]:
        assert self.config.extractor
        calls = estimated_calls(self.config, sum(len(step.memos) for steps in self.stores.values() for step in steps))
        paid = read_extractions(self.folder)  # which a store that is filled again reuses
        return prices.plan_of_calls(self.config.extractor, calls, [] if self.finished() else calls[len(paid) :], paid)

    def add_what_it_lacks(self) -> str:
        causes = _Collector(self, open_product_run(self.folder)).collect(self.stores)
        if not self.begun:
            raise UserError(f"{self.name}: nothing was measured: {next(iter(causes.values()))}")
        for name, cause in causes.items():
            print(f"{self.name}: not all of {name} is measured: {cause}. Collect again.", file=sys.stderr)
        return ""


class _Collector:
    def __init__(self, design: ProductDesign, run: ProductRun) -> None:
        self._design, self._config, self._run = design, design.config, run
        self._writer, self._code = SearchWriter(run.folder), code_digest(design.config)

    def collect(self, stores: Mapping[str, Sequence[Step]]) -> dict[str, str]:
        """Return why each store that failed did."""
        causes, run, folder = {}, self._config.extractor, self._run.folder
        provenance = self._run.manifest.get("provenance", {})
        with extracting(run, folder, provenance, read_extractions(folder)) if run else nullcontext() as extractor:
            for name, steps in filter(lambda store: store[1], stores.items()):  # `sizes` may be empty
                try:
                    self._go_through(steps, extractor.for_store({"store": name}) if extractor else None)
                except BackendDown as down:
                    causes[name] = str(down)
        self._writer.note_failures(causes.values())
        return causes

    def _go_through(self, steps: Sequence[Step], complete: Complete | None) -> None:
        with (
            running(self._config, steps[0].today, complete, any_schema=self._config.extracts_locally) as product,
            closing(self._proven(product, steps[0])) as store,
        ):
            for step in steps:
                if step is not steps[0]:
                    store.add(step.memos, extract=self._config.extracts)
                self._search(store, step, PRODUCT)
                if any(search.by == BASELINE for search in step.searches):
                    with as_backend_failure():
                        (baseline := RankedStore(dense)).add(step.memos)
                        self._search(baseline, step, BASELINE)

    def _proven(self, product: Product, first: Step) -> Store:
        refuse_changes(self._design, product.about)  # another version, say
        return product.proven(first.memos)

    def _search(self, store: Store, step: Step, by: str) -> None:
        wanted: list[Search] = [s for s in dict.fromkeys(step.searches) if s.by == by]
        for search in wanted:
            hits = store.search(search.query, step.k, search.scope)
            if hits and not any(hit.id for hit in hits):
                raise BackendDown("its hits cannot be traced to the memories; for an MCP server, set search.id")
            entry = {**dict(zip(KEY, search.key, strict=True)), "ids": [hit.id for hit in hits]}
            records = [hit.fields for hit in hits[:_RECORDS_KEPT] if by == PRODUCT]
            self._writer.append({**entry, "records": records, **({"code": self._code} if self._code else {})})
