"""Tables of a run's live arms: what each memory kept of the records, and at which step a wrong answer arose."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean, median

from cmbench.collab.arms.ceiling import decidable_items
from cmbench.collab.ask.frozen import Frozen, within
from cmbench.collab.layout import LOST_AT
from cmbench.collab.retrieval.hit_matching import Hits, holds_owner, holds_record, is_of, misleading, states, untraced
from cmbench.collab.retrieval.track import needed
from cmbench.collab.world import Item, Record
from cmbench.collab.world.families import family_of, is_answerable
from cmbench.memory.searches.live_format import CUT, frozen_searches, tokens_in, within_budget
from cmbench.models.buying.prices import spent
from cmbench.report.tables import Row
from cmbench.runs.folder import Response, Run, read_extractions
from cmbench.runs.instrument import Cell

NEVER_STORED, NOT_RETURNED, UNDECIDED, MISREAD = LOST_AT
FATES = ("kept", "changed", "lost", "untraced")
_COUNTED = {place.replace(" ", "_"): place for place in LOST_AT}
_METADATA = re.compile(r' \{"owner":".*,"release_to":".*"\}$')  # ours, as it follows a hit's text
COLUMNS = {
    "memories": (
        *(
            "arm",
            "product",
            "version",
            "ingest",
            "extractor",
            "governance",
            "filters",
            "searches",
            "hits",
            "context_tokens",
        ),
        *("trimmed", "search_seconds", "ingest_seconds", "wrong", *_COUNTED, "records", *FATES),
        *("value_changed", "extractions", "cut_off", "usd", "stores", "repeated", "recall_low", "recall_high"),
    ),
    "losses": ("item_id", "family", "arm", "replicate", "lost_at", "why"),
    "fates": ("arm", "record_id", "fate", "lacks", "fault", "ours", "theirs"),
}


class _Store:
    """One arm's store of one organisation. `rows` are by item, and under no item is what the store held."""

    def __init__(self, frozen: Frozen, organisation: str, arm: str, rows: dict[str, Response], tokens: int) -> None:
        self.world, self._organisation, self._arm = frozen.organisations[organisation], organisation, arm
        self.held, self.searches, shape = rows.pop(""), rows, frozen.shapes[arm]
        self.shown = {item_id: within_budget(row["hits"], tokens) for item_id, row in rows.items()}
        self._governed = shape.classes != shape.ungoverned
        self._decidable = decidable_items(self.world, shape)
        self._without_owner = decidable_items(self.world, replace(shape, classes=shape.ungoverned))

    def loss(self, item: Item) -> tuple[str, str]:
        """Return the earliest step at which something that the item needs was lost, and the reason."""
        world, family = self.world, family_of(self.world, item)
        if item.item_id not in self._decidable:
            return NEVER_STORED, f"the arm is not given {'a field that it needs' if self._governed else 'the owner'}"
        records = [] if family.rests_on == "owner" else needed(world, item)
        wanted = {record.record_id: partial(holds_record, record) for record in records}
        if family.judged_as == "document":
            wanted[f"the source of {records[0].record_id}"] = partial(_holds_source, records[0])
        if by_owner := item.item_id not in self._without_owner:
            wanted[f"the owner of {item.concept}"] = partial(holds_owner, world, item.concept)
        found = (self._place(name, holds, item.item_id) for name, holds in wanted.items())
        place, why = min(found, key=lambda loss: LOST_AT.index(loss[0]))
        if place == MISREAD and (
            doubt := misleading(world, item, records, self.shown[item.item_id], by_owner=by_owner)
        ):
            return UNDECIDED, f"{doubt}, which may have misled the model"
        return place, why or f"the model was shown {' and '.join(wanted)}"

    def _place(self, name: str, holds: Callable[[Hits], bool | None], item_id: str) -> tuple[str, str]:
        if shown := holds(self.shown[item_id]):
            return MISREAD, ""
        if shown is None:
            return UNDECIDED, f"{name} may have come back in other words"
        if holds(self.searches[item_id]["hits"]) is not False:
            return NOT_RETURNED, f"{name} came back beyond the token budget"
        if (held := holds(self.held["hits"])) is None:
            return UNDECIDED, f"{name} did not come back, and may be stored in other words"
        if held:
            return NOT_RETURNED, f"{name} is stored, and did not come back"
        return NEVER_STORED, f"no search found {name}, not even by the record's own words"

    def recalled(self) -> Iterator[bool]:
        """Yield for each answerable item whether its deciding record was within the budget."""
        for item in (item for item in self.world.items if family_of(self.world, item).answerable):
            yield bool(holds_record(needed(self.world, item)[0], self.shown[item.item_id]))

    def fates(self) -> Iterator[Row]:
        filed, vague = defaultdict[str, list[Response]](list), any(map(untraced, self.held["hits"]))
        for hit in self.held["hits"]:
            for name in {hit["from"], *hit["quotes"]}:
                filed[name].append(hit)
        for record in self.world.records:
            fields = {name: getattr(record, name) for name in ("value", "team", "valid_from", "valid_to", "source")}
            texts = [hit["text"] for hit in filed[record.record_id] if is_of(record, hit)]
            theirs, said = " | ".join(texts), " | ".join(_METADATA.sub("", text) for text in texts)
            lacks = [name for name, value in fields.items() if value and not states(said, value)]
            own = [{"text": theirs, "from": record.record_id, "quotes": [record.record_id]}]
            lacks += ["owner"] if self._governed and not holds_owner(self.world, record.concept, own) else []
            yield {
                **{"arm": self._arm, "record_id": within(self._organisation, record.record_id)},
                "fate": ("changed" if lacks else "kept") if theirs else "untraced" if vague else "lost",
                **{"lacks": " ".join(lacks) if theirs else None, "fault": self.held["faults"].get(record.record_id)},
                **{"ours": record.value, "theirs": theirs},
            }


