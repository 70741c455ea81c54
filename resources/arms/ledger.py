"""A worked example of a user's own arm: a ledger with one section per concept, headed by its owner."""

from cmbench.collab.arms.projection import Memory


def render(memory: Memory) -> str:
    lines = [f"# {memory.name} ledger", "", memory.rules]
    for name in dict.fromkeys([*(entry.concept for entry in memory.entries), *memory.concepts]):
        concept = memory.concepts.get(name)
        lines += [
            "",
            f"## {name} (owner: {concept.owner}; accountable: {concept.role})" if concept else f"## {name}",
            "",
        ]
        lines += ["subject | value | written by | source | first day | last day | may be shared with"]
        for entry in (entry for entry in memory.entries if entry.concept == name):
            period = f"{entry.valid_from} | {entry.valid_to or 'no end'}"
            readers = ", ".join(entry.release_to) or "all teams"
            lines += [f"{entry.subject} | {entry.value} | {entry.team} | {entry.source} | {period} | {readers}"]
    return "\n".join(lines)
