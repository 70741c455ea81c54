"""One organisation's contexts in a run. They vary by item under retrieval, and by replicate when shuffled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cmbench.collab.arms import Arm
from cmbench.collab.ask.padding import padder
from cmbench.collab.retrieval import track
from cmbench.collab.world import Item, World
from cmbench.config.runs import Retrieval, RunConfig
from cmbench.errors import UserError
from cmbench.memory.interface import BackendDown, as_backend_failure
from cmbench.memory.searches.product_format import ProductRun
from cmbench.runs.instrument import sha256
from cmbench.seeded import shuffled
from cmbench.text.spreadsheet import as_written_today


class Contexts:
    """`texts` and `handles` fill up by name as contexts are asked for. One that never varies has its arm's name."""

    def __init__(
        self, world: World, arms: Mapping[str, Arm], run: RunConfig, searched: ProductRun | None = None, *, alone: bool
    ) -> None:
        self._world, self._arms, self._run, self._searched = world, arms, run, searched
        self._varies = not alone or run.shuffle_records or run.retrieval is not None
        self._names: dict[tuple[str, int], dict[str, str]] = {}
        self._placed: dict[tuple[str, str], str] = {}
        self._shown: dict[str, dict[str, track.Shown]] = {}
        self._pad = padder(world) if run.pad else None
        self._parts = self._retrieved()
        self.texts: dict[str, str] = {}
        self.handles: dict[str, dict[str, list[str]]] = {}

    def place(self, item_id: str, arm: str, name: str, text: str, shown: track.Shown) -> None:
        """A live arm's, which is not rendered here."""
        self._placed[item_id, arm], self.texts[name] = name, text
        self._shown.setdefault(arm, {})[item_id] = shown

    def name(self, item_id: str, arm: str, replicate: int) -> str:
        if arm not in self._arms:
            return self._placed[item_id, arm]
        case = (item_id if self._run.retrieval else "", replicate if self._run.shuffle_records else 0)
        if case not in self._names:
            self._names[case] = self._render(*case)
        return self._names[case][arm]

    def key(self) -> dict[str, Any]:
        """What scoring needs besides the world."""
        shown = {arm: {item: track.shown(own[arm]) for item, own in self._parts.items()} for arm in self._arms}
        shown = (shown if self._run.retrieval else {}) | self._shown
        return {"handles": self.handles, **({"retrieved": shown} if shown else {})}

    def _render(self, item_id: str, replicate: int) -> dict[str, str]:
        parts = self._parts.get(item_id) or dict.fromkeys(self._arms, self._world)
        if replicate:
            order = shuffled((r.record_id for r in self._world.records), self._run.seed + replicate, "records")
            place = {record_id: n for n, record_id in enumerate(order)}
            parts = {
                arm: replace(part, records=tuple(sorted(part.records, key=lambda r: place[r.record_id])))
                for arm, part in parts.items()
            }
        rendered, names = {arm: self._arms[arm].render(part) for arm, part in parts.items()}, {}
        longest = max(len(context.text) for context in rendered.values())
        for arm, context in rendered.items():
            text, records = self._pad(context.text, longest) if self._pad else context.text, parts[arm].records
            names[arm] = name = f"{arm}.{sha256(text)[:16]}" if self._varies else arm
            self.texts[name] = text
            self.handles[name] = {h: [records[n].record_id for n in places] for h, places in context.handles.items()}
        return names

    def _retrieved(self) -> dict[str, dict[str, World]]:
        if (settings := self._run.retrieval) is None:
            return {}
        retriever = track.Retriever(self._world, settings)
        try:
            with as_backend_failure():
                rank = self._ranker(settings)
                rankings = {item.item_id: rank(item) for item in self._world.items}
        except BackendDown as down:
            raise UserError(f"config: runs.{self._run.name}.retrieval: {down}") from None
        parts = {
            item_id: {
                name: retriever.retrieve(arm, ranking, f"{self._run.seed}:{item_id}")
                for name, arm in self._arms.items()
            }
            for item_id, ranking in rankings.items()
        }
        starved = [
            arm for arm in self._arms if not any(own[arm].records or own[arm].concepts for own in parts.values())
        ]
        if settings.budget and starved:
            raise UserError(
                f"config: runs.{self._run.name}.retrieval: a budget of {settings.budget} characters holds no record "
                f"for any item in {', '.join(starved)}; raise it"
            )
        return parts

    def _ranker(self, settings: Retrieval) -> Callable[[Item], Sequence[track.Chunk]]:
        if self._searched:
            return self._stored_ranker(self._searched, settings)
        if (name := settings.retriever) == "oracle":
            return lambda item: track.oracle(self._world, item)
        from cmbench.memory.bm25 import bm25
        from cmbench.memory.dense import dense

        texts = [track.indexed(chunk) for chunk in track.chunks(self._world)]
        return track.by_ranker(self._world, {"bm25": bm25, "dense": dense}[name](texts))

    def _stored_ranker(self, run: ProductRun, settings: Retrieval) -> Callable[[Item], list[track.Chunk]]:
        """What a product returned in its own run."""
        from cmbench.collab.retrieval.product_recall import frozen_files, search_for

        where, records = f"config: runs.{self._run.name}.retrieval", {r.record_id: r for r in self._world.records}
        theirs = f"the run of {settings.retriever}"
        files = frozen_files(self._world)
        if any(as_written_today(path, run.files.get(path, "")) != text for path, text in files.items()):
            raise UserError(f"{where}: {theirs} searched another world. Declare a product with this `world`.")
        if settings.k > run.manifest["k"]:
            raise UserError(f"{where}: k is {settings.k}, and {theirs} asked for {run.manifest['k']}")

        def rank(item: Item) -> list[track.Chunk]:
            if (found := run.found(search_for(self._world, item, filtered=settings.filters))) is None:
                raise UserError(f"{where}: {theirs} has not measured {item.item_id}. Collect it again.")
            return [records[record_id] for record_id in dict.fromkeys(found) if record_id in records]

        return rank
