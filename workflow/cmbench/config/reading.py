"""Merging and validating the config."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import reduce
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.config.folders import function_file, stored_runs, stored_worlds
from cmbench.config.runs import STUDY_ARMS, FleetConfig, Retrieval, RunConfig
from cmbench.errors import UserError, refuse
from cmbench.inputs.schemas import schema, suggestion, violations
from cmbench.inputs.text import read_yaml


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

    @property
    def declared_fleets(self) -> list[str]:
        return list(self.data["rotation_runs"])

    @property
    def arms(self) -> dict[str, dict[str, Any]]:
        """The user's own."""
        return dict(self.data["arms"])

    @property
    def imports(self) -> dict[str, str]:
        return dict(self.data["rotation_imports"])

    @property
    def rankings(self) -> dict[str, str]:
        """By retrieval claim, the run of the embedder that it rests on."""
        return dict(self.data["rankings"])

    def declarations(self) -> list[tuple[str, str]]:
        """Each declared run's name and study."""
        studies = {"collab": self.declared_runs, "rotation": self.declared_fleets, "rankings": self.rankings.values()}
        return [(name, study) for study, names in studies.items() for name in names]

    def study(self, name: str) -> str:
        if name not in (studies := dict(self.declarations())):
            raise UserError(f"config: no run called {name!r} is declared{suggestion(name, list(studies))}")
        return studies[name]

    def run(self, name: str) -> RunConfig:
        if self.study(name) != "collab":
            raise UserError(f"config: {name} is not a run of the Collaborative Memory Benchmark")
        declared = self.data["runs"][name]
        if (retrieval := declared.get("retrieval")) is not None:
            declared = {"tracks": ["main"], **declared, "retrieval": Retrieval(**retrieval)}
        return self._priced(name, declared)

    def fleet(self, name: str) -> FleetConfig:
        declared = dict(self.data["rotation_runs"][name])
        own = {field.name: declared.pop(field.name) for field in fields(FleetConfig) if field.name in declared}
        return FleetConfig(self._priced(name, {"world": "", **declared}), **own)

    def _priced(self, name: str, declared: dict[str, Any]) -> RunConfig:
        return RunConfig(name=name, **{"price": self.data["prices"].get(declared["model"]), **declared})

    def about(self, name: str) -> dict[str, Any]:
        """The part of the config that one run depends on."""
        if name in self.declared_fleets:
            return {"rotation_runs": {name: self.data["rotation_runs"][name]}, "prices": self.data["prices"]}
        if (run := self.data["runs"].get(name)) is None:
            return {"rankings": self.rankings}
        worlds = {world: source for world, source in self.data["worlds"].items() if world == run["world"]}
        return {
            "worlds": worlds,
            "runs": {name: run},
            **{key: self.data[key] for key in ("prices", "readings", "arms")},
        }

    def analysis(self, name: str) -> dict[str, Any]:
        """How a run's tables are to be made. Where the config withholds nothing by name, the run's seal decides."""
        readings = {key: value for key, value in self.readings.items() if key != "track_arms"}
        return {**readings, "withhold": self.data["runs"].get(name, {}).get("withhold")}

    def worlds(self) -> dict[str, Any]:
        """Each world's folder, or how to generate it."""
        every = {name: str(folder) for name, folder in stored_worlds().items()} | self.data["worlds"]
        return {n: str(Path(source).expanduser()) if isinstance(source, str) else source for n, source in every.items()}


def read_config(overlays: Iterable[Any]) -> Config:
    """The bundle's config.yaml, the working directory's if it has one, then each of the overlays."""
    local = read_yaml(Path("config.yaml"), typed=True) if Path("config.yaml").exists() else None
    return make_config(reduce(_merge, overlays, local or {}))


def make_config(overlay: Any) -> Config:
    merged = _merge(read_yaml(ROOT / "config.yaml", typed=True), overlay)
    config = Config(_typed(json.loads(json.dumps(merged, default=str)), schema("config")))
    refuse([f"config: {cause}" for cause in violations("config", config.data)])
    refuse([f"config: {cause}" for cause in _unresolved(config)])
    for name in config.declared_runs:
        refuse([f"config: runs.{name}: {cause}" for cause in _contradictions(config, config.run(name))])
    for name in config.declared_fleets:
        refuse([f"config: rotation_runs.{name}: {cause}" for cause in _model_contradictions(config.fleet(name).run)])
    for name in config.collect:
        config.study(name)
    return config


def _unresolved(config: Config) -> Iterable[str]:
    for key, named in (("worlds", config.worlds()), ("rotation_imports", config.imports)):
        for name, folder in named.items():
            if isinstance(folder, str) and not Path(folder).expanduser().is_dir():
                yield f"{key}.{name}: {folder} is not a folder"
    for name, arm in config.arms.items():
        if (path := function_file(arm["function"])) and not path.is_file():
            yield f"arms.{name}.function: {path} is not a file"
    names = [name for name, _ in config.declarations()]
    yield from (f"two runs are called {name}" for name in dict.fromkeys(names) if names.count(name) > 1)
    readings = config.readings
    pairs = [
        *readings["comparisons"],
        *((pair["a"], pair["b"]) for pair in (*readings["ablations"], readings["fidelity"])),
    ]
    named_arms = [arm for arms in (*pairs, *readings["track_arms"].values()) for arm in arms]
    yield from (f"readings: {cause}" for cause in _unknown_arms(config, named_arms))


def _unknown_arms(config: Config, arms: Iterable[str]) -> Iterable[str]:
    known = [*STUDY_ARMS, *config.arms]
    return (
        f"there is no arm called {arm!r}{suggestion(arm, known)}" for arm in dict.fromkeys(arms) if arm not in known
    )


def _model_contradictions(run: RunConfig) -> Iterable[str]:
    if run.provider == "anthropic" and run.temperature is not None:
        yield "Anthropic's API takes no temperature"


def _contradictions(config: Config, run: RunConfig) -> Iterable[str]:
    if run.name in config.collect or run.name not in stored_runs():
        if run.world not in (worlds := list(config.worlds())):
            yield f"there is no world called {run.world!r}{suggestion(run.world, worlds)}"
        yield from _unknown_arms(config, run.arms)
    yield from _model_contradictions(run)
    if run.retrieval and list(run.tracks) != ["main"]:
        yield "retrieval asks the main track's items alone, so leave `tracks` out"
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
