"""The config: merged over the bundle's defaults, validated once, then read through typed views."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.errors import UserError, refuse
from cmbench.inputs.schemas import schema, suggestion, violations
from cmbench.inputs.text import read_yaml


@dataclass(frozen=True)
class RunConfig:
    name: str
    world: str
    model: str
    provider: str = "anthropic"
    base_url: str | None = None
    api_key_env: str | None = None
    answers: str | None = None
    tracks: Sequence[str] = ("main", "scope", "restatement")
    arms: Sequence[str] = ("A", "B", "C", "D", "E", "F")
    replicates: int = 2
    seed: int = 20260907
    temperature: float | None = None
    max_tokens: int = 1024
    structured: bool = True
    concurrency: int = 16
    timeout: float = 600
    retries: int = 4
    max_wait: float = 30
    batch: bool = False
    max_usd: float = 10
    price: Mapping[str, float] | None = None
    amends: str | None = None
    reason: str | None = None
    redo: Sequence[str] = ()
    withhold: Sequence[Mapping[str, Any]] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Config:
    """Relative paths start at the working directory, whose resources/ come before the bundle's."""

    data: dict[str, Any]

    @property
    def readings(self) -> dict[str, Any]:
        readings: dict[str, Any] = self.data["readings"]
        return readings

    @property
    def collect(self) -> list[str]:
        names = self.data.get("collect") or []
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)

    @property
    def declared_runs(self) -> list[str]:
        return list(self.data["runs"])

    def run(self, name: str) -> RunConfig:
        if name not in self.data["runs"]:
            raise UserError(f"config: no run called {name!r} is declared{suggestion(name, self.declared_runs)}")
        declared = self.data["runs"][name]
        return RunConfig(name=name, **{"price": self.data["prices"].get(declared["model"]), **declared})

    def about(self, name: str) -> dict[str, Any]:
        """The part of the config that one run depends on."""
        run = self.data["runs"][name]
        worlds = {world: folder for world, folder in self.data["worlds"].items() if world == run["world"]}
        return {"worlds": worlds, "runs": {name: run}, "prices": self.data["prices"], "readings": self.readings}

    def analysis(self, name: str) -> dict[str, Any]:
        """How a run's tables are to be made. Where the config withholds nothing by name, the run's seal decides."""
        readings = {key: value for key, value in self.readings.items() if key != "track_arms"}
        return {**readings, "withhold": self.data["runs"].get(name, {}).get("withhold")}

    def worlds(self) -> dict[str, Path]:
        named = {name: Path(folder).expanduser() for name, folder in self.data["worlds"].items()}
        return _resources("worlds", "world.yaml") | named


def stored_runs() -> dict[str, Path]:
    return _resources("runs", "*")


def run_folder(name: str) -> Path:
    """Where a run is stored, or will be."""
    return stored_runs().get(name, Path("resources", "runs", name))


def _resources(kind: str, marker: str) -> dict[str, Path]:
    folders = [folder for root in (ROOT, Path()) for folder in sorted(root.glob(f"resources/{kind}/[!.]*"))]
    return {folder.name: folder for folder in folders if folder.is_dir() and any(folder.glob(marker))}


def read_config(overlays: Iterable[Any]) -> Config:
    """The bundle's config.yaml, the working directory's if it has one, then each of the overlays."""
    local = read_yaml(Path("config.yaml"), typed=True) if Path("config.yaml").exists() else None
    return make_config(reduce(_merge, overlays, local or {}))


def make_config(overlay: Any) -> Config:
    merged = _merge(read_yaml(ROOT / "config.yaml", typed=True), overlay)
    config = Config(_typed(json.loads(json.dumps(merged, default=str)), schema("config")))
    refuse([f"config: {cause}" for cause in violations("config", config.data)])
    worlds = config.worlds()
    refuse([f"config: worlds.{name}: {path} is not a folder" for name, path in worlds.items() if not path.is_dir()])
    for name in config.declared_runs:
        refuse([f"config: runs.{name}: {cause}" for cause in _contradictions(config, config.run(name), list(worlds))])
    for name in config.collect:
        config.run(name)
    return config


def _contradictions(config: Config, run: RunConfig, worlds: list[str]) -> Iterable[str]:
    if run.world not in worlds and (run.name in config.collect or run.name not in stored_runs()):
        yield f"there is no world called {run.world!r}{suggestion(run.world, worlds)}"
    if run.provider == "anthropic" and run.temperature is not None:
        yield "Anthropic's API takes no temperature"
    if run.batch and run.provider != "anthropic":
        yield "batch needs provider: anthropic"
    if run.amends and not (run.reason or "").strip():
        yield "amends needs a reason"
    if run.amends == run.name:
        yield "a run cannot amend itself; declare the amendment under a new name"
    if run.redo and not run.amends:
        yield "redo needs amends, the run to take the other replies from"


def _merge(base: Any, overlay: Any) -> Any:
    if not isinstance(base, dict):
        return overlay
    if not isinstance(overlay, dict):
        return base if overlay is None else overlay
    return base | {key: _merge(base.get(key), value) for key, value in overlay.items()}


def _typed(value: Any, rule: Any) -> Any:
    """Give values the types that the schema asks for, since nested `--config` values arrive as strings."""
    if not isinstance(rule, dict):
        return value
    if isinstance(value, dict):
        return {
            k: _typed(v, rule.get("properties", {}).get(k, rule.get("additionalProperties"))) for k, v in value.items()
        }
    if isinstance(value, list):
        return [_typed(element, rule.get("items")) for element in value]
    wanted = rule.get("type", "string")
    if isinstance(value, str):
        if "null" in wanted and value in ("null", "None", "~"):
            return None
        if "string" not in wanted:
            try:
                value = json.loads(value.lower())
            except ValueError:
                return value
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # so that the schema refuses it: no spend is ever above NaN
    if isinstance(value, float) and wanted == "integer" and value.is_integer():
        return int(value)
    return str(value) if type(value) is int and "string" in wanted else value
