"""The tables and claims that pages show about where the cause and the decoy rank."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from statistics import median

from cmbench.report.claims import Cell, Claim, cite
from cmbench.report.pages import NOTHING, Table, TableCell, place, plain
from cmbench.report.tables import Row
from cmbench.rotation.arms import RECALLED
from cmbench.rotation.views import PAGE

_SEARCHES = {"bm25": "BM25", "dense": "Dense cosine"}
_TOPS = {"decoy": 1, "cause": RECALLED}  # the ranks that count
_WALKS = {"backfill": "Backfill, authored edge", "backfill-extracted": "Backfill, extracted edges"}


def query_rows(rows: Sequence[Row], arm: str, size: int) -> list[Row]:
    """An arm's rows for the queries that an agent might write."""
    return [r for r in rows if (r["arm"], r["corpus_size"]) == (arm, size) and r["origin"] != "the failure"]


def _within(rows: Sequence[Row], part: str, top: int) -> str:
    return f"{sum(row[f'{part}_rank'] <= top for row in rows)} of {len(rows)}"


def _ends(rows: Sequence[Row]) -> tuple[int, int]:
    return min(row["corpus_size"] for row in rows), max(row["corpus_size"] for row in rows)


def top_table(rows: Sequence[Row]) -> Table:
    def line(arm: str, size: int) -> list[TableCell]:
        cells = (
            TableCell(_within(query_rows(rows, arm, size), part, top), "", place("top", arm, size, part), True)
            for part, top in _TOPS.items()
        )
        return [TableCell(f"{_SEARCHES[arm]}, {size:,} memories"), *cells]

    body = [line(arm, size) for size in dict.fromkeys(_ends(rows)) for arm in _SEARCHES]
    return Table(
        "Queries with the decoy first, and with the cause in view",
        ["Search", "Decoy is first", f"Cause is in the top {RECALLED}"],
        body,
        "retrieval",
    )


def _spreads(seeds: Sequence[Row]) -> dict[str, list[int | None]]:
    """By seed: the cause's rank along each kind of edge, and the queries for which BM25 recalls it."""
    found: dict[str, list[int | None]] = {arm: [r["cause_rank"] for r in seeds if r["arm"] == arm] for arm in _WALKS}
    lexical, order = [row for row in seeds if row["arm"] == "bm25"], dict.fromkeys(row["seed"] for row in seeds)
    found["bm25"] = [sum(r["cause_rank"] <= RECALLED for r in lexical if r["seed"] == seed) for seed in order]
    found["decoy"] = [sum(r["decoy_rank"] == 1 for r in lexical if r["seed"] == seed) for seed in order]
    return found


def _range(values: Sequence[int | None]) -> str:
    known = sorted(value for value in values if value is not None)
    return " to ".join(dict.fromkeys(map(plain, known[:1] + known[-1:]))) or "not known"


def seeds_table(seeds: Sequence[Row]) -> Table:
    spreads, order = _spreads(seeds), list(dict.fromkeys(row["seed"] for row in seeds))
    body = [
        [TableCell(str(seed)), *(TableCell(plain(values[n]), number=True) for values in spreads.values())]
        for n, seed in enumerate(order)
    ]
    body.append([TableCell("Range"), *(TableCell(_range(v), "", place("seeds", k), True) for k, v in spreads.items())])
    headings = ["Filler seed", *(f"{name}: rank of the cause" for name in _WALKS.values())]
    headings += [f"BM25: queries with the cause in the top {RECALLED}", "BM25: queries with the decoy first"]
    return Table(f"Among {seeds[0]['corpus_size']:,} memories, by the filler's seed", headings, body, "seeds")


def top_cells(rows: Sequence[Row], arms: Iterable[str], size: int, part: str) -> list[Cell]:
    anchors = (place("top", arm, size, part) for arm in arms)
    return cite(partial(top_table, rows), PAGE, "rotation/retrieval.csv", anchors)


def rank_claims(rows: Sequence[Row], seeds: Sequence[Row]) -> list[Claim]:
    """Claims on the ranks in the smallest corpus, in the largest, and in the largest over the filler's seeds."""

    def searched(size: int) -> Claim:
        figures = {
            part: {arm: _within(query_rows(rows, arm, size), part, top) for arm in _SEARCHES}
            for part, top in _TOPS.items()
        }
        cells = [cell for part in _TOPS for cell in top_cells(rows, _SEARCHES, size, part)]
        return Claim("rotation.ranks", {"size": size, "top": RECALLED, **figures}, cells)

    (small, large), ranges = _ends(rows), {key: _range(values) for key, values in _spreads(seeds).items()}
    anchors = (place("seeds", key) for key in (*_WALKS, "bm25"))
    cells = cite(partial(seeds_table, seeds), PAGE, "rotation/seeds.csv", anchors)
    figures = {"seeds": len({row["seed"] for row in seeds}), "size": large, "top": RECALLED, "ranges": ranges}
    return [searched(small), searched(large), Claim("rotation.seeds", figures, cells)]


def rank_tables(rows: Sequence[Row]) -> list[Table]:
    """Tables of each query's ranks on the smallest corpus, and of the median ranks on each corpus."""
    arms = {row["arm"]: "{arm} {version}, {ingest}".format(**row) if row["ingest"] else row["arm"] for row in rows}
    sizes, names = sorted({row["corpus_size"] for row in rows}), list(arms.values())

    def ranks(chosen: Sequence[Row]) -> Iterator[TableCell]:
        for arm in arms:
            own = [row for row in chosen if row["arm"] == arm and row["measured"]]
            middle = (median(row[f"{part}_rank"] or math.inf for row in own) for part in ("cause", "decoy") if own)
            yield TableCell(" / ".join("none" if r == math.inf else f"{r:,g}" for r in middle) or NOTHING, number=True)

    smallest = [row for row in rows if row["corpus_size"] == sizes[0]]
    by_query = [
        [TableCell(query), TableCell(origin), *ranks([row for row in smallest if row["query"] == query])]
        for query, origin in {row["query"]: row["origin"] for row in smallest}.items()
    ]
    by_size = [
        [TableCell(plain(size)), *ranks([r for r in rows if r["corpus_size"] == size and r["origin"] != "the failure"])]
        for size in sizes
    ]
    return [
        Table(f"Rank of the cause / the decoy, out of {sizes[0]}", ["Query", "Origin", *names], by_query, "retrieval"),
        Table("Median rank of the cause / the decoy, over the queries", ["Memories", *names], by_size, "retrieval"),
    ]
