"""Each job as a script, which is an input of its rule.

The script is named after a digest of the stage's settings, its code and what it reads outside results/. So any change
to those is a new input. Snakemake alone would trust file times, and would not see an edit to an imported module.
"""

import hashlib
import json
import os
import shlex
import sys
import time
import uuid
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from cmbench.bundle import PACKAGE
from cmbench.config.folders import run_folder
from cmbench.config.reading import read_config
from cmbench.dag.project import Project
from cmbench.dag.sources import code, fingerprint, short
from cmbench.errors import UserError

_Job = tuple[dict[str, Any], str]  # a stage's arguments, and the fingerprint of what it reads
_COLLECTING = ("divide", "collect_shard", "collect")


class Jobs(Project):
    python = sys.executable
    _now = str(time.time_ns())

    def job(self, stage: str, out: str = "results") -> Callable[[Any], str]:
        """An input function. The script that it names takes the log's path."""

        def script(job: Any) -> str:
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
            state += code(stage)
            words = [self.python, "-P", "-m", "cmbench", "stage", stage, json.dumps(arguments), "--out", folder]
            path = shlex.quote(short(PACKAGE.parent))
            return _written(stage, f'# {state}\nexport PYTHONPATH={path}\nexec {shlex.join(words)} --log "$1"\n')

        return script

    def _of_a_world(self, stage: str, job: Any, results: str) -> _Job:
        by_stage: dict[str, dict[str, Any]] = {
            "world": {"ablations": self.config.readings["ablations"]},
            "world_page": {"results": results},
            "organisations": {},
        }
        arguments = {"source": self.worlds[job.world], "arms": self.config.arms, **by_stage[stage]}
        return arguments, fingerprint(self.world_files(job))

    def _of_a_design(self, stage: str, job: Any) -> _Job:
        # Each `collect=` is a new job, which asks again for what is missing.
        state = self._now if stage in _COLLECTING else fingerprint(self.design_files(job))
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
            return {"folder": self.stored.get(rankings[claim]) or short(run_folder(rankings[claim])), **own}, state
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


def _written(stage: str, text: str) -> str:
    content = os.fsencode(text)
    # Each has a folder of its own, since Snakemake lists a folder once and misses what is added to it later.
    script = Path(".snakemake", "jobs", hashlib.sha256(content).hexdigest()[:16], f"{stage}.sh")
    if not script.exists():
        script.parent.mkdir(parents=True, exist_ok=True)
        (draft := script.with_suffix(f".{uuid.uuid4().hex}")).write_bytes(content)
        draft.replace(script)
    return str(script)


def open_project(overlay: Any, *, leading: bool, contained: bool) -> Jobs:
    """Validate the config, and stop in one message if it is wrong or a collection cannot start.

    `leading` is false in the copies of Snakemake that an executor starts. `contained` jobs use their image's Python.
    """
    try:
        project = Jobs(read_config([overlay]))
        project.python = "python" if contained else sys.executable
        if leading and project.receipts:
            from cmbench.studies import preflight

            for name in project.receipts:
                preflight(project.config, name)
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    return project
