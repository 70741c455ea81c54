"""Recall and the ceiling after retrieval, for each arm as the memory grows. No model takes part."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import fmean

from cmbench import stats
from cmbench.collab.arms import Arm
from cmbench.collab.retrieval import track
from cmbench.collab.world import Item, World
from cmbench.collab.world.families import is_answerable
from cmbench.collab.world.generate import generate_world
from cmbench.collab.world.stored import stored_world, world_files
from cmbench.config.runs import Retrieval
from cmbench.memory.bm25 import bm25
from cmbench.memory.searches.rankings import Corpus, Rankings
from cmbench.report.tables import Row

SEED, SIZES, K, BUDGET = 1, (30, 300, 3000), 20, 4000
_DEPTH = 200  # chunks: enough for K records, however many catalogue entries come first
COLUMNS = (
    *("records", "retriever", "arm", "catalogue", "items", "recall", "ceiling", "ci_low", "ci_high"),
    *("full_ceiling", "records_shown", "characters", "k", "budget"),
)


def materials() -> tuple[dict[str, str], list[Corpus]]:
    """The worlds that the embedder's run freezes, and what it ranks."""
    # As the stored rankings have them. No model reads these worlds, so no shortcut can be taken in them.
    worlds = {size: generate_world(SEED, 1, size, balanced=False) for size in SIZES}
    files = {f"worlds/{n}/{path}": text for n, world in worlds.items() for path, text in world_files(world).items()}
    return files, list(map(corpus, worlds.values()))


def corpus(world: World) -> Corpus:
    texts = [track.indexed(chunk) for chunk in track.chunks(world)]
    return Corpus(texts, [item.question for item in world.items], _DEPTH)


def rows(stored: Rankings, arms: Mapping[str, Arm]) -> Iterator[Row]:
    for size in SIZES:
        world = stored_world(stored.folder / "worlds" / str(size))
        lexical = bm25(corpus(world).texts)
        retrievers: dict[str, Callable[[Item], list[track.Chunk]]] = {
            "bm25": track.by_ranker(world, partial(_best, lexical)),
            "dense": track.by_ranker(world, stored.of(corpus(world)).__getitem__),
            "oracle": partial(track.oracle, world),
        }
        for name, rank in retrievers.items():
            rankings = {item.item_id: rank(item) for item in world.items if is_answerable(item.family)}
            for arm in arms.values():
                for catalogue in ("supplied", "retrieved")[: 1 + arm.side_catalogue]:
                    about = {"records": size, "retriever": name, "arm": arm.name, "k": K, "budget": BUDGET}
                    about["catalogue"] = catalogue if arm.side_catalogue else "none"
                    yield about | _measured(world, arm, Retrieval(name, K, BUDGET, catalogue), rankings)


def _best(rank: Callable[[str], list[int]], query: str) -> list[int]:
    return rank(query)[:_DEPTH]


def _measured(world: World, arm: Arm, settings: Retrieval, rankings: Mapping[str, list[track.Chunk]]) -> Row:
    retriever = track.Retriever(world, settings)
    parts = {item_id: retriever.retrieve(arm, ranking) for item_id, ranking in rankings.items()}
    items = list(track.measures(world, arm, {item_id: track.shown(part) for item_id, part in parts.items()}))
    ceiling = stats.proportion([item["ceiling"] for item in items])
    return {
        **{"items": len(items), "ceiling": ceiling.mean, "ci_low": ceiling.low, "ci_high": ceiling.high},
        **{name: fmean(item[name] for item in items) for name in ("recall", "full_ceiling")},
        "records_shown": fmean(item["records"] for item in items),
        "characters": round(fmean(len(arm.render(part).text) for part in parts.values())),
    }
