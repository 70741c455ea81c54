"""A run's live arms, in which the model reads what a memory returned for each question."""

from collections.abc import Iterator, Mapping, Sequence

from cmbench.collab.retrieval import hit_matching
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.retrieval.track import Shown
from cmbench.collab.world import Item, World
from cmbench.config.live_arms import LiveArm
from cmbench.config.runs import Live
from cmbench.memory.searches.live_format import LiveStore, within_budget
from cmbench.runs.folder import Response

NOTHING = "(The memory returned nothing.)\n"  # providers refuse an empty text


def stores(arms: Sequence[LiveArm], settings: Live, organisations: Mapping[str, World]) -> Iterator[LiveStore]:
    """Every store that a run fills, with its questions."""
    for organisation, world in organisations.items():
        questions = {item.item_id: (item.question, item.as_of) for item in world.items}
        for arm in arms:
            given = memos(world, arm.governance)
            for number in range(1, settings.stores + 1):
                yield LiveStore(organisation, arm, number, given, questions, settings, world.as_of)


def context(hits: Sequence[Response], settings: Live) -> str:
    """What the model reads of a search's hits."""
    return "".join(f"{hit['text']}\n" for hit in within_budget(hits, settings.tokens) if hit["text"].strip()) or NOTHING


def shown(world: World, item: Item, hits: Sequence[Response], arm: LiveArm, settings: Live) -> Shown:
    """The records and the owner that are in an item's context."""
    return hit_matching.shown(world, item, within_budget(hits, settings.tokens), governed=arm.governance != "none")
