"""Each job's command line. It holds all the settings that the stage uses, so Snakemake sees each change."""

import json
import shlex
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from cmbench.bundle import PACKAGE
from cmbench.config.folders import run_folder
from cmbench.config.reading import read_config
from cmbench.dag.project import Project
from cmbench.dag.sources import fingerprint, short
from cmbench.errors import UserError

# A stage's arguments, and a state that changes with any byte of what it reads outside results/. Snakemake alone would
# trust file times, and would not rerun a job whose declared inputs came out the same.
_Job = tuple[dict[str, Any], str]
_COLLECTING = ("divide", "collect_shard", "collect")


class Jobs(Project):
    python = sys.executable
    _now = str(time.time_ns())

    def command(self, stage: str, out: str = "results") -> Callable[[Any], str]:
        def line(job: Any) -> str:
            names = dict(job.items())
            folder = out.format(**names)
            if "world" in names:
                arguments, state = self._of_a_world(stage, job, folder)
            elif stage in ("plan", "export", *_COLLECTING):
                arguments, state = self._of_a_design(stage, job)
            elif "run" in names:
                arguments, state = self._of_a_run(stage, job.run, folder)
            elif "name" in names:
                arguments, state = {"folder": self.imports[job.name]}, fingerprint(self.import_files(job))
            else:
                arguments, state = self._of_the_whole(stage, folder)
            arguments |= {"shard": int(job.shard)} if "shard" in names else {}
            words = [self.python, "-P", "-m", "cmbench", "stage", stage, json.dumps(arguments), "--out", folder]
            return f"PYTHONPATH={shlex.quote(short(PACKAGE.parent))} {shlex.join(words)}{state and f' --state {state}'}"

        return line

    def _of_a_world(self, stage: str, job: Any, results: str) -> _Job:
        by_stage: dict[str, dict[str, Any]] = {
            "world": {"ablations": self.config.readings["ablations"]},
            "world_page": {"results": results},
            "organisations": {},
        }
        arguments = {"source": self.worlds[job.world], "arms": self.config.arms, **by_stage[stage]}
        return arguments, fingerprint(self.world_files(job))

    def _of_a_design(self, stage: str, job: Any) -> _Job:
        state = "" if stage in _COLLECTING else fingerprint(self.design_files(job))
        return {"name": job.run, "config": self.config.about(job.run)}, state

    def _of_a_run(self, stage: str, name: str, results: str) -> _Job:
        folder = {"folder": self.stored[name]}
        both, amended = {**folder, "results": results}, self.amended(name) if name in self.runs else None
        by_stage: dict[str, dict[str, Any]] = {
            "raw": folder,
            "score": {**both, "shards": self.shards(name)},
            "score_shard": {**folder, "shards": self.shards(name)},
            "tables": {**both, "analysis": self.config.analysis(name)},
            "amendment": {**both, "amended_results": f"results/runs/{amended}"},
            "figures": {"results": results},
            "report": {**both, "compared": bool(amended)},
            "fleet_tables": folder,
            "fleet_pages": both,
            "product_tables": folder,
        }
        return by_stage[stage], self._state([name])

    def _of_the_whole(self, stage: str, results: str) -> _Job:
        rankings, worlds = self.config.rankings, list(self.worlds)
        if claim := {"rotation_retrieval": "rotation", "retrieval": "records"}.get(stage):
            own = (
                {"arms": self.config.arms}
                if claim == "records"
                else {"products": list(self.products), "results": results}
            )
            state = self._state([rankings[claim]]) + fingerprint(self.arm_files)
            return {"folder": short(run_folder(rankings[claim])), **own}, state
        shown = {"results": results, "fleets": self.fleets, "imports": list(self.imports)}
        by_stage: dict[str, tuple[dict[str, Any], Collection[str]]] = {
            "power": ({}, []),
            "products": ({"products": self.products, "results": results}, self.products),
            "models": ({"runs": self.runs, "results": results}, self.runs),
            "rotation_report": ({**shown, "ranked": "rotation" in self.claims}, self.fleets),
            "verify": ({"runs": self.stored, "worlds": worlds, "results": results, "rankings": rankings}, self.stored),
            "index": (
                {**shown, "runs": self.runs, "worlds": worlds, "uncollected": self.uncollected, "claims": self.claims},
                self.stored,
            ),
            "archive": ({"runs": self.stored}, self.stored),
        }
        arguments, runs = by_stage[stage]
        return arguments, self._state(runs)

    def _state(self, runs: Collection[str]) -> str:
        if any(name in self.receipts for name in runs):
            return self._now
        return fingerprint(path for name in runs for path in self.stored_files(name))


def open_project(overlay: Any, *, leading: bool, contained: bool) -> Jobs:
    """Validate the config, and stop in one message if it is wrong or a collection cannot start.

    `leading` is false in the copies of Snakemake that an executor starts. `contained` jobs use their image's Python.
    """
    try:
        project = Jobs(read_config([overlay]))
        project.python = "python" if contained else sys.executable
        if leading and project.receipts:
            from cmbench.studies import preflight

            for name, receipt in project.receipts.items():
                preflight(project.config, name)
                for path in (receipt, *project.shard_receipts(name)):
                    Path(path).unlink(missing_ok=True)  # so that each `collect=` asks again for what is missing
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    return project
