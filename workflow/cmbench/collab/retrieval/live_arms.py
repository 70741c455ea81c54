"""A run's live arms: the model reads what a memory returned for each question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from cmbench.collab.ask.contexts import Contexts
from cmbench.collab.ask.frozen import within
from cmbench.collab.retrieval import hit_matching
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.world import World
from cmbench.config.live_arms import LiveArm
from cmbench.config.runs import Live
from cmbench.memory.searches.recalls import Asking, within_budget
from cmbench.runs.folder import Response, Run
from cmbench.runs.instrument import sha256

NOTHING = "(The memory returned nothing.)\n"  # providers refuse an empty text


def askings(arms: Sequence[LiveArm], settings: Live, organisations: Mapping[str, World]) -> Iterator[Asking]:
    """Every store that a run fills, with its questions."""
    for organisation, world in organisations.items():
        questions = {item.item_id: (item.question, item.as_of) for item in world.items}
        for arm in arms:
            given = memos(world, arm.governance)
            for number in range(1, settings.stores + 1):
                yield Asking(organisation, arm, number, given, questions, settings, world.as_of)


def place(asking: Asking, recalls: Mapping[str, Response], world: World, contexts: Contexts) -> None:
    """Make each item's context of its row of `recalls`. One with no row gets a likely length, for the estimate."""
    arm, likely = asking.arm, [{"text": f"{m.text} {m.governance}"} for m in asking.memos[: asking.settings.k]]
    for item in world.items:
        row = recalls.get(item.item_id)
        hits = within_budget(row["hits"] if row else likely, asking.settings.tokens)
        text = "".join(f"{hit['text']}\n" for hit in hits if hit["text"].strip()) or NOTHING
        shown = hit_matching.shown(world, item, hits if row else [], governed=arm.governance != "none")
        name = f"{arm.name}.{sha256(text if row else within(asking.organisation, item.item_id))[:16]}"
        contexts.place(item.item_id, arm.name, name, text, shown)


def about(arms: Sequence[LiveArm], settings: Live, begun: Run | None) -> dict[str, Any]:
    """The live arms' fields of the manifest. A run that has begun can go on without its class."""
    then = begun.manifest.get("live_arms", {}) if begun else {}
    digests = {name: {k: v for k, v in arm.items() if k == "class_sha256"} for name, arm in then.items()}
    instruments = {arm.name: digests.get(arm.name, {}) | arm.instrument for arm in arms}
    return {"live": asdict(settings), "live_arms": instruments} if arms else {}
