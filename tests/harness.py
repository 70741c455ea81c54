"""Ways to drive the product that several test files share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from cmbench.cli.reproduce import unpack
from cmbench.cli.stage import write_files
from cmbench.collab.layout import TABLES
from cmbench.collab.organisations import checked_organisations
from cmbench.config.reading import make_config
from cmbench.memory import dense
from cmbench.memory.interface import BackendDown, as_backend_failure
from cmbench.pipeline import kinds
from cmbench.pipeline.kinds.questions import QuestionRun
from cmbench.pipeline.stages.publish import verify as verify_stage
from cmbench.pipeline.stages.runs import raw, score, tables
from cmbench.processes.environments import environment
from cmbench.report.job_files import Declared
from cmbench.report.tables import read_csv
from cmbench.runs import lifecycle

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
BAKERY, DEFAULT = DATA / "bakery", ROOT / "resources" / "worlds" / "default"
PUBLISHED = ROOT / "resources" / "runs" / "smollm2-1.7b"
KEY = "scripted-key-for-tests"
PRICE = {"input": 1, "output": 5, "cache_write": 1.25, "cache_read": 0.1}


def unavailable(reason):
    """A test that lacks a program skips, except in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not on the PATH")


def installed(name):
    """An optional environment's folder. A test never installs one unasked, since that needs the network."""
    if not Path(os.environ.get("CMBENCH_ENV") or ROOT / "envs" / ".installed", name, "installed").exists():
        unavailable(f"needs the environment that this creates: envs/run --env {name}")
    return environment(name)


def embedder():
    """The real dense ranker."""
    installed("embed")
    try:
        with as_backend_failure():
            dense.embedder()
    except BackendDown as down:
        unavailable(str(down))
    return dense.dense


def checked_world(folder):
    return checked_organisations(str(folder))[""]


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def mark_in_unread_column(bakery):
    """Open the bakery's one restricted record, and mark it only in a column that cmbench does not know."""
    edit(path := bakery / "records.csv", "accounts;kitchen,yes", ",")
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([f"{header},Kenelle", *(f"{row},{'Johto' * ('R-48' in row)}" for row in rows), ""]))


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def overlay(server, name="trial", folder=BAKERY, **settings):
    """A config that declares one run against the scripted server."""
    address = server.url + ("/v1" if settings.get("provider") == "openai" else "")
    run = {"world": "own", "model": "scripted", "base_url": address, "price": PRICE, "max_wait": 0.01}
    run |= {"send_restricted": True, **settings}
    return {"worlds": {"own": str(folder)}, "runs": {name: {k: v for k, v in run.items() if v is not None}}}


def first_run(config):
    return QuestionRun(make_config(config), next(iter(config["runs"])))


def laid_out(config):
    """A config's first run, with its inputs read and its requests exported."""
    run = first_run(config)
    assert run.inputs and run.instrument
    return run


def collect(config, name):
    """A run of any kind, in this process."""
    lifecycle.collect(kinds.run_to_collect(config, name))


def plan(config, name):
    return kinds.declared_run(config, name).plan()


def built(folder="results"):
    """Every file under a folder, as a rule would declare them."""
    return Declared(Path(folder).rglob("*.*"))


def verification(name, rankings=None):
    return json.loads(verify_stage([Path("resources/runs", name)], [], built(), rankings or {})["verification.json"])


def gather(config):
    """Collect a run in this process, and return its stored replies."""
    lifecycle.collect(run := first_run(config))
    return lines(run.folder / "responses.jsonl")


def collector(config, stage="collect", shard=None, **options):
    """Collect a run in a process of its own, as the rule does."""
    name = next(iter(config.get("runs") or config.get("rotation_runs") or config["products"]))
    arguments = ["--run", name, "--config", json.dumps(config), *(["--shard", str(shard)] if shard else [])]
    command = [sys.executable, "-m", "cmbench", "stage", stage, *arguments, "--into", "out", "--log", "collect.log"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def tabulate(config):
    """Take a stored run through the stages up to its tables, and return them."""
    name = next(iter(config["runs"]))
    folder, results = Path("resources/runs", name), Path("results", "runs", name)
    write_files(results, raw(folder))
    write_files(results, score(folder, Declared([])))
    write_files(results, tables(folder, built(results), make_config(config).analysis(name)))
    return {table: read_csv(results / "tables" / f"{table}.csv") for table in TABLES}


def bare_bundle(folder):
    """A copy of the bundle without its published runs or its generated worlds."""
    unpack(folder)
    shutil.rmtree(folder / "resources" / "runs")
    config = yaml.safe_load((folder / "config.yaml").read_text())
    haiku = config["runs"]["haiku"] | {"world": "default"}
    kept = {"worlds": {}, "runs": {"haiku": haiku}, "rotation_runs": {}, "products": {}, "life_runs": {}}
    (folder / "config.yaml").write_text(json.dumps(config | kept))
    return folder


def snakemake_command(workdir, *arguments, bundle=ROOT, config=None, cores=2):
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", bundle / "Snakefile", "-d", workdir]
    if config:
        Path(workdir, "overlay.json").write_text(json.dumps(config))
        command += ["--configfile", Path(workdir, "overlay.json")]
    return [*command, "--cores", str(cores), "--scheduler", "greedy"]


def snakemake(workdir, *arguments, fails=False, env=None, **options):
    """Run the real workflow, and return all that it printed."""
    done = subprocess.run(
        snakemake_command(workdir, *arguments, **options),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        cwd=workdir,
        env=os.environ | (env or {}),
    )
    assert bool(done.returncode) == fails, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def snapshot(folder):
    """Every file's bytes but the logs'."""
    files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith("logs/")}
