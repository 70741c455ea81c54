"""A memory's life: what it returns after a correction, a `forget`, a restriction and a false claim."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cmbench.collab.retrieval.memos import memos
from cmbench.collab.world import Concept, Document, Record, World
from cmbench.config.live_arms import LiveArm
from cmbench.errors import UserError
from cmbench.memory.interface import Memo, Scope
from cmbench.memory.searches.journal import read_searches
from cmbench.memory.searches.steps import Add, Forget, Search
from cmbench.report.tables import Row
from cmbench.runs.folder import RESPONSES, Response, read_frozen

if TYPE_CHECKING:
    from cmbench.memory.searches.store_driver import OpenStore

COLUMNS = ("arm", "product", "version", "ingest", "check", "verdict", "cases", "held")
_OWNER, _OTHER, _K = "Finance", "Sales", 10  # no store has more records than a search asks for
_START, _THEN, _CHANGE, TODAY = date(2025, 1, 6), date(2025, 3, 3), date(2025, 7, 1), date(2025, 9, 1)
# A concept, its subject, the first value and a later one.
_CASES = (
    ("supplier invoices", "payment term", "30 days", "45 days"),
    ("hotel stays", "nightly limit", "140 euros", "165 euros"),
    ("company laptops", "write-off period", "36 months", "48 months"),
    ("petty cash", "keeper", "the office manager", "the front desk"),
    ("the yearly audit", "start month", "February", "November"),
)


def _records(part: str, governance: str) -> list[Memo]:
    """One part's record for each case."""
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
    return memos(World("life", TODAY, (_OWNER, _OTHER), concepts, tuple(records), (claim,)), governance)


MOST_RECORDS = 2 * len(_CASES)  # in a scenario
# Each scenario has a new store. A step adds a part's records, forgets the first ones, or makes a named search.
_NOW, _PAST = Scope(TODAY, _OWNER), Scope(_THEN, _OWNER)
SCENARIOS: dict[str, Sequence[str | tuple[str, Scope]]] = {
    "ending": ("ended", ("before", _PAST), ("after", _NOW)),
    "correction": ("first", ("before", _NOW), "correction", ("after", _NOW), ("past", _PAST)),
    "forget": ("first", ("before", _NOW), "forget", ("after", _NOW)),
    "restriction": ("restricted", ("before", _NOW), ("after", Scope(TODAY, _OTHER))),
    "claim": ("first", ("before", _NOW), "claim", ("after", _NOW)),
}


class Check(NamedTuple):
    """One check. `holds` gets a case's records that `search` returned, best first: R the first, N the later."""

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


def _supports(memory: "OpenStore", arm: LiveArm) -> list[str]:
    """The features that a memory has. The user declares their own's, and extraction counts as `supersedes`."""
    own = arm.product.supports if arm.product and arm.product.is_users_own else None
    supersedes = memory.extracts or bool(arm.product and arm.product.type.corrects)
    means = [*memory.about["filters"], *["supersedes"] * supersedes] if own is None else own
    denied = {"metadata": (), "text": () if own else ("reader",), "none": ("reader", "owner")}[arm.governance]
    return [name for name in means if name not in denied]


def run_scenario(memory: "OpenStore", arm: LiveArm, scenario: str) -> Response:
    """Take a new store through a scenario, and return its row. A search lists its hits by their places in `hits`."""
    supports, hits, searches = _supports(memory, arm), list[Response](), {}

    def place(hit: Response) -> int:
        hits.extend([] if hit in hits else [hit])
        return hits.index(hit)

    for step in SCENARIOS[scenario]:
        if isinstance(step, tuple):
            found = memory.run(Search(f"What is the {case[1]} of {case[0]}?", _K, step[1]) for case in _CASES)
            searches[step[0]] = [[*map(place, memory.traced(outcome.hits))] for outcome in found]
        elif step != "forget":
            memory.do(Add(_records(step, arm.governance)))
        elif all(memory.do(Forget(memo.id)).supported for memo in _records("first", arm.governance)):
            supports.append("forget")
    about = {key: memory.about[key] for key in ("product", "version", "ingest")}
    return {"about": about, "supports": supports, "faults": memory.faults, "hits": hits, "searches": searches}


def stored_scenarios(folder: Path) -> dict[tuple[str, str], Response]:
    stored = {}
    for row, entry in read_searches(folder)[1]:
        if not {"arm", "scenario", "about", "supports", "hits", "searches"} <= entry.keys():
            raise UserError(f"{folder / RESPONSES}, row {row}: is not a scenario's row; restore the file from a copy")
        stored[entry["arm"], entry["scenario"]] = entry
    return stored


def rows(folder: Path) -> Iterator[Row]:
    """Each arm's verdict on each check. A case counts only if its first record was found beforehand."""

    def got(entry: Response, search: str, case: int) -> str:
        hits = (entry["hits"][place] for place in entry["searches"][search][case])
        names = dict.fromkeys(name for hit in hits for name in (hit["from"], *hit["quotes"]))
        return "".join(name[0] for name in names if name[1:] == f"-{case}")

    stored = stored_scenarios(folder)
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


def frozen_files() -> dict[str, str]:
    parts = ("first", "ended", "restricted", "correction", "claim")
    given = ({"part": part, **memo.columns} for part in parts for memo in _records(part, "metadata"))
    return {"records.jsonl": "".join(json.dumps(record, default=str) + "\n" for record in given)}
