"""Finds the stored runs on a world by its content, and scores them from their own folders."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cmbench.collab.world import World
from cmbench.collab.world.families import FAMILIES
from cmbench.collab.world.stored import stored_world, world_files
from cmbench.config.folders import stored_runs
from cmbench.config.view import Config
from cmbench.errors import UserError
from cmbench.runs.folder import MANIFEST
from cmbench.runs.seal import open_checked
from cmbench.text.spreadsheet import guarded_again


@dataclass(frozen=True)
class Measured:
    """A stored run's accuracy. `arms` has the rows of its arms table that have one, and none if it has a `fault`."""

    name: str
    manifest: dict[str, Any]
    arms: dict[str, dict[str, Any]]
    fault: str = ""


def measured_runs(world: World, config: Config) -> Iterator[Measured]:
    """The stored runs on this world. One that cannot be opened comes with its fault."""
    ours = world_files(world.part(world.records, ()))["records.csv"]
    for name, folder in stored_runs().items():
        try:
            if _has_records(folder, ours) and _is_on(folder, world):
                yield from _scored(name, folder, config)
        except UserError as error:
            yield Measured(name, {}, {}, str(error).splitlines()[0].replace(f"{folder}/", ""))


def _has_records(folder: Path, ours: str) -> bool:
    """Whether a run froze this records table, which is quicker to tell than by opening its world."""
    path = folder / "world/records.csv"
    return path.is_file() and guarded_again(path.read_bytes().decode(errors="replace")) == ours


def _is_on(folder: Path, world: World) -> bool:
    """Whether a run is on this world, apart from its name, scenarios, generated wording and added families."""
    if not (folder / MANIFEST).is_file() or not (folder / "requests.jsonl").is_file():
        return False
    frozen, families = stored_world(folder / "world"), {*FAMILIES, *(item.family for item in world.items)}
    generated = all(item.where == "generated" for item in world.items)

    def essence(of: World) -> World:
        items = (replace(i, question="") if generated else i for i in of.items if i.family in families)
        return replace(of, name="", restatements=(), items=tuple(items))

    return essence(frozen) == essence(world)


def _scored(name: str, folder: Path, config: Config) -> Iterator[Measured]:
    # These are slow to import, and most worlds have no run.
    from cmbench.collab.analysis.table_files import table_files
    from cmbench.collab.score.run import score_tables
    from cmbench.report.tables import from_csv

    run = open_checked(folder)
    rows = from_csv(table_files(run, score_tables(run), config.analysis(name))["tables/arms.csv"])
    if arms := {row["arm"]: row for row in rows if row["accuracy"] is not None}:
        yield Measured(name, run.manifest, arms)
