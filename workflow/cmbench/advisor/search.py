"""Runs BM25 for each question, by the retrieval track's rules."""

from dataclasses import dataclass

from cmbench.advisor.questions import Questions, Retrieved
from cmbench.collab.retrieval import track
from cmbench.collab.world import World
from cmbench.memory.bm25 import Index

SAMPLE = 200


@dataclass(frozen=True)
class SearchResults:
    """The searches' misses with each record's owner `supplied`, and when a side catalogue `competes` for places.

    `sample` has what evenly spaced items are shown, and `longest` the most text that any is.
    """

    sample: list[World]
    longest: World
    supplied: Retrieved
    competes: Retrieved


def search(questions: Questions, k: int) -> SearchResults:
    """Search for every question at once. A test holds the outcome to that of `retrieval.Retriever`."""
    world, supplied, competes = questions.world, Retrieved(), Retrieved()
    records, split, step = world.records, len(world.records), -(-len(world.items) // SAMPLE)
    index = Index([track.indexed(chunk) for chunk in track.chunks(world)])
    places = {record.record_id: n for n, record in enumerate(records)}
    entries = {concept.concept: n for n, concept in enumerate(world.concepts, start=split)}
    owners = [entries[record.concept] for record in records]
    sizes = [len(record.value) + len(record.concept) + len(record.subject) for record in records]
    sample, longest = dict[int, list[int]](), (0, 0, list[int]())
    for number, ranking in index.best_matches([item.question for item in world.items], k, split):
        item, found, mixed = world.items[number], [n for n in ranking if n < split], ranking[:k]
        needed, entry = {places[name] for name in questions.needed[item.item_id]}, entries[item.concept]
        supplied.add(item.item_id, records=needed.issubset(found), owner=entry in map(owners.__getitem__, found))
        competes.add(item.item_id, records=needed.issubset(mixed), owner=entry in mixed)
        if not number % step:
            sample[number] = found
        longest = max(longest, (sum(map(sizes.__getitem__, found)), -number, found))

    def part(found: list[int]) -> World:
        shown = tuple(records[n] for n in found)
        return world.part(shown, {record.concept for record in shown})

    return SearchResults([part(sample[number]) for number in sorted(sample)], part(longest[2]), supplied, competes)
