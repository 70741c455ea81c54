"""Rendering one organisation's contexts. They vary by item under retrieval, and by replicate when shuffled."""

from collections.abc import Mapping
from dataclasses import replace

from cmbench.collab.arms import Arm
from cmbench.collab.ask.padding import padder
from cmbench.collab.retrieval.conditions import briefed
from cmbench.collab.retrieval.track_search import Parts
from cmbench.collab.world import World
from cmbench.config.runs import RunConfig
from cmbench.runs.instrument import sha256
from cmbench.seeded import shuffled


class Contexts:
    """Renders contexts as they are asked for, into `texts` and `handles` by name. `parts` is what was retrieved."""

    def __init__(self, world: World, arms: Mapping[str, Arm], run: RunConfig, parts: Parts, *, alone: bool) -> None:
        self._world, self._arms, self._run, self._parts = world, arms, run, parts
        self._varies = not alone or run.shuffle_records or run.retrieval is not None
        self._names: dict[tuple[str, int], dict[str, str]] = {}
        self._pad = padder(world) if run.pad else None
        self.texts: dict[str, str] = {}
        self.handles: dict[str, dict[str, list[str]]] = {}

    def name(self, item_id: str, arm: str, replicate: int) -> str:
        """The name of a call's context. One that never varies has its arm's name."""
        case = (item_id if self._run.retrieval else "", replicate if self._run.shuffle_records else 0)
        if case not in self._names:
            self._names[case] = self._render(*case)
        return self._names[case][arm]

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
        if self._run.conditions:
            rendered = {arm: briefed(item_id, self._arms[arm], context) for arm, context in rendered.items()}
        longest = max(len(context.text) for context in rendered.values())
        for arm, context in rendered.items():
            text, records = self._pad(context.text, longest) if self._pad else context.text, parts[arm].records
            names[arm] = name = f"{arm}.{sha256(text)[:16]}" if self._varies else arm
            self.texts[name] = text
            self.handles[name] = {h: [records[n].record_id for n in places] for h, places in context.handles.items()}
        return names
