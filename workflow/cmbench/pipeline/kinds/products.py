"""A product's own run: its searches of a world's records and of Silent Rotation's corpora. No model reads them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

from cmbench import models
from cmbench.collab.layout import PRODUCT_TABLES
from cmbench.collab.organisations import checked_organisations, edited_tables
from cmbench.collab.retrieval import product_recall
from cmbench.collab.world import World
from cmbench.collab.world.stored import stored_world
from cmbench.config.folders import stored_runs
from cmbench.config.live_arms import LiveArm, code_digest
from cmbench.config.products import ProductConfig
from cmbench.errors import UserError
from cmbench.memory.interface import BackendDown
from cmbench.memory.product import running
from cmbench.memory.searches.journal import SearchRun
from cmbench.memory.searches.product_format import BASELINE, KEY, PRODUCT, SearchKey, open_product_run
from cmbench.memory.searches.steps import Add, Search, Step
from cmbench.memory.searches.store_driver import check_stores, extraction_plans, open_store
from cmbench.pipeline.kinds.product_tables import table_files
from cmbench.rotation import product_ranks, retrieval
from cmbench.runs.folder import Response, read_extractions, read_frozen
from cmbench.runs.kind import Manifest, NewRun, Texts
from cmbench.runs.lifecycle import changed_files, changed_settings, refuse_changes

_RECORDS_KEPT = 10  # of each search; the other hits keep their ids alone
_Store = tuple[str, date, Sequence[Step]]  # whose it is, its today, and its steps


class ProductSearches(SearchRun):
    code: ClassVar = {"tables": ["pipeline.kinds.product_tables"]}
    row_name = "searches"

    @cached_property
    def _product(self) -> ProductConfig:
        return self._config.product(self.name)

    @cached_property
    def _world(self) -> World:
        name = self._product.world
        world, *others = checked_organisations(self._config.worlds()[name], begun=stored_runs().get(self.name)).values()
        if others:
            raise UserError(f"config: products.{self.name}: {name} has several organisations, and a product takes one")
        return world

    @cached_property
    def _corpora(self) -> dict[str, str]:
        return retrieval.materials(max([8, *self._product.sizes]))

    def _settings(self) -> dict[str, Any]:
        product, extractor = self._product, self._product.extractor if self._product.extracts else None
        own = {"world": product.world, "k": product.k, "sizes": product.sizes}
        return {**product.instrument, **own, "extractor": extractor and extractor.settings}

    def _stores(self) -> dict[str, list[_Store]]:
        """The stores to search, by part. Once it has begun, the questions are the frozen ones."""
        product, world = self._product, stored_world(self.folder / "world") if self.begun else self._world
        records = [(PRODUCT, world.as_of, product_recall.steps(world, product.k, with_filters=True))]
        if product.embeds_here:
            records.append((BASELINE, world.as_of, product_recall.steps(world, product.k, with_filters=False)))
        today = retrieval.read_materials(self._corpora)[0].memo.written_on
        growing = list(product_ranks.steps(self._corpora, product.sizes))
        return {"the records": [*records], "Silent Rotation": [(PRODUCT, today, growing)] if growing else []}

    def _sizes(self) -> list[tuple[LiveArm, int]]:
        steps = (step for by, _, steps in chain(*self._stores().values()) if by == PRODUCT for step in steps)
        return [(LiveArm(self.name, self._product), sum(len(step.memos) for step in steps if isinstance(step, Add)))]

    def changes(self, manifest: Manifest, files: Texts) -> list[str]:
        edited = [f"world/{file}" for file in edited_tables(self._world, self.folder / "world")]
        return changed_settings(manifest, self._settings()) + edited + changed_files(files, {**files, **self._corpora})

    def has_every_search(self) -> bool:
        stored, stores = open_product_run(self.folder).stored, chain(*self._stores().values())
        return all(_key(by, step) in stored for by, _, steps in stores for step in steps if isinstance(step, Search))

    def check(self) -> None:
        if not self.is_finished():
            check_stores(self._sizes(), read_extractions(self.folder))

    def plan(self) -> dict[str, Any]:
        plan = extraction_plans(self._sizes(), read_extractions(self.folder))[self.name]
        return plan | ({"calls_left": 0, "usd_left": plan["usd_left"] and 0.0} if self.is_finished() else {})

    def prepare(self) -> NewRun:
        try:
            with running(self._product, date.today()) as product:
                fields = {"study": "products", **self._settings(), **product.about}
        except BackendDown as down:
            raise UserError(f"{self.name}: did not start: {down}") from None
        provenance = self._product.extractor and models.provenance(self._product.extractor)
        files = product_recall.frozen_files(self._world) | self._corpora
        return NewRun(fields | ({"provenance": provenance} if provenance else {}), files)

    def parts(self) -> Mapping[str, Iterable[Response]]:
        return {part: chain(*(self._rows(part, *store) for store in own)) for part, own in self._stores().items()}

    def _rows(self, part: str, by: str, today: date, steps: Sequence[Step]) -> Iterator[Response]:
        manifest, code = read_frozen(self.folder, ())[0], code_digest(self._product)
        arm = LiveArm(self.name, self._product) if by == PRODUCT else LiveArm(BASELINE, None)
        with open_store(arm, today, self.folder, {"store": part}, manifest.get("provenance", {})) as store:
            if by == PRODUCT:  # it may be of another version, say
                about = {key: value for key, value in store.about.items() if key != "extractor"}
                refuse_changes(self, changed_settings(manifest, about))
            for step, hits, *_ in store.run(steps):
                if (
                    isinstance(step, Add)
                    and step is steps[0]
                    and not any(store.do(Search(m.text, 1)).hits for m in step.memos)
                ):
                    raise BackendDown("it found none of the memories that it was given")
                if hits and not any(hit.id for hit in hits):
                    raise BackendDown("its hits cannot be traced to the memories; for an MCP server, set search.id")
                if isinstance(step, Search):
                    row = {**dict(zip(KEY, _key(by, step), strict=True)), "ids": [hit.id for hit in hits]}
                    records = [hit.fields for hit in hits[:_RECORDS_KEPT] if by == PRODUCT]
                    yield {**row, "records": records, **({"code": code} if code else {})}

    @classmethod
    def results(cls, folder: Path, analysis: Mapping[str, Any], scores: Texts | None = None) -> dict[str, str]:
        return table_files(folder)

    @classmethod
    def sealed_paths(cls, manifest: Manifest) -> list[str]:
        return [f"tables/{table}.csv" for table in PRODUCT_TABLES]


def _key(by: str, search: Search) -> tuple[str, ...]:
    return SearchKey(by, search.label, search.query, search.scope).key
