"""The stored runs on a world, found by its content and scored from their own folders."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cmbench.collab.families import FAMILIES
from cmbench.collab.world import World
from cmbench.collab.world.stored import stored_world, world_files
from cmbench.config.folders import stored_runs
from cmbench.config.view import Config
from cmbench.errors import UserError
from cmbench.runs.instrument import sha256
from cmbench.runs.seal import open_checked
from cmbench.runs.store import MANIFEST


@dataclass(frozen=True)
class Measured:
    """`arms` has the rows of the run's arms table that have an accuracy. A run with a `fault` has none."""

    name: str
    manifest: dict[str, Any]
    arms: dict[str, dict[str, Any]]
    fault: str = ""


def measured_runs(world: World, config: Config) -> Iterator[Measured]:
    digest = sha256(world_files(world.part(world.records, ()))["records.csv"]).encode()
    for name, folder in stored_runs().items():
        try:
            # A manifest lists the digests of its frozen files, so other worlds' runs need not be opened.
            if (folder / MANIFEST).is_file() and digest in (folder / MANIFEST).read_bytes() and _is_on(folder, world):
                yield from _scored(name, folder, config)
        except UserError as error:
            yield Measured(name, {}, {}, str(error).splitlines()[0].replace(f"{folder}/", ""))


def _is_on(folder: Path, world: World) -> bool:
    """Its name, its restatement scenarios, our wording of generated questions and added families may all differ."""
    if not (folder / "world").is_dir() or not (folder / "requests.jsonl").is_file():
        return False
    frozen, families = stored_world(folder / "world"), {*FAMILIES, *(item.family for item in world.items)}
    generated = all(item.where == "generated" for item in world.items)

    def essence(of: World) -> World:
        items = (replace(i, question="") if generated else i for i in of.items if i.family in families)
        return replace(of, name="", restatements=(), items=tuple(items))

    return essence(frozen) == essence(world)


def _scored(name: str, folder: Path, config: Config) -> Iterator[Measured]:
    # These are slow to import, and most worlds have no run.
    from cmbench.collab.analysis.files import table_files
    from cmbench.collab.score.run import score_tables
    from cmbench.report.tables import from_csv

    run = open_checked(folder)
    rows = from_csv(table_files(run, score_tables(run), config.analysis(name))["tables/arms.csv"])
    if arms := {row["arm"]: row for row in rows if row["accuracy"] is not None}:
        yield Measured(name, run.manifest, arms)
