"""Generates a trial's memories, and the filler that makes a larger corpus of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any

from cmbench.bundle import ROOT
from cmbench.inputs.files import read_yaml
from cmbench.memory.interface import Memo
from cmbench.seeded import draw, shuffled

TEMPLATES = ROOT / "resources" / "rotation"
_GOVERNED_FIELDS = (
    *("record_id", "concept", "subject", "value", "version", "valid_from", "valid_to", "team", "source"),
    *("owner", "role", "release_to"),
)


@dataclass(frozen=True)
class Memory:
    """One stored memory.

    `part` is cause, decoy, look-alike, noise or failure, and is never shown. `record` is the governed form.
    """

    id: str
    part: str
    text: str
    written_on: str
    entities: Sequence[str]
    record: dict[str, Any] | None = None

    @property
    def memo(self) -> Memo:
        return Memo(self.id, self.text, date.fromisoformat(self.written_on), tuple(self.entities))


@cache
def _templates() -> Any:
    return read_yaml(TEMPLATES / "memories.yaml", typed=False)


def today() -> str:
    return str(_templates()["today"])


def nine_memories(keys: Mapping[str, str], seed: int, trial: int) -> list[Memory]:
    """A trial's nine memories.

    They are shuffled before they are numbered, so that neither an id nor a tie tells a memory's part.
    """
    memories = []
    for number, given in enumerate(shuffled(_templates()["memories"], seed, f"memories of {trial}"), start=1):
        name, text = f"M{number}", given["text"].format(**keys)
        fields = {"valid_to": None, **given, **_templates()["owners"][given["concept"]], "release_to": "all teams"}
        fields |= {"record_id": name, "value": text, "version": 1, "valid_from": given["written_on"]}
        record = {field: fields[field] for field in _GOVERNED_FIELDS}
        memories.append(Memory(name, given["part"], text, given["written_on"], given["entities"], record))
    return memories


def filler(count: int, seed: int, first: int) -> Iterator[Memory]:
    """Memories of the year before the failure, numbered from `first`."""
    words, last_day = _templates()["filler"], date.fromisoformat(today())
    shared = {"service": words["services"], "place": words["places"], "n": range(2, 500), "age": range(1, 366)}
    options = {part: words[part] | shared for part in ("noise", "look-alike")}
    for number in range(first, first + count):
        part = "noise" if number % 5 else "look-alike"
        got = {name: draw(values, seed, f"{name} of filler {number}") for name, values in options[part].items()}
        text = f"{got['openings'].format(**got)}. {got['endings']}"
        yield Memory(f"M{number}", part, text, str(last_day - timedelta(got["age"])), [got["entities"]])


def with_part(memories: Sequence[Memory], part: str) -> Memory:
    return next(memory for memory in memories if memory.part == part)
