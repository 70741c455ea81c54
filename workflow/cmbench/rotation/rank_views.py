"""The tables and claims that pages show about how often searches find the cause and the decoy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from cmbench.report.claims import Cell, Claim, cite
from cmbench.report.names import sentence
from cmbench.report.pages import Column, Table, TableCell, interval, place, plain, points, tabulate, whole
from cmbench.report.tables import Row
from cmbench.report.verdicts import AGREES, DISAGREES, INCONCLUSIVE
from cmbench.rotation.arms import RECALLED
from cmbench.rotation.incidents import APART
from cmbench.rotation.names import SEARCHES, search_name
from cmbench.rotation.rank_tables import ALL
from cmbench.rotation.views import PAGE

SMALLEST = 8  # memories, as in the original
CHANCE = RECALLED / SMALLEST
FILE = "top_three"
OVERLAP_NAMES = {"none": "No word", "service": "A name", "key": "Name and key", "most": "Most terms"}
_QUERY_NAMES = {"symptom": "The symptom", "value": "Which key", "change": "What changed"}
_BASE: dict[str, Any] = {"corpus_size": SMALLEST, "overlap": APART, "query": ALL}
_HEADINGS = {"corpus_size": "Memories", "overlap": "Shared with the failure", "query": "The query asks about"}
# By name: a grid's caption, the part that it counts, the factor of its columns, and where it departs from `_BASE`.
_GRIDS: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "sizes": ("Cause in the top three, by the number of memories", "cause", "corpus_size", {}),
    "decoys": ("Decoy in the top three, by the number of memories", "decoy", "corpus_size", {}),
    "overlap": ("Cause in the top three of 8, by what it shares with the failure", "cause", "overlap", {}),
    "overlap-large": ("The same among 10,000 memories", "cause", "overlap", {"corpus_size": 10_000}),
    "named": ("Cause in the top three where it shares a name, by size", "cause", "corpus_size", {"overlap": "service"}),
    "queries": ("Cause in the top three of 8, by what the query asks about", "cause", "query", {}),
}
_OURS_ALONE = ("overlap-large", "named")  # among filler, products are asked at no overlap alone
_CAVEATS = [Claim("rotation.authored_edge")]  # of each table, since all have backfill
_SEARCH = Column("arm", "Search", lambda search: sentence(search_name(search)), number=False)


def _share(part: str, heading: str) -> list[Column]:
    return [Column(part, heading, whole), interval(whole, f"{part}_")]


def above_half(row: Row, part: str) -> bool | None:
    """Whether a share's whole interval is above one half, or None if it holds one half."""
    return True if row[f"{part}_ci_low"] > 0.5 else False if row[f"{part}_ci_high"] < 0.5 else None


