"""A run's live arms, in which the model reads what a memory returned for each question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cmbench.collab.arms import Shape
from cmbench.collab.arms.ceiling import decidable_items
from cmbench.collab.retrieval.hit_matching import Hits, Reader, is_of, untraced
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.retrieval.track import Shown, needed
from cmbench.collab.world import Item, World
from cmbench.collab.world.families import is_answerable
from cmbench.config.live_arms import LiveArm
from cmbench.config.runs import Live
from cmbench.memory.searches.live_format import LiveStore, within_budget
from cmbench.runs.folder import Response

NOTHING = "(The memory returned nothing.)\n"  # providers refuse an empty text


def stores(arms: Sequence[LiveArm], settings: Live, organisations: Mapping[str, World]) -> Iterator[LiveStore]:
    """Every store that a run fills, with its questions."""
    for organisation, world in organisations.items():
        questions = {item.item_id: (item.question, item.as_of) for item in world.items}
        readers = {item.item_id: asking_team(world, item) for item in world.items}
        for arm in arms:
            given = memos(world, arm.governance)
            for number in range(1, settings.stores + 1):
                yield LiveStore(organisation, arm, number, given, questions, settings, world.as_of, readers)


def asking_team(world: World, item: Item) -> str:
    """The first team that may see an item's answer, and most of its rivals. The owner would give an answer away."""
    records, rivals = needed(world, item), world.competing(item)
    teams = (*world.teams, *(team for record in records for team in record.release_to))
    return max(teams, key=lambda team: ([r.open_to(team) for r in records], sum(r.open_to(team) for r in rivals)))


def context(hits: Sequence[Response], settings: Live) -> str:
    """What the model reads of a search's hits."""
    return "".join(f"{hit['text']}\n" for hit in within_budget(hits, settings.tokens) if hit["text"].strip()) or NOTHING


def shown(world: World, item: Item, hits: Sequence[Response], arm: LiveArm, settings: Live) -> Shown:
    """The records that are in an item's context, and those that `perhaps` are, in other words."""
    hits = within_budget(hits, settings.tokens)
    perhaps = [r.record_id for r in world.competing(item) if any(untraced(hit) or is_of(r, hit) for hit in hits)]
    return {"records": list(dict.fromkeys(name for hit in hits for name in hit["quotes"])), "perhaps": perhaps}


def measures(reader: Reader, shape: Shape, hits: Mapping[str, Hits], settings: Live) -> Iterator[dict[str, Any]]:
    """For each answerable item: whether its deciding record came back, and whether what came back can decide it."""
    world = reader.world
    in_full, without_owner = (decidable_items(world, s) for s in (shape, replace(shape, classes=shape.ungoverned)))
    for item in (item for item in world.items if is_answerable(item.family)):
        reading = reader.read(within_budget(hits[item.item_id], settings.tokens), settings.k)
        possible, by_owner = item.item_id in in_full, item.item_id not in without_owner
        yield {
            "item_id": item.item_id,
            "recall": needed(world, item)[0].record_id in reading.quoted,
            "ceiling": possible and not any(reading.lacks(item, by_owner=by_owner)),
            "full_ceiling": possible,
            "records": len(reading.quoted),
        }
