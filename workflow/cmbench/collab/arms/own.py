"""A user's own arm: one function named in the config, with the field classes that it is given."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cmbench.collab.arms import ARMS, Arm, Shape
from cmbench.collab.arms.projection import Context, Memory
from cmbench.config.folders import function_file
from cmbench.errors import UserError


def all_arms(declared: Mapping[str, Mapping[str, Any]]) -> dict[str, Arm]:
    """The study's six, then the user's."""
    own = {
        name: Arm(**vars(Shape.declared(name, arm)), renderer=_renderer(name, arm["function"]))
        for name, arm in declared.items()
    }
    return ARMS | own


def _renderer(arm: str, address: str) -> Callable[[Memory], Context]:
    path = function_file(address)

    def failure(error: BaseException) -> UserError:
        frames = traceback.extract_tb(error.__traceback__)
        rows = [frame.lineno for frame in frames if path and Path(frame.filename).resolve() == path.resolve()]
        where = f"{path}, row {rows[-1]}" if rows else f"config: arms.{arm}.function: {address}"
        return UserError(f"{where}: arm {arm} failed with {type(error).__name__}: {' '.join(str(error).split())}")

    try:
        function = getattr(_module(arm, address, path), address.rpartition(":")[2])
    except Exception as error:
        raise failure(error) from None

    def render(memory: Memory) -> Context:
        try:
            text = function(memory)
        except Exception as error:
            raise failure(error) from None
        if not isinstance(text, str):
            raise UserError(f"config: arms.{arm}.function: {address} must return text, not {type(text).__name__}")
        return Context(text.removesuffix("\n") + "\n")

    return render


def _module(arm: str, address: str, path: Path | None) -> Any:
    if path is None:
        return importlib.import_module(address.rpartition(":")[0])
    spec = importlib.util.spec_from_file_location(f"cmbench_arm_{arm}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
