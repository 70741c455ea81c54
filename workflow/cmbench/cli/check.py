"""`cmbench check`: prints every problem of a world at once, or else a summary of it."""

import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

from cmbench.advisor.redaction import WITHHELD, Redactor
from cmbench.collab.world import World
from cmbench.collab.world.checks.consistency import reading_problems, world_doubts, world_notes
from cmbench.collab.world.checks.shortcuts import shortcut_rows, shortcut_warnings
from cmbench.collab.world.families import FAMILIES, families_of
from cmbench.collab.world.families.own import with_own_families
from cmbench.collab.world.load import read_world
from cmbench.config.reading import read_config
from cmbench.errors import UserError


def check(folder: Path, *, show_restricted: bool = False) -> None:
    reading = read_world(folder)
    if used := {item.family for item in reading.world.items} - {"", *FAMILIES}:
        own = {name: address for name, address in read_config().families.items() if name in used}
        reading = replace(reading, world=with_own_families(reading.world, own, ()))
    world, redact = reading.world, Redactor(reading, show_restricted=show_restricted).message
    if problems := reading_problems(reading):
        total = f"{_count(len(problems), 'problem')} in {folder}."
        # A row that was cut short may be the very cause of a problem.
        warnings = [f"Warning: {redact(warning)}" for warning in world.warnings]
        lines = [redact(problem) for problem in sorted(problems, key=lambda problem: _place(folder, problem))]
        if any(WITHHELD in line for line in lines):
            total += f" Add --show-restricted to see what is {WITHHELD}."
        raise UserError("\n".join([*lines, *warnings, total]))
    for note in world_notes(world):
        print(f"Note: {redact(note)}")
    shortcuts = shortcut_warnings(shortcut_rows(world))
    for warning in (*world_doubts(world), *shortcuts):
        print(f"Warning: {redact(warning)}")
    print(f"{folder}: no problems.\n{_summary(world)}")
    print(f"For findings and a choice of memory, run: cmbench decide {shlex.quote(str(folder))}")


def _place(folder: Path, problem: str) -> tuple[bool, str, int]:
    """A sort key for a problem, by file and row. world.yaml comes first, since a mistake there may cause the others."""
    file, row = re.findall(r"^([^,:]*)(?:, (?:row|line) (\d+))?", problem.removeprefix(f"{folder}/"))[0]
    return file != "world.yaml", file, int(row or 0)


def _summary(world: World) -> str:
    families = Counter(item.family for item in world.items)
    counts = ", ".join(f"{name} {families[name]:,}" for name in families_of(world) if families[name])
    return (
        f"{world.name}, as of {world.as_of}: {_count(len(world.records), 'record')}, "
        f"{_count(len(world.concepts), 'concept')}, {_count(len(world.teams), 'team')}.\n"
        f"{_count(len(world.items), 'item')} ({counts}), "
        f"{_count(len(world.teams), 'scope request')}, {_count(len(world.restatements), 'restatement scenario')}."
    )


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
