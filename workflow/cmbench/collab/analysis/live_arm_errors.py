"""Tables of a run's live arms: what each memory kept of the records, and at which step a wrong answer arose."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from statistics import fmean, median

from cmbench.collab.arms.ceiling import decidable_items
from cmbench.collab.ask.frozen import Frozen, within
from cmbench.collab.layout import LOST_AT
from cmbench.collab.retrieval import live_arms
from cmbench.collab.retrieval.hit_matching import Hits, Passage, Reader, Reading, is_of, states, untraced
from cmbench.collab.retrieval.track import needed
from cmbench.collab.retrieval.wording import normalised
from cmbench.collab.world import Item, Record
from cmbench.collab.world.families import family_of, is_answerable
from cmbench.memory.searches.live_format import CUT, frozen_searches, tokens_in, within_budget
from cmbench.models.prices import spent
from cmbench.report.tables import Row
from cmbench.runs.folder import Response, Run, read_extractions
from cmbench.runs.instrument import Cell, Instrument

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
    """One arm's store of one organisation. `rows` are by item, and under no item is every hit that the store gave."""

    def __init__(self, frozen: Frozen, reader: Reader, organisation: str, arm: str, rows: dict[str, Response]) -> None:
        self.world, self._reader, self._organisation, self._arm = reader.world, reader, organisation, arm
        self.held, self.searches, shape, self._k = rows.pop(""), rows, frozen.shapes[arm], frozen.live.k
        self.shown = {item_id: within_budget(row["hits"], frozen.live.tokens) for item_id, row in rows.items()}
        self._extracts, self._governed = self.held["about"]["ingest"] == "llm", shape.classes != shape.ungoverned
        self._decidable = decidable_items(self.world, shape)
        self._without_owner = decidable_items(self.world, replace(shape, classes=shape.ungoverned))

    def loss(self, item: Item) -> tuple[str, str]:
        """Return the earliest step at which something that the item needs was lost, and the reason."""
        world, family = self.world, family_of(self.world, item)
        if item.item_id not in self._decidable:
            return NEVER_STORED, f"the arm is not given {'a field that it needs' if self._governed else 'the owner'}"
        records = [] if family.rests_on == "owner" else needed(world, item)
        wanted: dict[str, Callable[[Reading], bool]] = {r.record_id: partial(_has_record, r) for r in records}
        if family.judged_as == "document":
            wanted[f"the source of {records[0].record_id}"] = partial(Reading.has_source, record=records[0])
        if by_owner := item.item_id not in self._without_owner:
            wanted[f"the owner of {item.concept}"] = lambda r: world.owners[item.concept] in r.owners(item.concept)
        reading = self._reader.read(self.shown[item.item_id], self._k)
        if missed := [self._place(name, holds, item) for name, holds in wanted.items() if not holds(reading)]:
            return min(missed, key=lambda loss: LOST_AT.index(loss[0]))
        if doubt := next(reading.lacks(item, by_owner=by_owner), None):
            return UNDECIDED, f"{doubt}, which may have misled the model"
        if reworded := [record.record_id for record in records if record.record_id not in reading.quoted]:
            return UNDECIDED, f"{reworded[0]} came back in other words"
        return MISREAD, f"the model was shown {' and '.join(wanted)}"

    def _place(self, name: str, holds: Callable[[Reading], bool], item: Item) -> tuple[str, str]:
        """Return where something that the model was not shown was lost."""
        hits = self.searches[item.item_id]["hits"]
        if holds(self._reader.read(hits, self._k)):
            return NOT_RETURNED, f"{name} came back beyond the token budget"
        if holds(self._reader.read(hits)):
            return NOT_RETURNED, f"{name} came back after the first {self._k} records"
        if any(not passage.records for passage in self._reader.read([*filter(untraced, hits)]).passages):
            return UNDECIDED, f"{name} may have come back in other words"
        if holds(self._reader.read(self.held["hits"])):
            return NOT_RETURNED, f"{name} is stored, and did not come back"
        if self._is_lost(name):
            return NEVER_STORED, f"no search found {name}, not even by the record's own words"
        return NOT_RETURNED, f"{name} did not come back, and whether it is stored is not known"

    @cached_property
    def _filed(self) -> dict[str, list[Response]]:
        """The hits that are about each record."""
        filed, records = defaultdict[str, list[Response]](list), {r.record_id: r for r in self.world.records}
        for hit in self.held["hits"]:
            for name in {hit["from"], *hit["quotes"]} & records.keys():
                filed[name] += [hit] * is_of(records[name], hit)
        return filed

    def _is_lost(self, name: str) -> bool:
        """Whether a record is known not to be stored. Only under extraction is each one looked for."""
        searched = (
            self._extracts and not any(map(untraced, self.held["hits"])) and name not in self.held.get("unsure", ())
        )
        return searched and any(name == r.record_id for r in self.world.records) and not self._filed[name]

    def recalled(self) -> Iterator[bool]:
        """Yield for each answerable item whether its deciding record was within the budget."""
        for item in (item for item in self.world.items if family_of(self.world, item).answerable):
            yield needed(self.world, item)[0].record_id in self._reader.read(self.shown[item.item_id], self._k).quoted

    def fates(self) -> Iterator[Row]:
        for record in self.world.records:
            name, texts = record.record_id, [hit["text"] for hit in self._filed[record.record_id]]
            theirs, said = " | ".join(texts), " | ".join(_METADATA.sub("", text) for text in texts)
            fields = {field: getattr(record, field) for field in ("value", "team", "valid_from", "valid_to", "source")}
            lacks = [field for field, value in fields.items() if texts and value and not states(said, value)]
            if texts and self._governed:
                own = Reading(self.world, [Passage(normalised(text), "", [record]) for text in texts])
                lacks += ["owner"] * (self.world.owners[record.concept] not in own.owners(record.concept))
            yield {
                **{"arm": self._arm, "record_id": within(self._organisation, name)},
                "fate": ("changed" if lacks else "kept") if theirs else "lost" if self._is_lost(name) else "untraced",
                **{"lacks": " ".join(lacks) if theirs else None, "fault": self.held["faults"].get(name)},
                **{"ours": record.value, "theirs": theirs},
            }


