"""The checks that come before any call."""

from pathlib import Path

from cmbench.collab.arms import ARMS
from cmbench.collab.checks.completeness import omissions
from cmbench.collab.checks.leaks import leaks
from cmbench.collab.checks.world import world_problems
from cmbench.collab.load import load_world
from cmbench.collab.world import World
from cmbench.errors import refuse


def checked_world(folder: Path) -> World:
    """The world in a folder, once it and its contexts have passed every check that can fail it."""
    world = load_world(folder)
    refuse(world_problems(world))
    refuse([problem for arm in ARMS.values() for problem in (*omissions(world, arm), *leaks(world, arm))])
    return world
