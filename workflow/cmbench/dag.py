"""What the rules need to know: which worlds and runs there are, what each job reads, and its command line."""

import hashlib
import json
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from cmbench.bundle import PACKAGE, ROOT, files_under
from cmbench.config import Config, read_config, run_folder, stored_runs
from cmbench.errors import UserError

_IMPORT = re.compile(r"^\s*from (cmbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_WORLD_FILES = ("world.yaml", "concepts.csv", "records.csv", "documents.csv", "items.csv", "restatements.csv")
# The files besides Python that a module reads.
_DATA = {
    PACKAGE / "inputs" / "schemas.py": ROOT / "workflow" / "schemas",
    PACKAGE / "report" / "pages.py": PACKAGE / "report" / "templates",
    PACKAGE / "stages" / "report.py": ROOT / "workflow" / "captions",
    PACKAGE / "stages" / "index.py": ROOT / "workflow" / "captions",
}


def _short(path: Path) -> str:
    """Relative where possible, so that moving the working directory reruns nothing."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@cache
def imports_of(module: Path) -> frozenset[Path]:
    """The files of this package that a module imports."""
    found = set()
    for package, names in _IMPORT.findall(module.read_text("utf-8")):
        base = PACKAGE.parent.joinpath(*package.split("."))
        for candidate in (base, *(base / name for name in re.findall(r"\w+", names))):
            found |= {path for path in (candidate.with_suffix(".py"), candidate / "__init__.py") if path.is_file()}
    return frozenset(found)


def code(stage: str) -> list[str]:
    """Every module that a stage can run. As inputs, they make an edit rerun that stage and no earlier one."""
    found, waiting = set[Path](), {PACKAGE / "stages" / f"{stage}.py"}
    while waiting:
        found.add(module := waiting.pop())
        waiting |= imports_of(module) - found
    data = (path for module, folder in _DATA.items() if module in found for path in files_under(folder))
    return sorted(map(_short, (*found, *data)))


def _fingerprint(paths: Iterable[str]) -> str:
    """Of content, since a copy, a checkout or a tamperer can leave any file times."""
    digest = hashlib.sha256()
    for path in map(Path, paths):
        digest.update(os.fsencode(path.name) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


class Project:
    """The functions here take a job's wildcards."""

    def __init__(self, config: Config, python: str) -> None:
        self._config, self._python = config, python
        self.worlds = {name: _short(folder) for name, folder in sorted(config.worlds().items())}
        self.runs = {name: _short(run_folder(name)) for name in sorted({*stored_runs(), *config.collect})}
        self.declared = sorted(config.declared_runs)
        self.uncollected = [name for name in self.declared if name not in self.runs]
        self.receipts = {name: f"results/runs/{name}/collected" for name in config.collect}
        self._now = str(time.time_ns())

    @staticmethod
    def one_of(names: Iterable[str]) -> str:
        """A wildcard constraint, so that a path of an unknown world or run has no rule."""
        return "|".join(map(re.escape, sorted(names))) or "(?!)"

    def world_files(self, job: Any) -> list[str]:
        return self._world_files(job.world)

    def run_files(self, job: Any) -> list[str]:
        """A run being collected is represented by its receipt: its folder may not exist yet."""
        return [self.receipts[job.run]] if job.run in self.receipts else self._stored_files(job.run)

    def design_files(self, job: Any) -> list[str]:
        """What a run's requests follow from: its frozen copy once it has begun, and until then its world."""
        if stored := self._stored_files(job.run):
            return stored
        run = self._config.run(job.run)
        return [*self._world_files(run.world), *(self._stored_files(run.amends) if run.amends else [])]

    def amended_tables(self, job: Any) -> list[str]:
        return [f"results/runs/{self._amended(job.run)}/tables/{table}.csv" for table in ("arms", "families")]

    def amendment(self, job: Any) -> list[str]:
        return [f"results/runs/{job.run}/tables/amendment.csv"] if self._amended(job.run) else []

    def command(self, stage: str, out: str = "results") -> Callable[[Any], str]:
        """A stage's command line. It holds all the settings that the stage uses, so Snakemake sees each change."""

        def line(job: Any) -> str:
            folder = out.format(**dict(job.items()))
            arguments, state = self._arguments(stage, job, folder)
            words = [self._python, "-P", "-m", "cmbench", "stage", stage, json.dumps(arguments), "--out", folder]
            return (
                f"PYTHONPATH={shlex.quote(_short(PACKAGE.parent))} {shlex.join(words)}{state and f' --state {state}'}"
            )

        return line

    def _arguments(self, stage: str, job: Any, results: str) -> tuple[dict[str, Any], str]:
        if stage in ("world", "world_page"):
            own = {"ablations": self._config.readings["ablations"]} if stage == "world" else {"results": results}
            return {"folder": self.worlds[job.world], **own}, _fingerprint(self.world_files(job))
        if stage in ("plan", "export", "collect"):
            config = self._config.about(job.run) if job.run in self.declared else {}
            return {"name": job.run, "config": config}, "" if stage == "collect" else _fingerprint(
                self.design_files(job)
            )
        if stage in ("verify", "index"):
            own = {"uncollected": self.uncollected} if stage == "index" else {}
            return {"runs": self.runs, "worlds": list(self.worlds), "results": results, **own}, ""
        if stage == "archive":
            return {"runs": self.runs}, ""
        run, name = {"folder": self.runs[job.run], "results": results}, job.run
        if stage == "raw":
            return {"folder": run["folder"]}, self._now if name in self.receipts else _fingerprint(self.run_files(job))
        by_stage: dict[str, dict[str, Any]] = {
            "score": run,
            "tables": {**run, "analysis": self._config.analysis(name)},
            "amendment": {**run, "amended_results": f"results/runs/{self._amended(name)}"},
            "figures": {"results": results},
            "report": {**run, "compared": bool(self._amended(name))},
        }
        return by_stage[stage], ""

    def _world_files(self, name: str) -> list[str]:
        return [str(path) for file in _WORLD_FILES if (path := Path(self.worlds[name], file)).is_file()]

    def _stored_files(self, name: str) -> list[str]:
        return [_short(path) for path in files_under(run_folder(name))]

    def _amended(self, name: str) -> str | None:
        """The stored run that this one amends, if any. A broken manifest is reported by the first job that opens it."""
        amends = self._config.run(name).amends if name in self.receipts else None
        with suppress(OSError, ValueError, LookupError, TypeError):
            amends = json.loads(Path(self.runs[name], "manifest.json").read_bytes())["amends"]
        return amends if amends != name and amends in list(self.runs) else None


def open_project(overlay: Any, *, leading: bool, contained: bool) -> Project:
    """Validate the config, and stop in one message if it is wrong or a collection cannot start.

    `leading` is false in the copies of Snakemake that an executor starts. `contained` jobs use their image's Python.
    """
    try:
        config = read_config([overlay])
        project = Project(config, "python" if contained else sys.executable)
        if leading and config.collect:
            from cmbench.collab.design import design
            from cmbench.runs.collect import preflight

            for name, receipt in project.receipts.items():
                preflight(design(config, name))
                Path(receipt).unlink(missing_ok=True)  # so that each `collect=` asks again for what is missing
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    return project