def _has_record(record: Record, reading: Reading) -> bool:
    return bool(reading.text_of(record))


def live_measures(frozen: Frozen, instrument: Instrument) -> dict[str, list[Row]]:
    """Return each live arm's recall and ceiling for each answerable item, judged from its stored hits."""
    hits, rows = defaultdict[tuple[str, str], dict[str, Hits]](dict), defaultdict[str, list[Row]](list)
    for row in (row for row in frozen_searches(instrument) if row["number"] == 1):
        hits[row["organisation"], row["arm"]][row["item_id"]] = row["hits"]
    reader = cache(lambda name: Reader(frozen.organisations[name]))
    for (name, arm), own in hits.items():
        found = live_arms.measures(reader(name), frozen.shapes[arm], own, frozen.live)
        rows[arm] += [row | {"item_id": within(name, row["item_id"])} for row in found]
    return rows


def tables(run: Run, frozen: Frozen, scores: Sequence[Row], withheld: Sequence[Row]) -> dict[str, list[Row]]:
    """Return the rows of memories.csv, losses.csv and fates.csv, from the main track's `scores`.

    A loss is a wrong answer to one of the items that accuracy counts.
    """
    rows = defaultdict[tuple[str, int, str], dict[str, Response]](dict)
    for row in frozen_searches(run.instrument):
        rows[row["arm"], row["number"], row["organisation"]][row["item_id"]] = row

    reader = cache(lambda name: Reader(frozen.organisations[name]))

    def filled(arm: str, number: int) -> dict[str, _Store]:
        return {name: _Store(frozen, reader(name), name, arm, rows[arm, number, name]) for name in frozen.organisations}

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
    # Without extraction, a record that no question brought back is nothing to report.
    usual = {arm: ("kept",) if about["ingest"] == "llm" else ("kept", "untraced") for arm, about in arms.items()}
    return {
        "memories": [
            _summary(run, arm, [*stores[arm].values()], losses, fates[arm]) | _repeatability(every[arm]) for arm in arms
        ],
        "losses": losses,
        "fates": [row for own in fates.values() for row in own if row["fate"] not in usual[row["arm"]] or row["fault"]],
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
