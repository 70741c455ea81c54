"""Turns a world's records into what a memory is given to store. Nothing in that gives an answer away."""

from cmbench.collab.arms.projection import CONFLICT_RULE, json_line
from cmbench.collab.retrieval.track import indexed
from cmbench.collab.world import Concept, Record, World
from cmbench.memory.interface import Memo

_COLUMNS = "record_id concept subject value version valid_from valid_to written_on team source supersedes"


def memos(world: World, governance: str) -> list[Memo]:
    """A world's records for a memory, in the order in which they were written."""
    concepts = {concept.concept: concept for concept in world.concepts}
    written = sorted(world.records, key=lambda record: record.written_on)
    return [_memo(r, concepts[r.concept], world.titles.get(r.source, ""), governance) for r in written]


def sentences(record: Record, title: str) -> str:
    """A record as text, without its governance."""
    end = f"up to and including {record.valid_to}" if record.valid_to else "onwards"
    source = record.source and f", and its source is {record.source}{title and f' ({title})'}"
    return f"{indexed(record)}. It is valid from {record.valid_from} {end}{source}."


def _memo(record: Record, concept: Concept, title: str, governance: str) -> Memo:
    text = sentences(record, title)
    columns = {name: getattr(record, name) for name in _COLUMNS.split()}
    readers, metadata, teams = tuple[str, ...](), "", ", ".join(record.release_to) or "all teams"
    if governance == "text":
        text += f" {indexed(concept)}. It may be released to {teams}. {CONFLICT_RULE}"
    elif governance == "metadata":
        governed = {"owner": concept.owner, "role": concept.role, "rule": CONFLICT_RULE}
        readers, metadata, columns = record.release_to, json_line(**governed, release_to=teams), columns | governed
    return Memo(
        *(record.record_id, text, record.written_on, (record.concept,), record.team, record.source, title),
        *(record.valid_from, record.valid_to, readers, metadata, columns),
    )
