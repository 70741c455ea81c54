"""Tabulates where a real product ranks the memory that explains the failure, and the misleading one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from cmbench.memory.searches.product_format import PRODUCT, ProductRun, SearchKey
from cmbench.memory.searches.steps import Add, Search, Step
from cmbench.report.tables import Row
from cmbench.rotation.memories import with_part
from cmbench.rotation.retrieval import read_materials


def steps(files: Mapping[str, str], sizes: Sequence[int]) -> Iterator[Step]:
    """Grow one store through the sizes, and at each ask every query for all that it holds."""
    _, memories, origins = read_materials(files)
    for before, size in pairwise([0, *sizes]):
        yield Add([memory.memo for memory in memories[before:size]], strict=True)
        yield from (Search(query, size, label=str(size)) for query in origins)


def rows(run: ProductRun) -> Iterator[Row]:
    """A row for each size and query. A memory that the product did not return has no rank."""
    _, memories, origins = read_materials(run.files)
    parts = {f"{part}_rank": with_part(memories, part).id for part in ("cause", "decoy")}
    for size in run.manifest["sizes"]:
        for query, origin in origins.items():
            found = run.found(SearchKey(PRODUCT, str(size), query))
            ranks = {name: found.index(memo) + 1 if found and memo in found else None for name, memo in parts.items()}
            about = {"arm": run.folder.resolve().name, "corpus_size": size, "query": query, "origin": origin}
            extent = {"measured": found is not None, "returned": None if found is None else len(found)}
            yield {**about, **ranks, **extent, **run.label, "edge": "none"}
