"""Finds the result files among the published ones, and completes each from the rest of its trial."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.rotation.importer.fields import Fields, read_fields
from cmbench.rotation.importer.layout import Document, Place, find_places, natural, read_document

NO_MEMORY = "anarchy"
_PUBLISHED_ARMS = frozenset(
    {NO_MEMORY, "rag", "sync", "mem0", "supermemory", "hindsight", "zep", "rag-bus", "sync-noedge", "anchor-dense"}
)
_NEVER_CELLS = frozenset({"manifest", "corpus-export", "prod-corpus"})
_RESULT_KEYS = ("fleet_verdict", "integrated_tests_pass", "fix_directions", "prod_replay_pass")
_CELL_OPENING = re.compile(r'\s*\{\s*"mode"\s*:')


@dataclass(frozen=True)
class PublishedCell:
    """One arm in one trial. `fault` says why the file gave no fields, and `trial_key` is the trial's live key."""

    trial: str
    arm: str
    model: str | None
    place: Place | None
    fields: Fields
    fault: str
    copy_of: str | None
    trial_key: str | None
    transcripts: tuple[Path, ...]

    @property
    def file(self) -> str:
        return self.place.file if self.place else ""

    @property
    def live_key(self) -> str | None:
        return self.fields.signed_under or self.trial_key


def find_cells(folder: Path) -> list[PublishedCell]:
    places = find_places(folder)
    documents = {p: read_document(p.path) for p in places if not p.transcript_arm and p.name != "corpus-export"}
    arms = _PUBLISHED_ARMS | {p.transcript_arm for p in places if p.transcript_arm}
    arms |= {p.name for p, document in documents.items() if document.get("mode") == p.name}
    groups: dict[tuple[Path, str], list[Place]] = defaultdict(list)
    for place in places:
        groups[place.group].append(place)
    cells = [cell for group in groups.values() for cell in _trial_cells(group, documents, arms)]
    withheld = {(cell.trial, cell.arm) for cell in cells if cell.place and cell.place.withheld}
    cells = [cell for cell in cells if cell.place or (cell.trial, cell.arm) not in withheld]  # moved, and not lost
    if not any(cell.place for cell in cells):
        raise UserError(f"{folder}: holds no Silent Rotation cell, such as trial-1/rag.json, at any depth.")
    return sorted(cells, key=lambda cell: (natural(cell.trial), cell.arm, cell.file))


def _is_cell(place: Place, document: Document, arms: Set[str]) -> bool:
    if place.name in _NEVER_CELLS:
        return False
    if place.name in arms or isinstance(document.get("integrated_tests_pass"), bool):
        return True
    if document.fault:
        return bool(_CELL_OPENING.match(document.text))
    return isinstance(document.get("mode"), str) and any(key in document.data for key in _RESULT_KEYS)


def _arm(place: Place, mode: str | None) -> str:
    """A cell's arm, from its file's name and its `mode`.

    An ablation may run in its parent's mode, and must not be counted with it.
    """
    return place.name if not mode or (place.name in _PUBLISHED_ARMS and place.name.startswith(f"{mode}-")) else mode


def _agreed(values: Iterable[Any]) -> str | None:
    distinct = {value.strip() for value in values if isinstance(value, str) and value.strip()}
    return distinct.pop() if len(distinct) == 1 else None


def _trial_cells(group: list[Place], documents: Mapping[Place, Document], arms: Set[str]) -> Iterator[PublishedCell]:
    own = {place: documents[place] for place in group if place in documents}
    found = {
        place: read_fields(document.data if isinstance(document.data, dict) else {})
        for place, document in own.items()
        if _is_cell(place, document, arms)
    }
    model = _agreed(fields.model for fields in found.values())
    key = (
        _agreed(document.get("correct_kid") for place, document in own.items() if place.name == "manifest")
        or _agreed(document.get("signed_under") for place, document in own.items() if place.name == "prod-corpus")
        or _agreed(fields.signed_under for fields in found.values())
    )

    def transcripts(arm: str) -> tuple[Path, ...]:
        return tuple(place.path for place in group if place.transcript_arm == arm)

    for place, fields in found.items():
        arm, document = _arm(place, fields.mode), own[place]
        fault = document.fault or ("" if isinstance(document.data, dict) else "is not a JSON object")
        originals = (p.file for p in found if p.name == arm != place.name and own[p] == document)
        copy_of = next(originals, None)
        yield PublishedCell(
            place.trial, arm, fields.model or model, place, fields, fault, copy_of, key, transcripts(arm)
        )

    # Transcripts show that an arm ran. Without them, a lost result looks like an arm that was never tried.
    ran = {place.transcript_arm for place in group if place.transcript_arm and not place.withheld}
    for arm in sorted(ran - {name for place, fields in found.items() for name in (place.name, fields.mode)}):
        named = _agreed(read_document(path).get("model") for path in transcripts(arm))
        yield PublishedCell(group[0].trial, arm, named or model, None, read_fields({}), "", None, key, transcripts(arm))
