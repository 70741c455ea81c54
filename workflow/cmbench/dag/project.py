"""The worlds, runs and imports of one working directory. Methods that take `job` are given a job's wildcards."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from cmbench.bundle import bundle_files, files_under
from cmbench.collab.layout import SCORES
from cmbench.config.folders import function_file, run_folder, stored_runs
from cmbench.config.runs import STUDY_ARMS
from cmbench.config.view import Config
from cmbench.dag.sources import short

_WORLD_SUFFIXES = (".yaml", ".csv", ".tsv", ".xlsx", ".jsonl")


def _manifest(folder: str) -> dict[str, Any]:
    """A broken manifest is reported by the first job that opens it."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(Path(folder, "manifest.json").read_bytes()))
    return {}


class Project:
    def __init__(self, config: Config) -> None:
        self.config, self._begun, self._files = config, stored_runs(), dict[str, list[str]]()
        self.worlds = {
            name: short(Path(source)) if isinstance(source, str) else source
            for name, source in sorted(config.worlds().items())
        }
        self.arms = [*STUDY_ARMS, *config.arms]
        self.arm_files = [short(path) for arm in config.arms.values() if (path := function_file(arm["function"]))]
        self.receipts = {name: f"results/runs/{name}/collected" for name in config.collect}
        self.stored = {
            name: short(self._begun.get(name) or run_folder(name)) for name in sorted({*self._begun, *config.collect})
        }
        studies = {
            name: config.study(name) if name in self.receipts else _manifest(folder).get("study")
            for name, folder in self.stored.items()
        }
        self.fleets = {name: folder for name, folder in self.stored.items() if studies[name] == "rotation"}
        self.products = {name: folder for name, folder in self.stored.items() if studies[name] == "products"}
        others = ("rotation", "products", "rankings")
        self.runs = {name: folder for name, folder in self.stored.items() if studies[name] not in others}
        self.claims = [claim for claim, name in config.rankings.items() if name in self.stored]
        extracting = [name for name in config.declared_products if config.product(name).extractor]
        self.declared = sorted([*config.declared_runs, *config.declared_fleets, *extracting])
        self.planned = [name for name in self.declared if name in self.stored or self._plans_offline(name)]
        self.uncollected = [name for name in self.planned if name not in self.stored]
        self.imports = {name: short(Path(folder).expanduser()) for name, folder in sorted(config.imports.items())}

    def _plans_offline(self, name: str) -> bool:
        """A retrieval track has no requests until its retriever has run, which the default target must not start."""
        retrieval = self.config.run(name).retrieval if name in self.config.declared_runs else None
        return retrieval is None or retrieval.retriever in ("bm25", "oracle", *self.products)

    @staticmethod
    def one_of(names: Iterable[str]) -> str:
        """A wildcard constraint, so that a path of an unknown world or run has no rule."""
        return "|".join(map(re.escape, sorted(names))) or "(?!)"

    def if_ranked(self, claim: str, files: Iterable[str]) -> list[str]:
        """A retrieval claim is left out of the default target while its rankings are not stored."""
        return list(files) if claim in self.claims else []

    def world_files(self, job: Any) -> list[str]:
        return self._world_files(job.world)

    def run_files(self, job: Any) -> list[str]:
        return self.files_of(job.run)

    def files_of(self, run: str) -> list[str]:
        """A run being collected is represented by its receipt: its folder may not exist yet."""
        return [self.receipts[run]] if run in self.receipts else self.stored_files(run)

    def ranking_files(self, claim: str) -> list[str]:
        return self.files_of(self.config.rankings[claim])

    def import_files(self, job: Any) -> list[str]:
        return [short(path) for path in files_under(Path(self.imports[job.name])) if path.suffix.lower() == ".json"]

    def design_files(self, job: Any) -> list[str]:
        """What a run's requests follow from: its frozen copy once it has begun, and until then its world."""
        if job.run in self._begun or job.run in self.config.declared_fleets:
            return self.stored_files(job.run)
        if job.run in self.config.declared_products:
            return self._world_files(self.config.product(job.run).world)
        run = self.config.run(job.run)
        earlier = (path for name in (run.amends, run.product) if name for path in self.stored_files(name))
        return [*self._world_files(run.world), *earlier]

    def plan(self, job: Any) -> list[str]:
        return [f"results/runs/{job.run}/plan.json"] if job.run in self.declared else []

    def shards(self, run: str) -> int:
        return self.config.run(run).shards if run in self.config.declared_runs else 1

    def shard_receipts(self, run: str) -> list[str]:
        if run not in self.config.declared_runs or not self.config.run(run).collects_in_shards:
            return []
        return [
            f"results/runs/{run}/shards/{name}"
            for name in ("divided", *(f"{n + 1}/collected" for n in range(self.shards(run))))
        ]

    def before_collecting(self, job: Any) -> list[str]:
        return self.shard_receipts(job.run) or self.plan(job)

    def before_scoring(self, job: Any) -> list[str]:
        parts = range(count) if (count := self.shards(job.run)) > 1 else ()
        scored = [f"results/runs/{job.run}/shards/{n + 1}/{name}" for n in parts for name in SCORES]
        return scored or self.run_files(job)

    def amended_tables(self, job: Any) -> list[str]:
        return [f"results/runs/{self.amended(job.run)}/tables/{table}.csv" for table in ("arms", "families")]

    def amendment(self, job: Any) -> list[str]:
        return [f"results/runs/{job.run}/tables/amendment.csv"] if self.amended(job.run) else []

    def stored_files(self, name: str) -> list[str]:
        if name in self._begun and name not in self._files:
            self._files[name] = [short(path) for path in files_under(self._begun[name])]
        return self._files.get(name, [])

    @staticmethod
    def bundle_files(_job: Any) -> list[Path]:
        return list(bundle_files().values())

    def amended(self, name: str) -> str | None:
        """The stored run that this one amends, if any."""
        declared = self.config.run(name).amends if name in self.receipts else None
        amends = _manifest(self.runs[name]).get("amends", declared)
        return str(amends) if amends != name and amends in list(self.runs) else None

    def _world_files(self, name: str) -> list[str]:
        paths = sorted(Path(source).glob("[!.~]*")) if isinstance(source := self.worlds[name], str) else []
        return [*(str(p) for p in paths if p.suffix.lower() in _WORLD_SUFFIXES and p.is_file()), *self.arm_files]
