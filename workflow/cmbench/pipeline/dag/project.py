"""The worlds, runs and imports of one working directory, as the rules ask for them.

A method that takes `job` is given a job's wildcards. Settings are returned as JSON, for the command line.
"""

import json
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from cmbench.bundle import bundle_files, files_under, is_published
from cmbench.collab.layout import PRODUCT_TABLES, SCORES
from cmbench.config.folders import run_folder, stored_runs
from cmbench.config.runs import BUILT_IN_ARMS, CROSSED_ARMS
from cmbench.config.user_code_files import imported_files
from cmbench.config.view import Config
from cmbench.pipeline.dag.fingerprints import ALWAYS, as_inputs, fingerprint, short
from cmbench.pipeline.kinds import STUDIES

_WORLD_SUFFIXES = (".yaml", ".csv", ".tsv", ".xlsx", ".jsonl")
_TEST_TABLES = {"memory_test": "checks", "products": "ranks", "life": "life"}  # the last two as 0.1.0 stored them


def _manifest(folder: str) -> dict[str, Any]:
    """A run's manifest, or nothing if it is broken, which the first job that opens it reports."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(Path(folder, "manifest.json").read_bytes()))
    return {}


def _code_files(addresses: Iterable[str]) -> list[str]:
    """The files of a user's code. Code whose imports cannot all be found has one that changes with every build."""
    found = [imported_files(address) for address in addresses]
    files = [short(path) for code in found for path in (*code.editable, *code.installed)]
    return [*dict.fromkeys(files), *([] if all(code.complete for code in found) else [ALWAYS])]


def _parameter(value: Any) -> Callable[[Any], Any]:
    """Wrap a rule's parameter in a function, since Snakemake would read the braces of a plain text as wildcards."""
    return lambda _job: value


