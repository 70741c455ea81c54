"""`${NAME}` in a setting: read from the environment when it is used, so that only the name is ever stored."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from cmbench.errors import UserError

VARIABLE = re.compile(r"\$(?P<escaped>\$?)\{(?P<name>[A-Za-z_][A-Za-z0-9_]*)\}")


def variable_values(setting: Any, owner: str) -> dict[str, str]:
    """The value of each variable that a setting names. Raises if any is unset or empty."""
    names = [found["name"] for found in VARIABLE.finditer(json.dumps(_texts(setting))) if not found["escaped"]]
    values = {name: os.environ.get(name, "").strip() for name in names}
    if unset := [name for name, value in values.items() if not value]:
        raise UserError(f"{owner} needs {' and '.join(unset)} to be set, since its config has ${{{unset[0]}}}.")
    return values


def expanded(setting: Any, owner: str) -> Any:
    """A copy of a setting with each `${NAME}` replaced by its value, and each `$${NAME}` by `${NAME}`."""
    values = variable_values(setting, owner)

    def expand(part: Any) -> Any:
        if isinstance(part, Mapping):
            return {key: expand(value) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [expand(value) for value in part]
        if isinstance(part, str):
            return VARIABLE.sub(lambda found: found[0][1:] if found["escaped"] else values[found["name"]], part)
        return part

    return expand(setting)


def _texts(setting: Any) -> Any:
    """A setting's values without their keys, which are never expanded."""
    parts = list(setting.values()) if isinstance(setting, Mapping) else setting
    return [_texts(part) for part in parts] if isinstance(parts, list | tuple) else parts
