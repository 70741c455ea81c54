"""Merging and validating the config."""

import json
import math
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from cmbench.bundle import ROOT
from cmbench.config.consistency import contradictions
from cmbench.config.secrets import typed_secrets
from cmbench.config.view import Config
from cmbench.errors import refuse
from cmbench.inputs.files import read_yaml
from cmbench.inputs.schemas import schema, violations


def read_config(overlays: Iterable[Any]) -> Config:
    """The bundle's config.yaml, the working directory's if it has one, then each of the overlays."""
    local = read_yaml(Path("config.yaml"), typed=True) if Path("config.yaml").exists() else None
    refuse(typed_secrets(local))
    return make_config(reduce(_merge, overlays, local or {}))


def make_config(overlay: Any) -> Config:
    bundled = read_yaml(ROOT / "config.yaml", typed=True)
    refuse(typed_secrets(bundled) or typed_secrets(overlay))  # first, since other messages quote what they refuse
    merged = _merge(bundled, overlay)
    config = Config(_typed(json.loads(json.dumps(merged, default=str)), schema("config")))
    refuse([f"config: {cause}" for cause in violations("config", config.data)])
    refuse([f"config: {cause}" for cause in contradictions(config)])
    for name in config.collect:
        config.study(name)
    return config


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
