"""Export a world as a folder with a dataset, its card and an Inspect task."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from cmbench import __version__
from cmbench.collab.arms.ceiling import ceiling_rows, decidable_items
from cmbench.collab.arms.own import all_arms
from cmbench.collab.dataset import Dataset
from cmbench.collab.organisations import Addresses, Source, read_organisations
from cmbench.collab.pages.world_views import audit_claim, decidable
from cmbench.collab.private import own_records, without_restricted
from cmbench.collab.world.checks.shortcuts import shortcut_rows
from cmbench.collab.world.families import is_answerable
from cmbench.errors import UserError
from cmbench.report.job_files import Declared, Files
from cmbench.report.tables import markdown_text, to_markdown


def dataset_files(
    name: str,
    source: Source,
    arms: dict[str, Any],
    families: Addresses,
    track_arms: dict[str, list[str]],
    tables: Declared,
    card: Path,
    task: Path,
    include_private: list[str],
) -> Files:
    dataset, organisations = Dataset(all_arms(arms), track_arms), read_organisations(source, families=families)
    ceiling, shortcuts, left_out = tables.rows("ceiling.csv"), tables.rows("shortcuts_by_family.csv"), 0
    ours = not isinstance(source, str) or not own_records(organisations[""])
    if not ours and name not in include_private:
        world = without_restricted(organisations[""])
        if left_out := len(organisations[""].records) - len(world.records):
            what = f"subjects that have a restricted or critical record ({left_out} of its records)"
            if not any(is_answerable(item.family) for item in world.items):
                raise UserError(f"{source}: has nothing to ask without its {what}. Name {name} in include_private.")
            print(f"{name}: left out the {what}. To keep them, name {name} in include_private.", file=sys.stderr)
            organisations, shortcuts = {"": world}, shortcut_rows(world)
            ceiling = ceiling_rows(world, {label: decidable_items(world, arm) for label, arm in dataset.arms.items()})
    for organisation, world in organisations.items():
        dataset.add(organisation, world)
    shapes = [
        {"Arm": arm.name, "Shape": arm.label, "Ceiling": "{} of {}".format(*decidable(ceiling, arm.name))}
        for arm in dataset.arms.values()
    ]
    readme = Template(card.read_text("utf-8"), undefined=StrictUndefined, keep_trailing_newline=True).render(
        name=name,
        version=__version__,
        ours=ours,
        whole=name in include_private,
        left_out=left_out,
        organisations=len(organisations),
        records=sum(len(world.records) for world in organisations.values()),
        tracks=Counter(question["track"] for question in dataset.questions),
        arms=to_markdown(list(shapes[0]), shapes),
        audit=markdown_text(audit_claim(name, shortcuts).text),
        example=dataset.questions[0]["id"],
    )
    return dataset.files() | {"README.md": readme, "task.py": task.read_bytes()}
