"""Reading the config from its files and `--config` arguments, then merging and validating it."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import cache, reduce
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.config.consistency import contradictions
from cmbench.config.products import ADAPTERS
from cmbench.config.providers import PROVIDERS
from cmbench.config.secrets import typed_secrets
from cmbench.config.view import Config
from cmbench.errors import UserError, refuse
from cmbench.inputs.files import parse_yaml, read_yaml
from cmbench.inputs.schemas import schema, violations

_WORDS = {"null": None, "None": None, "~": None, "true": True, "True": True, "false": False, "False": False}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def read_config(sources: Iterable[Path | Mapping[str, Any]] = (), assignments: Iterable[str] = ()) -> Config:
    """Merge the bundle's config.yaml, the working directory's, each source, then each KEY=VALUE of `--config`."""
    bundled, local = ROOT / "config.yaml", Path("config.yaml")
    own = read_yaml(local, typed=True) if local.exists() and not local.samefile(bundled) else None
    refuse(typed_secrets(own))
    overlays = [read_yaml(source, typed=True) if isinstance(source, Path) else source for source in sources]
    return make_config(reduce(_merge, [*overlays, *map(_assigned, assignments)], own or {}))


def make_config(overlay: Any) -> Config:
    """Merge one overlay over the bundle's config.yaml, and validate the result."""
    refuse(typed_secrets(overlay))  # first, since other messages quote what they refuse
    merged = _merge(_bundled_config(), overlay)
    config = Config(_typed(json.loads(json.dumps(merged, default=str)), config_schema()))
    refuse([f"config: {cause}" for cause in violations(config_schema(), config.data)])
    refuse([f"config: {cause}" for cause in contradictions(config)])
    for name in config.collect:
        config.study(name)
    return config


@cache
def _bundled_config() -> Any:
    refuse(typed_secrets(bundled := read_yaml(ROOT / "config.yaml", typed=True)))
    return bundled


@cache
def config_schema() -> dict[str, Any]:
    """config.schema.yaml, with a block for the settings of each provider and adapter that declares some."""
    whole = deepcopy(schema("config"))
    run, fleet, product = (
        whole["properties"][key]["additionalProperties"]["properties"] for key in ("runs", "rotation_runs", "products")
    )
    product["adapter"] = {"enum": list(ADAPTERS)}
    extractor = product["extractor"]["properties"]
    for keys, plugins in ((run, PROVIDERS), (fleet, PROVIDERS), (extractor, PROVIDERS), (product, ADAPTERS)):
        for name in (name for name in plugins if plugins[name].settings):
            if name in keys:
                raise UserError(f"{plugins.module(name).__file__}: {name} is a key of the config; rename the file")
            keys[name] = {"type": "object", "additionalProperties": False, "properties": dict(plugins[name].settings)}
    return whole


def _assigned(assignment: str) -> dict[str, Any]:
    """One KEY=VALUE as an overlay. Its scalars are read as text, so the run 2026_12 is not the number 202612."""
    key, _, text = assignment.partition("=")
    text = text.strip("'\"")
    is_nested = text.lstrip().startswith(("{", "[")) or ": " in text
    if key in ("collect", "leaderboard") and not is_nested:  # a run may be called null
        return {key: [name.strip() for name in text.split(",") if name.strip()]}
    return {key: _typed_bodies(parse_yaml(Path(f"--config {key}"), text, typed=False)) if is_nested else text or None}


def _typed_bodies(value: Any, *, within: bool = False) -> Any:
    """Read the numbers, booleans and nulls within each `extra_body`, for which no schema gives the types."""
    if isinstance(value, dict):
        return {key: _typed_bodies(inner, within=within or key == "extra_body") for key, inner in value.items()}
    if within and isinstance(value, list):
        return [_typed_bodies(inner, within=True) for inner in value]
    if within:
        return json.loads(value) if _NUMBER.fullmatch(value) else _WORDS.get(value, value)
    return value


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
