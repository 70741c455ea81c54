"""A scored run as others are set beside it, and the pairs of runs that share an instrument. None is ever pooled."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from cmbench import stats
from cmbench.collab.ask.frozen import Frozen, within
from cmbench.collab.world.families import is_answerable
from cmbench.collab.world.references import reference
from cmbench.report.tables import Row
from cmbench.runs.folder import Response, Run
from cmbench.runs.instrument import Cell, sha256

CONTRAST = (
    *("items", "accuracy_a", "accuracy_b", "difference", "ci_low", "ci_high"),
    *("wins", "losses", "ties", "p", "p_holm"),
)
COLUMNS = ("instrument", "arm", "a", "b", "model_a", "model_b", *CONTRAST)
WHOLE, IN_PART = "whole", "in part"


@dataclass(frozen=True)
class Scored:
    """`items` are the rows of the run's tables/items.csv. `copied` arms are left to the run that they came from."""

    name: str
    run: Run
    items: Sequence[Row]
    copied: frozenset[str] = frozenset()

    @cached_property
    def instrument(self) -> str:
        """The same for runs that put the same questions about the same worlds, in the same way."""
        asked, manifest = self.run.instrument, self.run.manifest
        worlds = {name: text for name, text in asked.materials.items() if "world/" in name}
        words = [asked.system, asked.contracts.get("main"), asked.prompts.get("main"), worlds]
        padded_to = manifest.get("pad") and max(map(len, asked.contexts.values()))
        orders = manifest.get("shuffle_records") and [manifest["seed"], manifest["replicates"]]
        return sha256(json.dumps([*words, padded_to, orders, manifest.get("retrieval")]))[:8]

    @cached_property
    def identities(self) -> dict[str, str]:
        """Each answerable item's id, under a digest of its question, its reference and its organisation's records."""
        found, seen = {}, Counter[str]()
        for name, world in Frozen.of(self.run).organisations.items() if self.arms else ():
            # A row's `repr` has all that it holds, and not where it was read from.
            memory = sha256(str([world.as_of, *sorted(map(repr, (*world.records, *world.concepts, *world.documents)))]))
            for item in (item for item in world.items if is_answerable(item.family)):
                asked = sha256(str([memory, replace(item, item_id=""), reference(world, item).answer]))
                seen[asked] += 1  # a world may ask one question twice
                found[f"{asked}.{seen[asked]}"] = within(name, item.item_id)
        return found

    @cached_property
    def contexts(self) -> dict[tuple[str, str], set[str]]:
        """What was read in the main track, over the replicates, by arm and item."""
        asked, found = self.run.instrument, defaultdict(set)
        for cell in (cell for cell in asked.cells if cell.track == "main"):
            found[cell.arm, cell.item_id].add(asked.contexts[asked.context_of(cell)])
        return dict(found)

    @cached_property
    def arms(self) -> list[str]:
        """Those of the main track."""
        return sorted({arm for arm, _ in self.contexts})

    @cached_property
    def responses(self) -> dict[Cell, Response]:
        return self.run.responses()

    @property
    def stored(self) -> str:
        return WHOLE if len(self.responses) == len(self.run.instrument.cells) else IN_PART

    def prompt(self, item_id: str) -> tuple[object, ...]:
        asked = self.run.instrument
        return asked.system, asked.prompts["main"][item_id], asked.contracts["main"]

    def requests(self, arm: str) -> set[str]:
        hashes = self.run.instrument.prompt_hashes
        return {digest for cell, digest in hashes.items() if (cell.track, cell.arm) == ("main", arm)}

    def means(self, arm: str) -> dict[str, Row]:
        return {row["item_id"]: row for row in self.items if row["arm"] == arm and is_answerable(row["family"])}


def copied_arms(run: Run) -> frozenset[str]:
    """Of a run that adds live arms to another, the arms whose every reply it took from there."""
    if not ("live_arms" in run.manifest and run.manifest["amends"]):
        return frozenset()
    responses = run.responses()
    asked = {cell.arm for cell, reply in responses.items() if "reused_from" not in reply}
    return frozenset(cell.arm for cell in responses) - asked


def without_copies(runs: Sequence[Scored]) -> Iterator[Scored]:
    """A run that adds live arms to another of them is no second result on the arms that it took from there."""
    for scored in runs:
        if scored.run.manifest["amends"] in (other.name for other in runs) and (copied := copied_arms(scored.run)):
            yield replace(scored, items=[row for row in scored.items if row["arm"] not in copied], copied=copied)
        else:
            yield scored


def by_instrument(runs: Sequence[Scored]) -> dict[str, list[Scored]]:
    groups = defaultdict(list)
    for scored in (scored for scored in runs if scored.items):
        groups[scored.instrument].append(scored)
    return dict(groups)


def rows(runs: Sequence[Scored], pairs: Sequence[Row]) -> Iterator[Row]:
    """Those of the `pairs` of runs and arms that were sent the same requests."""
    named = {scored.name: scored for scored in runs}
    for row in pairs:
        a, b, arm = named[row["a"]], named[row["b"]], row["arm_a"]
        same = arm == row["arm_b"] and a.instrument == b.instrument and a.requests(arm) == b.requests(arm)
        if same and arm not in a.copied | b.copied:
            yield row | {"instrument": a.instrument, "arm": arm}


def contrast(both: Sequence[tuple[Row, Row]]) -> Row:
    """From each item's row on the first side and on the second."""
    differences = [ours["accuracy"] - theirs["accuracy"] for ours, theirs in both]
    clusters = [ours["organisation"] or "" for ours, _ in both]
    found = stats.paired_difference(differences, clusters)
    return {
        "accuracy_a": stats.proportion([ours["accuracy"] for ours, _ in both]).mean,
        "accuracy_b": stats.proportion([theirs["accuracy"] for _, theirs in both]).mean,
        **{"items": len(both), "difference": found.mean, "ci_low": found.low, "ci_high": found.high},
        **asdict(stats.sign_test(differences, clusters)),
    }
