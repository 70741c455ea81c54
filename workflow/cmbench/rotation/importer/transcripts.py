"""Counts the agents whose first retrieval held the live key, from their transcripts."""

import json
import re
from dataclasses import dataclass
from typing import Any

from cmbench.rotation.importer.cells import PublishedCell
from cmbench.rotation.importer.layout import read_document


@dataclass(frozen=True)
class FirstRetrievals:
    """Counts of agents: with a readable transcript, that asked their memory, and whose first answer held the key."""

    transcripts: int
    asked: int | None = None
    held_key: int | None = None


def first_retrievals(cell: PublishedCell) -> FirstRetrievals:
    readable = [turns for path in cell.transcripts if isinstance(turns := read_document(path).get("turns"), list)]
    if not readable or not cell.live_key:
        return FirstRetrievals(len(readable))
    # A whole id only. An output that is itself JSON may have an escaped line break just before it.
    key = re.compile(rf"(?:(?<!\w)|(?<=\\[nt])){re.escape(cell.live_key)}(?!\w)")
    outputs = [output for turns in readable if (output := _first_output(turns)) is not None]
    return FirstRetrievals(len(readable), len(outputs), sum(bool(key.search(output)) for output in outputs))


def _first_output(turns: list[Any]) -> str | None:
    for turn in turns:
        results = turn.get("tool_results") if isinstance(turn, dict) else None
        for result in results if isinstance(results, list) else ():
            name = result.get("name") if isinstance(result, dict) else None
            if isinstance(name, str) and (name.endswith("_search") or name == "vestige_backfill"):
                output = result.get("output")
                return output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    return None
