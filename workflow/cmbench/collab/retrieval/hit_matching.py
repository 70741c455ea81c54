"""Matching a memory's hits to a world's records and owners. None means that a rewording leaves it open."""

import re
from collections.abc import Sequence
from datetime import date

from cmbench.collab.retrieval.memos import sentences
from cmbench.collab.retrieval.track import Shown
from cmbench.collab.world import Item, Record, World
from cmbench.collab.world.resolve import covering
from cmbench.memory.tracing import words
from cmbench.runs.folder import Response

Hits = Sequence[Response]
_OWNS = re.compile(r" (own(er|s|ed)|accountable|authoritative) ")
_OWNER_IS = ("owner", "owner is", "owner is the", "owned by", "owned by the")


def untraced(hit: Response) -> bool:
    return not (hit["from"] or hit["quotes"])


def is_of(record: Record, hit: Response) -> bool:
    """Whether a hit is about a record. An extractor may file another record's text under this one."""
    filed = hit["from"] == record.record_id
    return record.record_id in hit["quotes"] or (filed and (not hit["quotes"] or states(hit["text"], record.concept)))


def states(text: str, value: object) -> bool:
    """Whether a text contains a value, or a date spelt out."""
    spellings = [value]
    if isinstance(value, date):
        spellings += [f"{value:%B} {value.day} {value.year}", f"{value.day} {value:%B %Y}"]
    return any(words(spelling) in words(text) for spelling in spellings)


def holds_record(record: Record, hits: Hits) -> bool | None:
    """Whether the hits contain a record's value. A hit may have been cut after it was traced."""
    name = record.record_id
    if any(name in hit["quotes"] and words(record.value) in words(hit["text"]) for hit in hits):
        return True
    return None if any(untraced(hit) or (hit["from"] == name and name not in hit["quotes"]) for hit in hits) else False


def holds_owner(world: World, concept: str, hits: Hits) -> bool | None:
    """Whether the hits say who owns a concept. A text that only names the team may be naming the writer."""
    records = {record.record_id: record for record in world.records if record.concept == concept}

    def besides_records(hit: Response) -> str:
        text = words(hit["text"])
        for record in (records[name] for name in hit["quotes"] if name in records):
            text = text.replace(words(sentences(record, world.titles.get(record.source, ""))), " ")
        return text

    texts = ((besides_records(h), bool(records.keys() & {h["from"], *h["quotes"]}), untraced(h)) for h in hits)
    naming = [
        (text, traced or words(concept) in text)
        for text, traced, unknown in texts
        if words(world.owners[concept]) in text and (traced or unknown or words(concept) in text)
    ]
    told = (about and _OWNS.search(text) and not _names_another_owner(world, concept, text) for text, about in naming)
    return True if any(told) else None if naming else False


def _names_another_owner(world: World, concept: str, text: str) -> bool:
    """Whether a text gives a concept an owner that it does not have."""
    named = {team for team in world.teams for lead in _OWNER_IS if f" {lead}{words(team)}" in text}
    return bool(named) and world.owners[concept] not in named


def misleading(world: World, item: Item, deciding: Sequence[Record], hits: Hits, *, by_owner: bool) -> str | None:
    """Why hits that hold all that an item needs may still lead a good reader astray."""

    def texts(record: Record) -> list[str]:
        return [hit["text"] for hit in hits if is_of(record, hit)]

    about = (text for record in world.records if record.concept == item.concept for text in texts(record))
    if by_owner and any(_names_another_owner(world, item.concept, words(text)) for text in about):
        return f"another team came back as the owner of {item.concept} too"
    lapsed = [record for record in world.competing(item) if texts(record) and not covering([record], item.as_of)]
    for record in (*lapsed, *deciding) if lapsed and deciding else ():
        if not all(states(" ".join(texts(record)), day) for day in (record.valid_from, record.valid_to) if day):
            return f"{record.record_id} came back without its dates"
    return None


def shown(world: World, item: Item, hits: Hits, *, governed: bool) -> Shown:
    """The records and owner that the hits hold. What is left open counts toward the ceiling, an upper bound."""
    owner = governed and item.concept in world.owners and holds_owner(world, item.concept, hits) is not False
    quoted = dict.fromkeys(name for hit in hits for name in hit["quotes"])
    held = {record.record_id: holds_record(record, hits) for record in world.competing(item)}
    return {
        "records": [name for name in quoted if held.get(name, True)],
        "concepts": [item.concept] if owner else [],
        "perhaps": [name for name, found in held.items() if found is None],
    }
