"""Checks that arms A, D and E carry every field, by reading each record back from the rendered text.

These readers share no code with the renderers. A fact counts only in its own place on its own record's line.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any

from cmbench.collab.arms import Arm
from cmbench.collab.arms.projection import CONFLICT_RULE
from cmbench.collab.world import Concept, Record, World, the_team
from cmbench.text.dates import spell

_Facts = dict[str, bool]


class _Wiki:
    def __init__(self, text: str) -> None:
        self._lines = {line.casefold() for line in text.split("\n")}
        self._by_opening = defaultdict(list)
        for line in text.split("\n"):
            self._by_opening[line.partition(' is "')[0]].append(line)

    def record(self, record: Record, _concept: Concept) -> Iterator[_Facts]:
        opening = f'- For {record.concept}, the {record.subject} is "'
        end = f"up to and including {spell(record.valid_to)}." if record.valid_to else "onwards."
        for line in self._by_opening[opening.partition(' is "')[0]]:
            rest = line.removeprefix(f'{opening}{record.value}". ')
            listed = rest.partition(" Share it only with ")[2]
            teams = "(?:, | and )".join(map(re.escape, record.release_to))
            yield {
                "value": rest != line,
                "writer": f"{the_team(record.team)} wrote this".casefold() in rest.casefold(),
                "source": any(f" wrote this in {record.source}{after}" in rest for after in (",", " (")),
                "valid_from": f"valid from {spell(record.valid_from)} " in rest,
                "valid_to": end in rest,
                "release_to": bool(re.fullmatch(rf"{teams}\.", listed)) if record.release_to else not listed,
            }

    def states(self, concept: Concept) -> bool:
        role = f", and its {concept.role} is accountable" if concept.role else ""
        return f"- {the_team(concept.owner)} owns {concept.concept}{role}.".casefold() in self._lines


class _JsonLines:
    def __init__(self, text: str) -> None:
        self._objects: list[dict[str, Any]] = [json.loads(line) for line in text.split("\n") if line.startswith("{")]
        self._owners = {(o.get("concept"), o.get("owner"), o.get("role", "")) for o in self._objects}

    def _by(self, *keys: str) -> defaultdict[tuple[Any, ...], list[dict[str, Any]]]:
        groups = defaultdict(list)
        for found in self._objects:
            groups[tuple(found.get(key) for key in keys)].append(found)
        return groups

    def states(self, concept: Concept) -> bool:
        return (concept.concept, concept.owner, concept.role) in self._owners


class _Graph(_JsonLines):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._names = {o.get("uuid"): o.get("name") for o in self._objects}
        self._access = {o["edge"]: o.get("release_to") for o in self._objects if "edge" in o}
        self._edges = self._by("fact")

    def record(self, record: Record, _concept: Concept) -> Iterator[_Facts]:
        fact = f"{record.team} states that the {record.subject} of {record.concept} is: {record.value}"
        stopped = str(record.valid_to + timedelta(days=1)) if record.valid_to and record.valid_to < date.max else None
        for edge in self._edges[fact,]:
            yield {
                "writer": self._names.get(edge.get("source_node_uuid")) == record.team,
                "source": [self._names.get(uuid) for uuid in edge.get("episodes", [])] == [record.source],
                "valid_from": edge.get("valid_at") == str(record.valid_from),
                "valid_to": edge.get("invalid_at") == stopped,
                "written_on": edge.get("created_at") == str(record.written_on),
                "release_to": self._access.get(edge.get("uuid"), []) == list(record.release_to),
            }


class _Dimension(_JsonLines):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._records = self._by("record_id", "concept", "subject")

    def record(self, record: Record, concept: Concept) -> Iterator[_Facts]:
        for line in self._records[record.record_id, record.concept, record.subject]:
            yield {
                "value": line.get("value") == record.value,
                "version": line.get("version") == record.version,
                "writer": line.get("team") == record.team,
                "source": line.get("source") == record.source,
                "valid_from": line.get("valid_from") == str(record.valid_from),
                "valid_to": line.get("valid_to") == (record.valid_to and str(record.valid_to)),
                "owner": (line.get("owner"), line.get("role", "")) == (concept.owner, concept.role),
                "release_to": line.get("release_to") == (list(record.release_to) or "all teams"),
            }


COMPLETE_ARMS: dict[str, Callable[[str], _Wiki | _Graph | _Dimension]] = {"A": _Wiki, "D": _Graph, "E": _Dimension}


def omissions(world: World, arm: Arm) -> Iterator[str]:
    """Yield a message for each fact that a complete arm's context lacks. The other arms are not checked."""
    if arm.name not in COMPLETE_ARMS:
        return
    text = arm.render(world).text
    reader, concepts = COMPLETE_ARMS[arm.name](text), {concept.concept: concept for concept in world.concepts}
    for record in world.records:
        lines = reader.record(record, concepts[record.concept])
        lacking = min(([fact for fact, held in line.items() if not held] for line in lines), key=len, default=["value"])
        if lacking:
            yield (
                f"{record.where}: arm {arm.name} is incomplete: it lacks the {', '.join(lacking)} of {record.record_id}"
            )
    for concept in world.concepts:
        if not reader.states(concept):
            yield f"{concept.where}: arm {arm.name} is incomplete: it lacks the owner and role of {concept.concept}"
    if CONFLICT_RULE not in text:
        yield f"arm {arm.name} is incomplete: it lacks the conflict rule"
