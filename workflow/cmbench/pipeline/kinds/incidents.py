"""A run that ranks Silent Rotation's incidents, with our own searches or with one product. No model reads the hits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from cmbench.config.live_arms import LiveArm
from cmbench.config.products import ProductConfig
from cmbench.errors import UserError
from cmbench.memory.dense import embedder
from cmbench.memory.interface import BackendDown
from cmbench.memory.searches.journal import SearchRun, read_searches
from cmbench.memory.searches.store_driver import check_stores, open_store
from cmbench.report.tables import to_csv
from cmbench.rotation import ranking
from cmbench.rotation.incidents import APART, OVERLAPS, SEED, Incident, make_incident, wordings
from cmbench.rotation.layout import TOP_THREE
from cmbench.rotation.memories import Memory, filler, today
from cmbench.rotation.rank_tables import INCIDENTS, TOP_COLUMNS, open_rank_run, top_rows
from cmbench.runs import journal
from cmbench.runs.folder import Response, read_extractions
from cmbench.runs.instrument import sha256
from cmbench.runs.kind import Manifest, NewRun, Texts
from cmbench.runs.lifecycle import changed_files, changed_settings

SIZES, PER_WORDING = (8, 100, 1000, 10_000), 3


class IncidentRanks(SearchRun):
    code: ClassVar = {"tables": ["rotation.rank_tables", "report.tables"]}
    row_name = "searches of every incident"

    @cached_property
    def _product(self) -> ProductConfig | None:
        name = self._config.product_rankings.get(self.name)
        return self._config.product(name) if name else None

    @cached_property
    def _rounds(self) -> list[tuple[int, str]]:
        """Each size and overlap to search. A product costs too much to meet every overlap in a store with filler."""
        if not self._product:
            return [(size, overlap) for size in SIZES for overlap in OVERLAPS]
        return [(size, o) for size in self._product.sizes for o in (OVERLAPS if size == ranking.OWN else [APART])]

    @cached_property
    def _incidents(self) -> dict[str, list[Incident]]:
        numbers = range(1, PER_WORDING * wordings() + 1)
        return {overlap: [make_incident(SEED, number, overlap) for number in numbers] for overlap in OVERLAPS}

    @cached_property
    def _filler(self) -> list[Memory]:
        return [*filler(SIZES[-1] - ranking.OWN, SEED, ranking.OWN + 2)]

    def _frozen(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Its manifest's fields and its files. The filler follows from the seed, so only its digest is kept."""
        product = self._product
        fields = {"study": "incidents", "seed": SEED, "filler_sha256": sha256(repr(self._filler))}
        fields |= {"product": product and product.name, "settings": product and product.instrument}
        versions = zip(*self._incidents.values(), strict=True)
        return fields, {INCIDENTS: "".join(journal.encode(_stored(own)) for own in versions)}

    def changes(self, manifest: Manifest, files: Texts) -> list[str]:
        fields, now = self._frozen()
        return changed_settings(manifest, fields) + changed_files(files, now)

    def has_every_search(self) -> bool:
        return {(row["size"], row["overlap"]) for _, row in read_searches(self.folder)[1]} >= set(self._rounds)

    def check(self) -> None:
        if (product := self._product) and not self.is_finished():
            if not product.sizes:
                raise UserError(f"config: products.{product.name}.sizes: is empty, so there is nothing to rank")
            writes = max(product.sizes) + ranking.OWN * len(self._rounds) * len(self._incidents[APART])
            check_stores([(LiveArm(product.name, product), writes)], read_extractions(self.folder))

    def prepare(self) -> NewRun:
        fields, files = self._frozen()
        try:
            return NewRun(fields | ({} if self._product else {"embedder": embedder().provenance}), files)
        except BackendDown as down:
            raise UserError(f"{self.name}: {down}") from None

    def parts(self) -> Mapping[str, Iterable[Response]]:
        return {"the incidents": self._rows()}

    def _rows(self) -> Iterator[Response]:
        if product := self._product:
            arm, rounds = LiveArm(product.name, product), [(size, self._incidents[o]) for size, o in self._rounds]
            store = partial(open_store, arm, date.fromisoformat(today()), self.folder, wait=product.timeout)
            yield from ranking.product_searches(arm.name, rounds, self._filler, store, product.timeout)
        else:
            every = [incident for incidents in self._incidents.values() for incident in incidents]
            yield from ranking.our_searches(every, self._filler, SIZES, embedder().embed)

    @classmethod
    def results(cls, folder: Path, analysis: Mapping[str, Any], scores: Texts | None = None) -> dict[str, str]:
        return {TOP_THREE: to_csv(TOP_COLUMNS, top_rows(open_rank_run(folder)))}

    @classmethod
    def sealed_paths(cls, manifest: Manifest) -> list[str]:
        return [TOP_THREE]


def _stored(versions: Sequence[Incident]) -> dict[str, Any]:
    """An incident as it is frozen, from its version at each overlap."""
    first = versions[0]
    return {
        **{"incident": first.number, "wording": first.wording, "live": first.live, "decoy": first.decoy},
        "memories": [{"part": m.part, "written_on": m.written_on, "text": m.text} for m in first.memories],
        "causes": {version.overlap: version.part("cause").text for version in versions},
        "shared_words": {version.overlap: version.shared_words for version in versions},
        "queries": first.queries,
    }