def _holds_source(record: Record, hits: Hits) -> bool | None:
    return holds_record(record, hits) and any(states(hit["text"], record.source) for hit in hits)


def tables(run: Run, frozen: Frozen, scores: Sequence[Row], withheld: Sequence[Row]) -> dict[str, list[Row]]:
    """Return the rows of memories.csv, losses.csv and fates.csv, from the main track's `scores`.

    A loss is a wrong answer to one of the items that accuracy counts.
    """
    rows = defaultdict[tuple[str, int, str], dict[str, Response]](dict)
    for row in frozen_searches(run):
        rows[row["arm"], row["number"], row["organisation"]][row["item_id"]] = row

    def filled(arm: str, number: int) -> dict[str, _Store]:
        tokens = run.manifest["live"]["tokens"]
        return {name: _Store(frozen, name, arm, rows[arm, number, name], tokens) for name in frozen.organisations}

    arms = run.manifest.get("live_arms", {})
    every = {arm: [filled(arm, n + 1) for n in range(run.manifest["live"]["stores"])] for arm in arms}
    stores = {arm: own[0] for arm, own in every.items()}
    items, left_out = {name: (at, item) for name, at, item in frozen.items()}, set(map(Cell.of, withheld))
    losses = []
    for row in scores:
        wrong = row["arm"] in stores and is_answerable(row["family"]) and row["m1"] == 0
        if wrong and Cell.of({"track": "main", **row}) not in left_out:
            organisation, item = items[row["item_id"]]
            losses.append(row | dict(zip(("lost_at", "why"), stores[row["arm"]][organisation].loss(item), strict=True)))
    fates = {arm: [row for store in own.values() for row in store.fates()] for arm, own in stores.items()}
    return {
        "memories": [
            _summary(run, arm, [*stores[arm].values()], losses, fates[arm]) | _repeatability(every[arm]) for arm in arms
        ],
        "losses": losses,
        "fates": [row for own in fates.values() for row in own if row["fate"] != "kept" or row["fault"]],
    }


def _repeatability(numbered: Sequence[Mapping[str, _Store]]) -> Row:
    """Return how many searches gave the same hits in all of an arm's stores, and the range of their recall."""
    texts = ([[h["text"] for h in hits] for s in own.values() for hits in s.shown.values()] for own in numbered)
    repeated = sum(all(other == first for other in others) for first, *others in zip(*texts, strict=True))
    found = ([recalled for store in own.values() for recalled in store.recalled()] for own in numbered)
    recalls = [fmean(own) for own in found if own]
    ends = {"recall_low": min(recalls, default=None), "recall_high": max(recalls, default=None)}
    return {"stores": len(numbered), "repeated": repeated if len(numbered) > 1 else None, **ends}


def _summary(run: Run, arm: str, stores: Sequence[_Store], losses: Sequence[Row], fates: Sequence[Row]) -> Row:
    searches = [(row, store.shown[item_id]) for store in stores for item_id, row in store.searches.items()]
    about, paid = stores[0].held["about"], [entry for entry in read_extractions(run.folder) if entry["arm"] == arm]
    lost, kept = Counter(row["lost_at"] for row in losses if row["arm"] == arm), Counter(row["fate"] for row in fates)
    return {
        **{"arm": arm, **{key: about[key] for key in ("product", "version", "ingest")}},
        "extractor": about.get("extractor", {}).get("model"),
        "governance": run.manifest["live_arms"][arm]["governance"],
        "filters": "day" if run.manifest["live"]["filters"] and "day" in about["filters"] else "none",
        **{"searches": len(searches), "hits": fmean(len(shown) for _, shown in searches)},
        "context_tokens": round(fmean(tokens_in(hit["text"] for hit in shown) for _, shown in searches)),
        "trimmed": sum(row["hits"] != shown for row, shown in searches),
        "search_seconds": median(row["seconds"] for row, _ in searches),
        "ingest_seconds": sum(store.held["seconds"] for store in stores),
        **{"wrong": lost.total(), **{column: lost[place] for column, place in _COUNTED.items()}},
        **{"records": len(fates), **{fate: kept[fate] for fate in FATES}},
        "value_changed": sum("value" in (row["lacks"] or "").split() for row in fates),
        **{"extractions": len(paid), "cut_off": sum(row["fault"] == CUT for row in fates), "usd": spent(paid)},
    }
