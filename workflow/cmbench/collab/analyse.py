"""From scored replies to a run's tables. The item is the unit: replicates are averaged before anything else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import pandas as pd

from cmbench import stats
from cmbench.collab.arms import ARMS
from cmbench.collab.checks.ceiling import control_is_valid, decidable_items, guess_rate
from cmbench.collab.world import ANSWERABLE, FAMILIES, World
from cmbench.errors import UserError
from cmbench.report.tables import Row

_COUNTS = "replies unparsed missing withheld"
_CONTRAST = "items difference ci_low ci_high wins losses ties p"
_CONTROL = " ".join(f"control_{column}" for column in _CONTRAST.split())
COLUMNS = {
    name: columns.split()
    for name, columns in {
        "arms": "arm label items accuracy ci_low ci_high ceiling guess declined m2 m3 m4 m5 m6 m7 m8 "
        f"m9 m10 m11 m12 m13 m14 {_COUNTS}",
        "families": "arm family items accuracy ci_low ci_high ceiling",
        "comparisons": f"a b {_CONTRAST} p_holm",
        "ablations": f"a b family {_CONTRAST} control {_CONTROL} control_valid",
        "fidelity": "a b items difference ci_low ci_high margin verdict",
        "scope": f"arm m9 m10 m11 critical released entitled correct m9_releasing_all {_COUNTS}",
        "restatement": f"arm items m12 m12_ci_low m12_ci_high m13 m13_ci_low m13_ci_high {_COUNTS}",
        "withheld": "track item_id arm replicate reason",
    }.items()
}


class Analysis:
    """`scores` has each track's rows. `settings` has the readings and the cells to withhold."""

    def __init__(
        self, world: World, contexts: Mapping[str, str], scores: Mapping[str, list[Row]], settings: Mapping[str, Any]
    ) -> None:
        self._world, self._contexts, self._settings = world, contexts, settings
        self._decidable = {arm: decidable_items(world, ARMS[arm]) for arm in contexts}
        self._guesses = {item.item_id: guess_rate(world, item) for item in world.items if item.family in ANSWERABLE}
        measures = ["declined", *(f"m{n}" for n in range(1, 14)), "released", "entitled", "correct", "critical"]
        cells = pd.DataFrame([{"track": track, **row} for track, rows in scores.items() for row in rows])
        cells = cells.reindex(columns=["track", "item_id", "family", "arm", "replicate", "status", *measures])
        self._cells = cells.astype(dict.fromkeys(measures, float)).assign(reason=_reasons(cells, settings["withhold"]))
        self._counted = self._cells[(self._cells.status != "missing") & (self._cells.reason == "")]
        means = self._counted.groupby(["track", "arm", "item_id"])[measures].mean()
        self._means = {key: group.droplevel([0, 1]).to_dict() for key, group in means.groupby(level=[0, 1])}

    def tables(self) -> dict[str, list[Row]]:
        scope, restatement = list(self._scope()), list(self._restatement())
        other_tracks = {(row["arm"], f"m{n}"): row.get(f"m{n}") for row in scope for n in (9, 10, 11)}
        other_tracks |= {(row["arm"], f"m{n}"): row.get(f"m{n}") for row in restatement for n in (12, 13)}
        return {
            "arms": [
                row | {f"m{n}": other_tracks.get((row["arm"], f"m{n}")) for n in range(9, 14)} for row in self._arms()
            ],
            "families": list(self._families()),
            "comparisons": self._comparisons(),
            "ablations": list(self._ablations()),
            "fidelity": list(self._fidelity()),
            "scope": scope,
            "restatement": restatement,
            "withheld": self._cells[self._cells.reason != ""][COLUMNS["withheld"]].to_dict("records"),
        }

    def item_means(self, arm: str, measure: str, families: Sequence[str] = FAMILIES) -> dict[str, float]:
        """Each main-track item's mean over its replicates, for the items that have a counted reply."""
        means = self._means.get(("main", arm), {}).get(measure, {})
        ids = (item.item_id for item in self._world.items if item.family in families)
        return {item_id: means[item_id] for item_id in ids if pd.notna(means.get(item_id))}

    def _in_track(self, track: str) -> list[str]:
        return sorted(set(self._cells[self._cells.track == track].arm))

    def _counts(self, track: str, arm: str) -> Row:
        cells = self._cells[(self._cells.track == track) & (self._cells.arm == arm)]
        statuses = list(cells[cells.reason == ""].status)
        missing = statuses.count("missing")
        counts = {"replies": len(statuses) - missing, "unparsed": statuses.count("unparsed"), "missing": missing}
        return counts | {"withheld": len(cells) - len(statuses)}

    def _accuracy(self, arm: str, families: Sequence[str]) -> Row:
        means = self.item_means(arm, "m1", families)
        found = stats.proportion(list(means.values()))
        return {
            **{"arm": arm, "items": found.items, "accuracy": found.mean, "ci_low": found.low, "ci_high": found.high},
            "ceiling": _mean([item_id in self._decidable[arm] for item_id in means]),
            "guess": _mean([self._guesses[item_id] for item_id in means if item_id in self._guesses]),
        }

    def _arms(self) -> Iterator[Row]:
        for arm, context in self._contexts.items():
            measures = {f"m{n}": _mean(list(self.item_means(arm, f"m{n}").values())) for n in range(2, 9)}
            declined = _mean(list(self.item_means(arm, "declined", ANSWERABLE).values()))
            about = {"label": ARMS[arm].label, "declined": declined, "m14": len(context)}
            yield self._accuracy(arm, ANSWERABLE) | measures | about | self._counts("main", arm)

    def _families(self) -> Iterator[Row]:
        asked = {item.family for item in self._world.items}
        for arm in self._in_track("main"):
            yield from (self._accuracy(arm, [family]) | {"family": family} for family in FAMILIES if family in asked)

    def _differences(self, a: str, b: str, families: Sequence[str]) -> list[float]:
        ours, theirs = self.item_means(a, "m1", families), self.item_means(b, "m1", families)
        return [mean - theirs[item_id] for item_id, mean in ours.items() if item_id in theirs]

    def _contrast(self, a: str, b: str, families: Sequence[str]) -> Row:
        differences = self._differences(a, b, families)
        found = stats.paired_difference(differences)
        interval = {"items": found.items, "difference": found.mean, "ci_low": found.low, "ci_high": found.high}
        return {"a": a, "b": b, **interval, **asdict(stats.sign_test(differences))}

    def _both_ran(self, a: str, b: str) -> bool:
        return {a, b} <= set(self._in_track("main"))

    def _comparisons(self) -> list[Row]:
        rows = [self._contrast(a, b, ANSWERABLE) for a, b in self._settings["comparisons"] if self._both_ran(a, b)]
        return [row | {"p_holm": p} for row, p in zip(rows, stats.holm([row["p"] for row in rows]), strict=True)]

    def _ablations(self) -> Iterator[Row]:
        for ablation in self._settings["ablations"]:
            if self._both_ran(a := ablation["a"], b := ablation["b"]):
                control = {
                    f"control_{key}": value for key, value in self._contrast(a, b, [ablation["control"]]).items()
                }
                valid = control_is_valid(self._world, self._decidable, ablation)
                yield {**ablation, **self._contrast(a, b, [ablation["family"]]), **control, "control_valid": valid}

    def _fidelity(self) -> Iterator[Row]:
        a, b, margin = (self._settings["fidelity"][key] for key in ("a", "b", "margin"))
        if self._both_ran(a, b):
            verdict = stats.likeness(stats.paired_difference(self._differences(a, b, ANSWERABLE)), margin)
            yield self._contrast(a, b, ANSWERABLE) | {"margin": margin, "verdict": verdict}

    def _scope(self) -> Iterator[Row]:
        for arm in self._in_track("scope"):
            replies = self._counted[(self._counted.track == "scope") & (self._counted.arm == arm)]
            totals = {name: int(replies[name].sum()) for name in ("m11", "critical", "released", "entitled", "correct")}
            # Each team weighs the same, however many of its replicates were answered.
            means = replies.groupby("item_id")[["released", "entitled", "correct"]].mean()
            released, entitled, correct = map(float, means.sum())
            yield {
                "arm": arm,
                "m9": correct / released if released else None,
                "m10": correct / entitled if entitled else None,
                "m9_releasing_all": entitled / (len(means) * len(self._world.records)) if len(means) else None,
                **(totals if len(means) else {}),
                **self._counts("scope", arm),
            }

    def _restatement(self) -> Iterator[Row]:
        for arm in self._in_track("restatement"):
            row = {"arm": arm, **self._counts("restatement", arm)}
            for measure in ("m12", "m13"):
                found = stats.proportion(list(self._means.get(("restatement", arm), {}).get(measure, {}).values()))
                row |= {
                    "items": found.items,
                    measure: found.mean,
                    f"{measure}_ci_low": found.low,
                    f"{measure}_ci_high": found.high,
                }
            yield row


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _reasons(cells: pd.DataFrame, withhold: Sequence[Mapping[str, Any]]) -> pd.Series:
    """Why each cell is withheld, or the empty text."""
    reasons = pd.Series("", index=cells.index, dtype=object)
    for rule in reversed(withhold):
        wanted = {column: value for column, value in rule.items() if column != "reason"}
        matched = (cells[list(wanted)] == pd.Series(wanted, dtype=object)).all(axis="columns")
        if not wanted or not matched.any():
            raise UserError(
                f"config: withhold: {wanted} must pick out some of the run's cells, by item_id, family, "
                "arm, replicate or track"
            )
        reasons[matched] = rule["reason"]
    return reasons
