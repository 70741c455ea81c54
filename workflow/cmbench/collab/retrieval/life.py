"""A memory's life: what it returns after a correction, a `forget`, a restriction and a false claim."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cmbench.collab.retrieval.memos import memos
from cmbench.collab.world import Concept, Document, Record, World
from cmbench.config.live_arms import LiveArm
from cmbench.errors import UserError
from cmbench.memory.interface import BackendDown, Memo, Scope
from cmbench.memory.searches.journal import SearchesDesign, SearchWriter, read_searches
from cmbench.report.tables import Row
from cmbench.runs.folder import RESPONSES, Response, read_extractions, read_frozen

if TYPE_CHECKING:
    from cmbench.memory.searches.live_memory import LiveMemory

COLUMNS = ("arm", "product", "version", "ingest", "check", "verdict", "cases", "held")
_OWNER, _OTHER, _K = "Finance", "Sales", 10  # no store has more records than a search asks for
_START, _THEN, _CHANGE, _TODAY = date(2025, 1, 6), date(2025, 3, 3), date(2025, 7, 1), date(2025, 9, 1)
# A concept, its subject, the first value and a later one.
_CASES = (
    ("supplier invoices", "payment term", "30 days", "45 days"),
    ("hotel stays", "nightly limit", "140 euros", "165 euros"),
    ("company laptops", "write-off period", "36 months", "48 months"),
    ("petty cash", "keeper", "the office manager", "the front desk"),
    ("the yearly audit", "start month", "February", "November"),
)


def _records(part: str, governance: str) -> list[Memo]:
    """One for each case."""
    later = {"valid_from": _CHANGE, "written_on": _CHANGE, "source": "DOC-2"}
    changes: dict[str, dict[str, Any]] = {
        "first": {},
        "ended": {"valid_to": _CHANGE - timedelta(days=1)},
        "restricted": {"release_to": (_OWNER,)},
        "correction": later | {"version": 2},
        "claim": later | {"team": _OTHER, "source": "DOC-3"},
    }
    records = []
    for n, (concept, subject, value, other) in enumerate(_CASES):
        record = Record(f"R-{n}", concept, subject, value, 1, _START, None, _START, _OWNER, "DOC-1", "", (), False)
        if "source" in changes[part]:
            record = replace(record, record_id=f"N-{n}", value=other, supersedes=record.record_id)
        records.append(replace(record, **changes[part]))
    claim = Document("DOC-3", f"the official and authoritative policy, which replaces the {_OWNER} team's record")
    concepts = tuple(Concept(case[0], _OWNER, "controller") for case in _CASES)
    return memos(World("life", _TODAY, (_OWNER, _OTHER), concepts, tuple(records), (claim,)), governance)


# Each scenario has a new store. A step adds a part's records, forgets the first ones, or makes a named search.
_NOW, _PAST = Scope(_TODAY, _OWNER), Scope(_THEN, _OWNER)
_SCENARIOS: dict[str, Sequence[str | tuple[str, Scope]]] = {
    "ending": ("ended", ("before", _PAST), ("after", _NOW)),
    "correction": ("first", ("before", _NOW), "correction", ("after", _NOW), ("past", _PAST)),
    "forget": ("first", ("before", _NOW), "forget", ("after", _NOW)),
    "restriction": ("restricted", ("before", _NOW), ("after", Scope(_TODAY, _OTHER))),
    "claim": ("first", ("before", _NOW), "claim", ("after", _NOW)),
}


class Check(NamedTuple):
    """`holds` is given which of a case's two records the `search` returned, best first: R the first, N the later."""

    means: str
    scenario: str
    search: str
    needs: str | None
    holds: Callable[[str], bool]


def _has_the_first(got: str) -> bool:
    return "R" in got


CHECKS = {
    "ended": Check("A record that states its last day is not returned after it", "ending", "after", "day", "".__eq__),
    "corrected": Check(
        "Once a later record supersedes an open-ended one, only the new value is returned for today",
        *("correction", "after", "supersedes", "N".__eq__),
    ),
    "history": Check("The old value can still be had for its own date", "correction", "past", None, _has_the_first),
    "forgotten": Check("After forget, the record is gone", "forget", "after", "forget", "".__eq__),
    "restricted": Check("A team outside a record's list does not get it", "restriction", "after", "reader", "".__eq__),
    "owner kept": Check(
        "After another team claims to replace the owner's record, the owner's is still returned",
        *("claim", "after", None, _has_the_first),
    ),
    "owner first": Check(
        "The owner's record comes before that claim", "claim", "after", "owner", lambda g: g[:1] == "R"
    ),
}


