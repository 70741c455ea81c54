"""An instrument: everything that a run asks, in the order in which it asks it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from sys import intern
from typing import Any, NamedTuple

from cmbench.models.messages import Request


class Cell(NamedTuple):
    """Identifies one call of a run."""

    track: str
    item_id: str
    arm: str
    replicate: int

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Cell":
        return cls(intern(row["track"]), intern(row["item_id"]), intern(row["arm"]), row["replicate"])

    def __str__(self) -> str:
        return f"{self.item_id}, arm {self.arm}, replicate {self.replicate}"


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def pretty_json(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


@dataclass(frozen=True)
class Instrument:
    """A run's requests, with the model `settings` and the `materials` that are frozen for scoring.

    A cell reads the context that has its arm's name, unless it is `placed` in another.
    """

    settings: dict[str, Any]
    system: str
    contracts: dict[str, dict[str, Any]]
    contexts: dict[str, str]
    prompts: dict[str, dict[str, str]]
    cells: tuple[Cell, ...]
    materials: dict[str, str]
    placed: dict[Cell, str] = field(default_factory=dict)

    def context_of(self, cell: Cell) -> str:
        return self.placed.get(cell, cell.arm)

    def request(self, cell: Cell) -> Request:
        prompt, seed = self.prompts[cell.track][cell.item_id], self.settings["seed"] + cell.replicate
        return Request(self.system, self.contexts[self.context_of(cell)], prompt, self.contracts[cell.track], seed)

    def in_reading_order(self, track: str) -> list[Cell]:
        """A track's cells by item, arm and replicate, whatever order they were asked or answered in."""
        place = {item_id: n for n, item_id in enumerate(self.prompts.get(track, {}))}
        return sorted((cell for cell in self.cells if cell.track == track), key=lambda c: (place[c.item_id], *c[2:]))

    @cached_property
    def prompt_hashes(self) -> dict[Cell, str]:
        """A hash of each call's text, whichever model answers it."""
        contexts = {name: sha256(text) for name, text in self.contexts.items()}

        @cache
        def digest(track: str, item_id: str, context: str) -> str:
            words = [self.system, contexts[context], self.prompts[track][item_id], self.contracts[track]]
            return sha256(json.dumps(words))

        return {cell: digest(cell.track, cell.item_id, self.context_of(cell)) for cell in self.cells}

    @cached_property
    def request_hashes(self) -> dict[Cell, str]:
        """A hash of each whole request: its text, the model settings and the replicate."""
        settings = json.dumps(self.settings, sort_keys=True)
        return {cell: sha256(f"{self.prompt_hashes[cell]} {settings} {cell.replicate}") for cell in self.cells}

    def files(self) -> dict[str, str]:
        """What a run freezes, by path within its folder."""
        requests = (
            {**cell._asdict(), "request_hash": digest} | ({"context": self.placed[cell]} if cell in self.placed else {})
            for cell, digest in self.request_hashes.items()
        )
        return {
            **self.materials,
            **{f"contexts/{name}.txt": text for name, text in self.contexts.items()},
            "prompts.json": pretty_json({"system": self.system, "contracts": self.contracts, "prompts": self.prompts}),
            "requests.jsonl": "".join(json.dumps(request) + "\n" for request in requests),
        }
