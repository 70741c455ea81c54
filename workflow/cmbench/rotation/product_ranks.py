"""Where a real product ranks the cause and the decoy, in the corpora of the offline claim."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from cmbench.memory.searches.product_format import PRODUCT, ProductRun, Search, Step
from cmbench.report.tables import Row
from cmbench.rotation.memories import with_part
from cmbench.rotation.retrieval import read_materials


def steps(files: Mapping[str, str], sizes: Sequence[int]) -> list[Step]:
    """One store grows through the sizes, and each search asks for all that it holds."""
    failure, memories, origins = read_materials(files)
    memos, today = [memory.memo for memory in memories], failure.memo.written_on
    return [
        Step(memos[before:size], [Search(PRODUCT, str(size), query) for query in origins], size, today)
        for before, size in pairwise([0, *sizes])
    ]


def rows(run: ProductRun) -> Iterator[Row]:
    """A memory that the product did not return has no rank."""
    _, memories, origins = read_materials(run.files)
    parts = {f"{part}_rank": with_part(memories, part).id for part in ("cause", "decoy")}
    for size in run.manifest["sizes"]:
        for query, origin in origins.items():
            found = run.found(Search(PRODUCT, str(size), query))
            ranks = {name: found.index(memo) + 1 if found and memo in found else None for name, memo in parts.items()}
            about = {"arm": run.folder.resolve().name, "corpus_size": size, "query": query, "origin": origin}
            extent = {"measured": found is not None, "returned": None if found is None else len(found)}
            yield {**about, **ranks, **extent, **run.label, "edge": "none"}