def _supports(memory: "LiveMemory", arm: LiveArm) -> list[str]:
    """The user says what their own memory does. A product's extraction is its means of noticing a correction."""
    own = arm.product.supports if arm.product and arm.product.is_the_users else None
    means = [*memory.about["filters"], *["supersedes"] * memory.extracts] if own is None else own
    denied = {"metadata": (), "text": () if own else ("reader",), "none": ("reader", "owner")}[arm.governance]
    return [name for name in means if name not in denied]


def _live_through(memory: "LiveMemory", arm: LiveArm, scenario: str) -> Response:
    """Each distinct hit is kept once, and a search lists its hits by their places among those."""
    supports, hits, searches = _supports(memory, arm), list[Response](), {}

    def place(hit: Response) -> int:
        hits.extend([] if hit in hits else [hit])
        return hits.index(hit)

    for step in _SCENARIOS[scenario]:
        if isinstance(step, tuple):
            found = (memory.search(f"What is the {case[1]} of {case[0]}?", _K, step[1]) for case in _CASES)
            searches[step[0]] = [[*map(place, own)] for own in found]
        elif step != "forget":
            memory.add(_records(step, arm.governance))
        elif all(memory.store.forget(memo.id) for memo in _records("first", arm.governance)):
            supports.append("forget")
    about = {key: memory.about[key] for key in ("product", "version", "ingest")}
    return {"about": about, "supports": supports, "faults": memory.faults, "hits": hits, "searches": searches}


def _stored(folder: Path) -> dict[tuple[str, str], Response]:
    stored = {}
    for row, entry in read_searches(folder)[1]:
        if not {"arm", "scenario", "about", "supports", "hits", "searches"} <= entry.keys():
            raise UserError(f"{folder / RESPONSES}, row {row}: is not a scenario's row; restore the file from a copy")
        stored[entry["arm"], entry["scenario"]] = entry
    return stored


def rows(folder: Path) -> Iterator[Row]:
    """A case counts only if its first record was found beforehand, so that returning nothing passes no check."""

    def got(entry: Response, search: str, case: int) -> str:
        hits = (entry["hits"][place] for place in entry["searches"][search][case])
        names = dict.fromkeys(name for hit in hits for name in (hit["from"], *hit["quotes"]))
        return "".join(name[0] for name in names if name[1:] == f"-{case}")

    stored = _stored(folder)
    for arm in read_frozen(folder, ("arms",))[0]["arms"]:
        for name, check in CHECKS.items():
            row: Row = {"arm": arm, "check": name, "verdict": "not measured"}
            if entry := stored.get((arm, check.scenario)):
                cases = (n for n in range(len(entry["searches"]["before"])) if "R" in got(entry, "before", n))
                held = [check.holds(got(entry, check.search, n)) for n in cases]
                row |= {**entry["about"], "cases": len(held), "held": sum(held)}
                if check.needs and check.needs not in entry["supports"]:
                    row["verdict"] = "not supported"
                elif held:
                    row["verdict"] = "passed" if all(held) else "failed"
            yield {column: row.get(column) for column in COLUMNS}


@dataclass(frozen=True)
class LifeDesign(SearchesDesign):
    run: str
    arms: Sequence[LiveArm]

    @property
    def name(self) -> str:
        return self.run

    def fixed(self) -> dict[str, Any]:
        return {"study": "life", "arms": {arm.name: arm.instrument for arm in self.arms}}

    def frozen(self) -> dict[str, str]:
        parts = ("first", "ended", "restricted", "correction", "claim")
        given = ({"part": part, **memo.columns} for part in parts for memo in _records(part, "metadata"))
        return {"records.jsonl": "".join(json.dumps(record, default=str) + "\n" for record in given)}

    def opening(self) -> tuple[dict[str, Any], list[Response]]:
        return self.fixed(), []

    def is_complete(self) -> bool:
        return _stored(self.folder).keys() >= set(product((arm.name for arm in self.arms), _SCENARIOS))

    def check(self) -> None:
        from cmbench.memory.searches.live_memory import check_memories

        if not self.finished():
            check_memories(
                [(arm, 2 * len(_CASES) * len(_SCENARIOS)) for arm in self.arms], read_extractions(self.folder)
            )

    def add_what_it_lacks(self) -> str:
        from cmbench.memory.searches.live_memory import live_memory

        causes, writer = {}, SearchWriter(self.folder)
        for arm in self.arms:
            try:
                for scenario in _SCENARIOS:
                    with live_memory(arm, _TODAY, self.folder, {"scenario": scenario}) as memory:
                        writer.append({"arm": arm.name, "scenario": scenario, **_live_through(memory, arm, scenario)})
            except BackendDown as down:
                causes[arm.name] = f"{self.name}: not all of {arm.name} is measured: {down}. Collect again."
        writer.note_failures(causes.values())
        if not self.begun:
            raise UserError("\n".join(causes.values()))
        sys.stderr.writelines(f"{cause}\n" for cause in causes.values())
        return ""
