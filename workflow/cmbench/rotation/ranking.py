"""Searches each incident's memories among filler, and finds where the cause and the decoy rank.

A store of any size holds one incident's eight memories and the start of one pool of filler. Each function yields a
row for each search, size and overlap, whose `ranks` have, by incident and then query, the cause's and the decoy's.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from itertools import chain, pairwise
from time import monotonic
from typing import Any

import numpy as np

from cmbench.memory.backfill import backfilled, extracted_entities
from cmbench.memory.bm25 import Index
from cmbench.memory.indexing import wait_until_indexed
from cmbench.memory.interface import BackendDown, Hit, Memo, Scope, pauses
from cmbench.memory.quoted_records import Tracer
from cmbench.memory.searches.steps import Add, Forget, Search
from cmbench.memory.searches.store_driver import OpenStore
from cmbench.rotation.arms import RECALLED, with_fields
from cmbench.rotation.incidents import KEY_NAMES, Incident, named_keys
from cmbench.rotation.memories import Memory
from cmbench.runs.folder import Response

OWN = 8  # memories of the incident's in every store
_PARTS = ("cause", "decoy")


def our_searches(
    incidents: Sequence[Incident], filler: Sequence[Memory], sizes: Sequence[int], embed: Callable[[Sequence[str]], Any]
) -> Iterator[Response]:
    """Rank with BM25, dense cosine, and dense cosine with an anchor, edges or both."""
    asked = (query for incident in incidents for query in incident.queries.values())
    texts = [*dict.fromkeys([*(m.text for m in chain(filler, *(i.memories for i in incidents))), *asked])]
    vectors, place = embed(texts), {text: n for n, text in enumerate(texts)}
    padding, padding_vectors = _with_edges(filler), vectors[[place[memory.text] for memory in filler]]
    for size in sizes:
        found = defaultdict[tuple[str, str], list[Any]](list)
        for incident in incidents:
            own, failure = [incident.part("failure"), *incident.searchable], incident.part("failure")
            memos = {edges: [*first, *padding[edges][: size - OWN]] for edges, first in _with_edges(own).items()}
            queries = [failure.text, *incident.queries.values()]
            targets = vectors[[place[query] for query in queries]].T
            cosines = [vectors[[place[m.text] for m in own]] @ targets, padding_vectors[: size - OWN] @ targets]
            orders = np.argsort(-np.concatenate(cosines).T, kind="stable").tolist()
            for search, ranks in _ranks(incident, memos, orders).items():
                found[search, incident.overlap].append(ranks)
        yield from ({"search": s, "size": size, "overlap": o, "ranks": ranks} for (s, o), ranks in found.items())


def _with_edges(memories: Sequence[Memory]) -> dict[str, list[Memo]]:
    """The memos with their authored entities, and with those extracted from their texts, by a search's suffix."""
    authored = [memory.memo for memory in memories]
    return {"": authored, "-extracted": [replace(memo, entities=extracted_entities(memo.text)) for memo in authored]}


def _ranks(incident: Incident, memos: Mapping[str, Sequence[Memo]], orders: list[list[int]]) -> dict[str, list[Any]]:
    """One incident's ranks by search. The failure comes first in `memos`, and its cosine order first in `orders`."""
    ids = [memo.id for memo in memos[""]]
    rankings = [[ids[n] for n in order] for order in orders]
    wanted = [incident.part(part).id for part in _PARTS]

    def places(ranking: list[str]) -> list[int]:
        """The failure may start a walk, and takes no place, since an agent has it already."""
        return [1 + (at := ranking.index(name)) - (ranking.index(ids[0]) < at) for name in wanted]

    def walked(start: Memo, among: Sequence[Memo], ranking: list[str]) -> list[int]:
        entities = set(start.entities)
        return places(backfilled(start, [memo for memo in among if not entities.isdisjoint(memo.entities)], ranking))

    index, positions = Index([memo.text for memo in memos[""][1:]]), [ids.index(name) - 1 for name in wanted]
    found = {
        "bm25": [[index.rank(query, position) for position in positions] for query in incident.queries.values()],
        "dense": [*map(places, rankings[1:])],
        "anchor": [places(rankings[0])],
    }
    for edges, among in memos.items():
        found[f"edge{edges}"] = [walked(among[o[0]], among, r) for o, r in zip(orders[1:], rankings[1:], strict=True)]
        found[f"backfill{edges}"] = [walked(among[0], among, rankings[0])]
    return found


