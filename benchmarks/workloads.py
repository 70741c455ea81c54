"""The same work, set up for cmbench and for Inspect AI. Each method times a command, or returns one that does."""

import csv
import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.cli.stage import write_files
from cmbench.collab.world.generate import generate_world
from cmbench.collab.world.stored import world_files
from cmbench.config.reading import make_config
from cmbench.pipeline.kinds.questions import QuestionRun
from cmbench.processes.environments import environment
from cmbench.runs.calls.answer_files import exported_requests
from exports import write_world
from replay import Replay
from timing import Cost, timed

Timer = Callable[[], Cost]
MODEL, CONNECTIONS, LATENCY = "claude-haiku-4-5-20251001", 16, 0.2
_SNAKEMAKE = (Path(sys.executable).with_name("snakemake"), "--cores", "all", "--scheduler=greedy")  # as in envs/run
_TASK = Path(__file__).with_name("inspect_task.py")


class Workloads:
    def __init__(self, folder: Path, server: Replay, shapes: list[str]) -> None:
        self.shapes = shapes
        self._folder, self._server, self._logs = folder, server, dict[int, Path]()
        self._variables = {"ANTHROPIC_API_KEY": "scripted", "ANTHROPIC_BASE_URL": server.url}
        self._variables["XDG_DATA_HOME"] = str(folder / "data")

    def _workdir(self, name: str, config: dict[str, Any] | None = None) -> Path:
        (folder := self._folder / name).mkdir(exist_ok=True)
        (folder / "config.yaml").write_text(json.dumps(config or {}))
        return folder

    def _snakemake(self, folder: Path, *arguments: str, fresh: tuple[str, ...] = ("results", ".snakemake")) -> Cost:
        for name in fresh:
            shutil.rmtree(folder / name, ignore_errors=True)
        return timed([*_SNAKEMAKE, "-s", ROOT / "Snakefile", *arguments], folder, **self._variables)

    def _timed_with_server(self, latency: float, calls: int, command: Timer) -> Cost:
        self._server.latency, self._server.times = latency, []
        cost = command()
        if len(times := self._server.times) != 2 * calls:
            sys.exit(f"The server answered {len(times) // 2} calls, where the work has {calls}.")
        return replace(cost, span=max(times) - min(times))

    def _requests(self, calls: int) -> list[dict[str, Any]]:
        """The study's 510 calls, and more replicates of them for a larger run."""
        run = {"world": "default", "model": MODEL, "replicates": calls // 255}
        return list(exported_requests(QuestionRun(make_config({"runs": {"timed": run}}), "timed").instrument))

    def our_collection(self) -> Timer:
        run = {"world": "default", "model": MODEL, "base_url": self._server.url, "concurrency": CONNECTIONS}
        folder = self._workdir("collect", {"runs": {"timed": run}})
        arguments, fresh = (
            ("results/runs/timed/collected", "--config", "collect=timed"),
            ("results", "resources", ".snakemake"),
        )
        return lambda: self._timed_with_server(LATENCY, 510, lambda: self._snakemake(folder, *arguments, fresh=fresh))

    def inspect_collection(self, calls: int = 510, latency: float = LATENCY) -> Timer:
        folder = self._workdir(f"inspect-{calls}")
        self._snakemake(folder, "results/worlds/default/items.csv")
        with (folder / "results/worlds/default/items.csv").open(encoding="utf-8") as items:
            references = {item["item_id"]: item["reference"] for item in csv.DictReader(items)}
        rows = (request | {"reference": references.get(request["item_id"], "")} for request in self._requests(calls))
        (folder / "requests.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        shutil.copy(_TASK, folder)
        command = ["eval", _TASK.name, "--model", f"anthropic/{MODEL}", "--max-connections", CONNECTIONS, "--no-score"]

        def collect() -> Cost:
            shutil.rmtree(folder / "logs", ignore_errors=True)
            cost = self._timed_with_server(latency, calls, lambda: self._inspect(folder, *command))
            [self._logs[calls]] = (folder / "logs").glob("*.eval")
            return cost

        return collect

    def _inspect(self, folder: Path, *arguments: object) -> Cost:
        command = [environment("inspect") / "bin" / "inspect", *arguments, "--display", "none"]
        return timed(command, folder, **self._variables, REQUESTS=str(folder / "requests.jsonl"))

    def inspect_scoring(self, calls: int) -> Timer:
        if calls not in self._logs:
            self.inspect_collection(calls, latency=0)()
        folder = self._workdir(f"inspect-score-{calls}")
        log = shutil.copy(self._logs[calls], folder / "replies.eval")
        options = ("--scorer", f"{shutil.copy(_TASK, folder)}@exact", "--action", "overwrite", "--overwrite")
        return lambda: self._inspect(folder, "score", log, *options)

    def stored_run(self, calls: int) -> Path:
        """A working directory with a sealed run of that many scripted replies."""
        if (folder := self._folder / f"score-{calls}").exists():
            return folder
        run = {"world": "default", "model": "scripted", "provider": "answers", "replicates": calls // 255}
        with (self._workdir(folder.name, {"runs": {"timed": run}}) / "answers.jsonl").open("w") as answers:
            for request in self._requests(calls):
                cell = {name: request[name] for name in ("item_id", "arm", "replicate")}
                print(
                    json.dumps(cell | {"reply": self._server.reply(request["context"], request["prompt"])}),
                    file=answers,
                )
        self._snakemake(
            folder,
            "results/runs/timed/collected",
            "--config",
            "collect=timed",
            "runs={timed: {answers: answers.jsonl}}",
        )
        timed([sys.executable, "-m", "cmbench", "seal", "timed"], folder)
        return folder

    def our_scoring(self, calls: int) -> Timer:
        folder = self.stored_run(calls)
        return lambda: self._snakemake(folder, "results/runs/timed/scores/main.csv")

    def reply_browser(self, calls: int) -> Path:
        self._snakemake(folder := self.stored_run(calls), "results/runs/timed/replies.html")
        return folder / "results/runs/timed/replies.html"

    def world(self, records: int) -> Timer:
        folder = self._workdir(f"world-{records}", {"worlds": {"timed": "world"}})
        write_files(folder / "world", world_files(generate_world(1, 1, records)))
        return lambda: self._snakemake(folder, "results/worlds/timed/checks.json")

    def decision(self, shape: str, records: int) -> Timer:
        write_world(folder := self.decision_page(shape, records).parent, shape, records)
        return lambda: timed([sys.executable, "-m", "cmbench", "decide", folder], self._folder)

    def decision_page(self, shape: str, records: int) -> Path:
        return self._folder / f"decide-{shape}-{records}" / "decision.html"

    def organisations(self, count: int) -> Timer:
        run = {"world": "timed", "model": MODEL, "tracks": ["main"]}
        config = {"worlds": {"timed": {"generate": {"organisations": count}}}, "runs": {"timed": run}}
        folder = self._workdir(f"organisations-{count}", config)
        return lambda: self._snakemake(folder, "results/worlds/timed/report.html", "results/runs/timed/plan.json")

    def huge_run(self) -> Cost:
        folder = self._workdir("huge", {"runs": {"timed": {"world": "default", "model": MODEL, "replicates": 10**6}}})
        return timed([*_SNAKEMAKE, "-s", ROOT / "Snakefile"], folder, fails=True)

    def looping_replies(self) -> Cost:
        return timed([sys.executable, Path(__file__).with_name("looping.py")], self._folder)

    def default_target(self) -> Cost:
        return self._snakemake(self._workdir("default"))

    def touch_only(self) -> Cost:
        """Time Snakemake's own start-up, on a workflow whose one job touches a file."""
        shutil.rmtree(folder := self._folder / "touch", ignore_errors=True)
        folder.mkdir()
        (folder / "Snakefile").write_text('rule touch:\n    output: "done"\n    shell: "touch {output}"\n')
        return timed(_SNAKEMAKE, folder)

    def installation(self) -> Cost:
        shutil.rmtree(home := self._folder / "environments", ignore_errors=True)
        return timed([sys.executable, ROOT / "envs" / "run", "true"], self._folder, CMBENCH_ENV=str(home))
