"""Renders arms E and F as one JSON record on each line. F is E without governance."""

from typing import Any

from cmbench.collab.arms.projection import CHANGE_RULE, CONFLICT_RULE, Context, Entry, Memory, json_line


def render(memory: Memory) -> Context:
    lines = [f"# {memory.name} record set", ""]
    if memory.concepts:
        lines += [
            "## Policy",
            "",
            "In each record, owner is the team that owns the concept, and role is the accountable role.",
            CONFLICT_RULE,
            CHANGE_RULE,
            "A record may be released only to the teams in its release_to.",
            *_owners_without_records(memory),
            "",
        ]
    lines += [
        "## Records",
        "",
        "One record per line. team wrote it, in the document named by source. "
        "It is valid from valid_from up to and including valid_to, and null means no end.",
        "",
    ]
    lines += (json_line(**_fields(entry), **_governance(memory, entry)) for entry in memory.entries)
    return Context("\n".join(lines) + "\n")


def _fields(entry: Entry) -> dict[str, Any]:
    names = ("record_id", "concept", "subject", "value", "version", "valid_from", "valid_to", "team", "source", "title")
    return {name: getattr(entry, name) for name in names}


def _governance(memory: Memory, entry: Entry) -> dict[str, Any]:
    concept = memory.concepts.get(entry.concept)
    if concept is None:
        return {}
    return {"owner": concept.owner, "role": concept.role, "release_to": entry.release_to or "all teams"}


def _owners_without_records(memory: Memory) -> list[str]:
    recorded = {entry.concept for entry in memory.entries}
    unrecorded = (concept for name, concept in memory.concepts.items() if name not in recorded)
    return [json_line(concept=c.concept, owner=c.owner, role=c.role) for c in unrecorded]
