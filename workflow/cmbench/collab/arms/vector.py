"""Renders arm B as memory strings with a writer and a write date, under Mem0's field names."""

from cmbench.collab.arms.projection import Context, Memory, json_line


def render(memory: Memory) -> Context:
    lines = [
        f"# {memory.name} memory store",
        "",
        "One memory per line. user_id is the team that wrote it, and created_at is the day it was written.",
        "",
    ]
    lines += (
        json_line(memory=f"The {e.subject} of {e.concept} is: {e.value}", user_id=e.team, created_at=e.written_on)
        for e in memory.entries
    )
    return Context("\n".join(lines) + "\n")