def product_searches(
    name: str,
    rounds: Iterable[tuple[int, Sequence[Incident]]],
    filler: Sequence[Memory],
    open_store: Callable[[], AbstractContextManager[OpenStore]],
    timeout: float,
) -> Iterator[Response]:
    """Ask a product for an agent's three hits. A memory that is not among them has no rank.

    A round is a size, and the incidents at one overlap. One store grows through the rounds, and each incident is
    added, searched and forgotten. A product that cannot forget gets a new store for each.
    """
    with ExitStack() as stack:
        store = None
        for size, incidents in rounds:
            start, filling, ranks, returned = monotonic(), 0.0, [], []
            for incident in incidents:
                if store is None:
                    store, tracer, held = stack.enter_context(open_store()), Tracer(), 0
                padding, held = [memory.memo for memory in filler[held : size - OWN]], size - OWN
                own = sorted(_numbered(incident, size), key=lambda memo: memo.written_on)
                filling += store.do(Add(padding, strict=True)).seconds if padding else 0
                store.do(Add(own, strict=True))
                tracer.learn(Memo(m.id, m.text, m.written_on) for m in (*padding, *own))  # known by text alone
                shown = [[*_one_by_one(hits, tracer)][:RECALLED] for hits in _asked(store, incident, own, timeout)]
                ranks.append([_places(incident, texts) for texts in shown])
                returned.append([*map(len, shown)])
                about = store.about
                if not all(store.do(Forget(memo.id)).supported for memo in own):
                    stack.close()
                    store = None
            cost = {"seconds": round(monotonic() - start, 1), "filling_seconds": round(filling, 1)}
            row = {"search": name, "size": size, "overlap": incidents[0].overlap, "ranks": ranks, "returned": returned}
            yield row | cost | {"about": about}


def _numbered(incident: Incident, size: int) -> Iterator[Memo]:
    """Its memos under ids that the store has never had, since a product may keep a forgotten id from coming back."""
    for memory in incident.searchable:
        name = f"{memory.id}-{incident.number}-{size}-{incident.overlap}"
        yield with_fields(replace(memory, id=name, record={**(memory.record or {}), "record_id": name}))


def _asked(store: OpenStore, incident: Incident, own: Sequence[Memo], timeout: float) -> list[list[Hit]]:
    """The hits for each query, once the store holds this incident and shows no earlier one."""

    def search(query: str, k: int = RECALLED, scope: Scope | None = None) -> list[Hit]:
        return store.do(Search(query, k, scope)).hits

    wait_until_indexed(search, own, timeout)
    of_others = set(KEY_NAMES) - named_keys(incident.part("cause").text, KEY_NAMES)
    for _ in chain([None], pauses(timeout)):
        found = [*map(search, incident.queries.values())]
        if not any(found) and not any(search(memo.text) for memo in own):
            raise BackendDown("it found none of the memories that it was given")
        if not any(named_keys(hit.text, of_others) for hits in found for hit in hits):
            return found
    raise BackendDown("it still returns memories that it was told to forget, so incidents would be mixed")


def _one_by_one(hits: Iterable[Hit], tracer: Tracer) -> Iterator[str]:
    """The hits' texts, with one that holds many memories divided into as many."""
    for hit in hits:
        starts = [at for at, _ in tracer.places(hit.text)]
        yield from (hit.text[start:end] for start, end in pairwise([0, *starts[1:], len(hit.text)]))


def _places(incident: Incident, texts: Iterable[str]) -> list[int | None]:
    """The ranks of the cause and the decoy, known by the keys that a hit names, since a product may reword them."""
    named = [named_keys(text, (incident.live, incident.decoy)) for text in texts]
    holds = ([incident.live in keys for keys in named], [keys == {incident.decoy} for keys in named])
    return [own.index(True) + 1 if any(own) else None for own in holds]