@dataclass(frozen=True)
class Ranks:
    """The rows of top_three.csv, as tables and claims."""

    rows: Sequence[Row]

    def where(self, **factors: Any) -> dict[str, Row]:
        """Each search's row, ours first. Unless `factors` say otherwise: 8 memories, no overlap and all queries."""
        wanted = (_BASE | factors).items()
        found = {row["arm"]: row for row in self.rows if all(row[key] == value for key, value in wanted)}
        return {search: found[search] for search in (*SEARCHES, *found) if search in found}

    def main_table(self, *, intervals: bool = False) -> Table:
        """Each search's shares among 8 memories. The table without intervals has the cells that claims cite."""
        headings = {"cause": "Cause in top three", "decoy": "Decoy in top three", "decoy_first": "Decoy first"}
        columns = [column for part, heading in headings.items() for column in _share(part, heading)[: 1 + intervals]]
        name = None if intervals else lambda row: f"ranks-{row['arm']}"
        caption = "Among 8 memories" + ", with intervals" * intervals
        return tabulate(caption, [_SEARCH, *columns], [*self.where().values()], FILE, name=name, caveats=_CAVEATS)

    @property
    def ablation_table(self) -> Table:
        rows = [row for search, row in self.where().items() if search in SEARCHES and search != "bm25"]
        gain = [Column("gain", "Points over search by meaning", points), interval(points, "gain_")]
        columns = [_SEARCH, Column("cause", "Cause in top three", whole), *gain]
        return tabulate("Each part of backfill, among 8 memories", columns, rows, FILE, caveats=_CAVEATS)

    def _columns(self, name: str) -> dict[Any, tuple[str, dict[str, Row]]]:
        """By each level of a grid's factor, its heading and its rows."""
        _, _, factor, fixed = _GRIDS[name]
        sizes = {size: plain(size) for size in sorted({row["corpus_size"] for row in self.rows})}
        levels: Mapping[Any, str] = {"overlap": OVERLAP_NAMES, "query": _QUERY_NAMES}.get(factor, sizes)
        return {level: (heading, self.where(**fixed, **{factor: level})) for level, heading in levels.items()}

    def grid(self, name: str) -> Table:
        """A row for each search, and a column for each level of one factor."""
        (caption, part, *_), columns = _GRIDS[name], self._columns(name)

        def cell(search: str, level: Any, row: Row | None) -> TableCell:
            return TableCell(whole(row[part]), "", place(name, search, level), True) if row else TableCell("not tried")

        body = [
            [TableCell(_SEARCH.show(search)), *(cell(search, at, own.get(search)) for at, (_, own) in columns.items())]
            for search in dict.fromkeys(search for _, own in columns.values() for search in own)
            if search in SEARCHES or name not in _OURS_ALONE
        ]
        return Table(caption, [_SEARCH.heading, *(heading for heading, _ in columns.values())], body, FILE, _CAVEATS)

    def intervals(self, name: str) -> Table:
        """A grid's figures with their intervals, each on a row."""
        caption, part, factor, _ = _GRIDS[name]
        rows = [row | {"level": heading} for heading, own in self._columns(name).values() for row in own.values()]
        columns = [_SEARCH, Column("level", _HEADINGS[factor], number=False), *_share(part, "Share")]
        return tabulate(f"{caption}, with intervals", columns, rows, FILE, caveats=_CAVEATS)

    def cells(self, searches: Iterable[str], part: str) -> list[Cell]:
        """The cells of the main table."""
        return cite(self.main_table, PAGE, f"rotation/{FILE}.csv", (place("ranks", s, part) for s in searches))

    def _claim(self, kind: str, places: Mapping[str, tuple[str, str, Any]]) -> Claim | None:
        """A claim on the grids' cells, each by its grid, search and level. There is none if any is not measured."""
        figures, cells = {}, []
        for name, (grid, search, level) in places.items():
            if not (row := self._columns(grid).get(level, ("", {}))[1].get(search)):
                return None
            figures[name] = row
            cells += cite(partial(self.grid, grid), PAGE, f"rotation/{FILE}.csv", [place(grid, search, level)])
        return Claim(f"rotation.{kind}", figures, cells)

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """By name, the weightiest first."""
        small = {search: ("sizes", search, SMALLEST) for search in SEARCHES}
        ends = {f"{s}_{level}": ("overlap", s, level) for s in ("bm25", "dense") for level in (APART, "most")}
        thousand = {search: ("sizes", search, 1000) for search in ("bm25", "dense")}
        named = {size: ("named", "backfill-extracted", size) for size in (SMALLEST, 10_000)}
        extracted = {"apart": small["backfill-extracted"], "named": named[SMALLEST], "large": named[10_000]}
        cited: dict[str, Mapping[str, tuple[str, str, Any]]] = {
            "replicates": {"bm25": small["bm25"], "dense": small["dense"], "decoy": ("decoys", "dense", SMALLEST)},
            "ablation": {search: small[search] for search in ("dense", "anchor", "edge", "backfill")},
            "extracted": extracted | {"most": ("overlap-large", "backfill-extracted", "most")},
            "overlap": ends | {"large": ("overlap-large", "dense", "most")},
            "size": thousand | {"decoy": ("decoys", "dense", 1000)},
            "queries": {kind: ("queries", "dense", kind) for kind in _QUERY_NAMES},
        }
        found = {kind: claim for kind, places in cited.items() if (claim := self._claim(kind, places))}
        if "replicates" in found:
            found["replicates"] = _judged(found["replicates"])
        if products := [row | {"name": search_name(s)} for s, row in self.where().items() if s not in SEARCHES]:
            claim = Claim("rotation.products", {"rows": products}, self.cells((r["arm"] for r in products), "cause"))
            found["products"] = claim.but("rotation.direct", when=any(row["ingest"] == "direct" for row in products))
        caveats = dict.fromkeys(found, "worded_apart") | {"ablation": "authored_edge", "overlap": "", "extracted": ""}
        return {kind: claim.but(f"rotation.{caveats[kind]}", when=caveats[kind]) for kind, claim in found.items()}

    @property
    def products(self) -> list[Row]:
        """One row of each product."""
        return [*{row["arm"]: row for row in self.rows if row["arm"] not in SEARCHES}.values()]


def verdict_on(row: Row, part: str, *, mostly: bool) -> str:
    """The verdict on the claim that searches `mostly` show that part, or mostly do not."""
    return {None: INCONCLUSIVE, mostly: AGREES}.get(above_half(row, part), DISAGREES)


def _judged(claim: Claim) -> Claim:
    """Add each search's verdict on the original's central claim, that it mostly misses the cause."""
    verdicts = {search: verdict_on(claim.figures[search], "cause", mostly=False) for search in ("bm25", "dense")}
    verdict = verdicts["bm25"] if len({*verdicts.values()}) == 1 else INCONCLUSIVE
    figures = {**claim.figures, "verdicts": verdicts, "chance": CHANCE}
    return replace(claim, figures=figures, verdict=verdict)
