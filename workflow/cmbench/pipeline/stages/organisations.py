"""Each organisation of a world as files and contexts, to read or to edit into a world of one's own."""

from typing import Any

from cmbench.collab.arms.own import all_arms
from cmbench.collab.organisations import Addresses, Source, read_organisations
from cmbench.collab.world.stored import world_files
from cmbench.pipeline.stages import Files


def run(source: Source, arms: dict[str, Any], families: Addresses = None) -> Files:
    files, every_arm = dict[str, str](), all_arms(arms)
    for name, world in read_organisations(source, families=families).items():
        own = world_files(world) | {f"contexts/{a}.txt": arm.render(world).text for a, arm in every_arm.items()}
        files |= {f"{name or 'org01'}/{path}": text for path, text in own.items()}
    return files
