"""Renders arm A as a wiki: team pages in prose, a page of owners, and a page on how disagreements are settled."""

from collections import defaultdict

from cmbench.collab.arms.projection import CHANGE_RULE, CONFLICT_RULE, Context, Entry, Memory
from cmbench.collab.world import Concept, the_team
from cmbench.text.dates import spell


def render(memory: Memory) -> Context:
    pages: defaultdict[str, list[str]] = defaultdict(list)
    for entry in memory.entries:
        pages[entry.team].append(_line(entry))
    lines = [f"# {memory.name} wiki", "", "## Who owns what", ""]
    lines += map(_ownership, memory.concepts.values())
    lines += ["", "## How disagreements are settled", "", CONFLICT_RULE, CHANGE_RULE, "", "## What may be shared", ""]
    lines += [
        "A line that says who it may be shared with is for those teams only. Every other line is open to all teams."
    ]
    for team, page in pages.items():
        lines += ["", f"## Page of {the_team(team)}", "", *page]
    return Context("\n".join(lines) + "\n")


def _subject_of_sentence(team: str) -> str:
    return "T" + the_team(team)[1:]


def _ownership(concept: Concept) -> str:
    role = f", and its {concept.role} is accountable" if concept.role else ""
    return f"- {_subject_of_sentence(concept.owner)} owns {concept.concept}{role}."


def _line(entry: Entry) -> str:
    assert entry.valid_from is not None
    title = f" ({entry.title})" if entry.title else ""
    end = f"up to and including {spell(entry.valid_to)}" if entry.valid_to else "onwards"
    line = (
        f'- For {entry.concept}, the {entry.subject} is "{entry.value}". '
        f"{_subject_of_sentence(entry.team)} wrote this in {entry.source}{title}, "
        f"and it is valid from {spell(entry.valid_from)} {end}."
    )
    if entry.release_to:
        *most, last = entry.release_to
        line += f" Share it only with {', '.join(most) + ' and ' if most else ''}{last}."
    return line