class Project:
    """The config and the stored runs, with the inputs and parameters that each rule takes from them."""

    def __init__(self, config: Config) -> None:
        self.config, self._begun = config, stored_runs()
        self._files_under = cache(lambda folder: [*map(str, files_under(folder))])  # many jobs ask about each run
        self.since = as_inputs()
        self.now = str(time.time_ns())  # as a parameter, it makes a job run every time
        self.worlds = {
            name: short(Path(source)) if isinstance(source, str) else source
            for name, source in sorted(config.worlds().items())
        }
        self.arms = [*BUILT_IN_ARMS, *config.arms]
        self.own_arms = _parameter(json.dumps(config.arms))
        self.arm_files = _code_files(arm["function"] for arm in config.arms.values())
        self.own_families = _parameter(json.dumps(config.families))
        self._family_files = _code_files(config.families.values())
        self.receipts = {name: f"results/runs/{name}/collected" for name in config.collect}
        self.stored = {
            name: short(self._begun.get(name) or run_folder(name)) for name in sorted({*self._begun, *config.collect})
        }
        studies = {
            name: _manifest(folder).get("study") if name in self._begun else config.study(name)
            for name, folder in self.stored.items()
        }
        # A run whose manifest cannot be read is taken for one of questions, whose first job says what is wrong.
        self.studies = {name: str(study) if study in STUDIES else "collab" for name, study in studies.items()}
        self.runs, self.fleets, self.memory_tests = (
            [name for name in self.stored if self.studies[name] in own]
            for own in (["collab"], ["rotation"], _TEST_TABLES)
        )
        asked = {n: vars(config.run(n)) if n in self.receipts else _manifest(self.stored[n]) for n in self.runs}
        self.in_conditions = [name for name, run in asked.items() if run.get("conditions")]
        self.crossed = [  # the runs that cross placement with syntax, with the whole memory in view
            name
            for name, run in asked.items()
            if isinstance(arms := run.get("arms"), list | tuple) and all(arm in arms for arm in CROSSED_ARMS)
            if not (run.get("conditions") or run.get("retrieval"))
        ]
        self.claims = [claim for claim, name in config.rankings.items() if name in self.stored]
        ranked = sorted(self.stored, key=config.rankings["rotation"].__ne__)  # the one that pages show comes first
        self.incidents = [name for name in ranked if self.studies[name] == "incidents"]
        self.earlier_rankings = [
            name
            for name in ranked
            if self.studies[name] == "rankings" and _manifest(self.stored[name]).get("claim") == "rotation"
        ]
        extracting = [name for name in config.declared_products if config.product(name).extractor]
        self.declared = sorted([*config.declared_runs, *config.declared_fleets, *extracting])
        # What a live arm extracts is in the plan of its run.
        arms = {arm.partition("+")[0] for name in config.declared_runs for arm in config.run(name).arms}
        wanted = {name for name in self.declared if self._plans_offline(name)} - (arms & {*extracting})
        self.uncollected = [name for name in self.declared if name in wanted and name not in self.stored]
        on_request = {*config.data["on_request"]} - {*self.stored}
        needed = [name for name in self.declared if name not in on_request]
        self.planned = [name for name in needed if name in self.uncollected or self.is_own_stored_run(name)]
        self.published_runs = [name for name in self.runs if not self.is_own_stored_run(name)]
        used = {config.run(name).world for name in needed if name in config.declared_runs}
        self.default_worlds = [
            name for name, source in self.worlds.items() if name not in on_request - used or isinstance(source, str)
        ]
        self.imports = {name: short(Path(folder).expanduser()) for name, folder in sorted(config.imports.items())}

    def is_own_stored_run(self, name: str) -> bool:
        """Whether a run is stored or being collected, and is not a published one, which is whole."""
        folder = self.stored.get(name)
        return folder is not None and not is_published(f"runs/{name}/manifest.json", Path(folder, "manifest.json"))

    def shipped(self, _job: Any) -> str:
        """The published runs, and the worlds that are generated or published. The rest are the user's own."""

        def is_fictional(name: str, source: Any) -> bool:
            return not isinstance(source, str) or is_published(
                f"worlds/{name}/records.csv", Path(source, "records.csv")
            )

        worlds = [name for name, source in self.worlds.items() if is_fictional(name, source)]
        return json.dumps(
            {"runs": [name for name in self.stored if not self.is_own_stored_run(name)], "worlds": worlds}
        )

    def _plans_offline(self, name: str) -> bool:
        """Whether a run can be planned without starting a retriever, which the default target must not do."""
        retrieval = self.config.run(name).retrieval if name in self.config.declared_runs else None
        return retrieval is None or retrieval.retriever in ("bm25", "oracle", *self.memory_tests)

    @staticmethod
    def one_of(names: Iterable[str]) -> str:
        """A wildcard constraint for these names, so that a path of an unknown world or run has no rule."""
        return "|".join(map(re.escape, sorted(names))) or "(?!)"

    @staticmethod
    def setting(value: Any) -> Callable[[Any], str]:
        return _parameter(json.dumps(value))

    @staticmethod
    def as_is(value: Any) -> Callable[[Any], Any]:
        return _parameter(value)

    # Worlds

    def world_source(self, job: Any) -> str:
        return source if isinstance(source := self.worlds[job.world], str) else json.dumps(source)

    def world_files(self, job: Any) -> list[str]:
        return as_inputs(self._world_files(job.world))

    def world_digest(self, job: Any) -> str:
        return fingerprint(self._world_files(job.world))

    def _world_files(self, name: str) -> list[str]:
        paths = sorted(Path(source).glob("[!.~]*")) if isinstance(source := self.worlds[name], str) else []
        tables = [str(path) for path in paths if path.suffix.lower() in _WORLD_SUFFIXES and path.is_file()]
        return [*tables, *self.arm_files, *self._family_files]

    # Stored runs, one at a time or several

    def run_input(self, job: Any) -> list[str]:
        return self.inputs([job.run])

    def run_folder(self, job: Any) -> str:
        return self.stored[job.run]

    def run_digest(self, job: Any) -> str:
        return self._digest([job.run])

    def inputs(self, runs: Iterable[str], *files: str) -> list[str]:
        """Runs and files as a rule's inputs. A run being collected gives its receipt: its folder may not exist yet."""
        return as_inputs(
            [*(self.receipts.get(name) or self.stored[name] for name in runs if name in self.stored), *files]
        )

    def folders(self, runs: Iterable[str]) -> Callable[[Any], list[str]]:
        return _parameter([self.stored.get(name) or short(run_folder(name)) for name in runs])

    def digest(self, runs: Iterable[str], *files: str) -> Callable[[Any], str]:
        return lambda _job: self._digest(list(runs), *files)

    def _digest(self, runs: list[str], *files: str) -> str:
        return self.now if self.receipts.keys() & runs else fingerprint([*self._run_files(runs), *files])

    def _run_files(self, runs: Iterable[str]) -> list[str]:
        return [path for name in runs if name in self._begun for path in self._files_under(self._begun[name])]

    def analysis(self, job: Any) -> str:
        return json.dumps(self.config.analysis(job.run))

    def amended(self, name: str) -> str | None:
        """The stored run that this one amends, if any."""
        declared = self.config.run(name).amends if name in self.receipts else None
        amends = _manifest(self.stored[name]).get("amends", declared)
        return str(amends) if amends != name and amends in self.runs else None

    def amended_tables(self, job: Any) -> list[str]:
        return [f"results/runs/{self.amended(job.run)}/tables/{table}.csv" for table in ("arms", "families")]

    def amendment(self, job: Any) -> list[str]:
        return [f"results/runs/{job.run}/tables/amendment.csv"] if self.amended(job.run) else []

    @cached_property
    def test_tables(self) -> list[str]:
        """The stored memory tests' tables, without a suffix. A product's run also has those of a world's questions."""
        paths = []
        for name in self.memory_tests:
            is_product = name in self.config.declared_products
            has_world = "world" in _manifest(self.stored[name]) if name in self._begun else is_product
            tables = [_TEST_TABLES[self.studies[name]], *PRODUCT_TABLES * has_world]
            paths += [f"results/runs/{name}/tables/{table}" for table in tables]
        return paths

    @cached_property
    def with_live_arms(self) -> list[str]:
        """The runs in which a model reads what real memories return."""

        def arms(name: str) -> object:
            is_stored, config = name in self._begun, self.config
            return (
                _manifest(self.stored[name]).get("live_arms") if is_stored else config.live_arms(config.run(name).arms)
            )

        return [name for name in self.runs if arms(name)]

    def if_ranked(self, claim: str, files: Iterable[str]) -> list[str]:
        """The files, or none if the rankings behind that retrieval claim are not stored."""
        return list(files) if claim in self.claims else []

    # Declared runs

    def run_config(self, job: Any) -> str:
        return json.dumps(self.config.about(job.run))

    def design_input(self, job: Any) -> list[str]:
        runs, files = self._design(job.run)
        stored = (self.stored[name] for name in runs if name in self._begun)
        return as_inputs([*stored, *self._collected_first(job.run), *files])

    def _collected_first(self, name: str) -> list[str]:
        """The receipt of the product's run that a retrieval track reads, if that is being collected too."""
        product = self.config.run(name).product if name in self.config.declared_runs else None
        return [self.receipts[product]] if product and product in self.receipts else []

    def design_digest(self, job: Any) -> str:
        runs, files = self._design(job.run)
        return fingerprint([*self._run_files(runs), *files])

    def _design(self, name: str) -> tuple[list[str], list[str]]:
        """The runs and files that a run's requests follow from: its frozen copy once it has begun, else its world."""
        if name in self._begun or name in self.config.declared_fleets:
            return [name], []
        if name in self.config.declared_products:
            return [], self._world_files(self.config.product(name).world)
        run = self.config.run(name)
        return [earlier for earlier in (run.amends, run.product) if earlier], self._world_files(run.world)

    def export_input(self, job: Any) -> list[str]:
        """An export's inputs. A run being collected is exported afterwards, so that its memories are searched once."""
        return self.run_input(job) if job.run in self.receipts else self.design_input(job)

    def export_digest(self, job: Any) -> str:
        """An export's digest. It always changes until a run with live arms has begun, since each export searches."""
        searches = job.run not in self._begun and self.config.live_arms(self.config.run(job.run).arms)
        return self.now if searches or job.run in self.receipts else self.design_digest(job)

    def plan(self, job: Any) -> list[str]:
        return [f"results/runs/{job.run}/plan.json"] if job.run in self.declared else []

    def shards(self, job: Any) -> int:
        return self.config.run(job.run).shards if job.run in self.config.declared_runs else 1

    def before_collecting(self, job: Any) -> list[str]:
        if job.run not in self.config.declared_runs or not self.config.run(job.run).collects_in_shards:
            return self._collected_first(job.run)
        receipts = ("divided", *(f"{n + 1}/collected" for n in range(self.shards(job))))
        return [f"results/runs/{job.run}/shards/{name}" for name in receipts]

    @property
    def collections(self) -> list[str]:
        """The receipt of every job that collects."""
        jobs = (SimpleNamespace(run=name) for name in self.receipts)
        return [receipt for job in jobs for receipt in (*self.before_collecting(job), self.receipts[job.run])]

    def scored_shards(self, job: Any) -> list[str]:
        parts = range(count) if (count := self.shards(job)) > 1 else ()
        return [f"results/runs/{job.run}/shards/{n + 1}/{name}" for n in parts for name in SCORES]

    # The rest

    def import_folder(self, job: Any) -> str:
        return self.imports[job.name]

    def import_input(self, job: Any) -> list[str]:
        return as_inputs([self.imports[job.name]])

    def import_digest(self, job: Any) -> str:
        files = files_under(Path(self.imports[job.name]))
        return fingerprint(str(path) for path in files if path.suffix.lower() == ".json")

    def bundle_input(self, _job: Any) -> list[str]:
        return as_inputs(map(short, bundle_files().values()))

    def bundle_digest(self, _job: Any) -> str:
        return self._digest(list(self.stored), *map(str, bundle_files().values()))
