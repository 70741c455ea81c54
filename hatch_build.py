"""Puts the whole bundle inside the wheel, for `cmbench reproduce` to unpack."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        bundle = runpy.run_path(str(Path(self.root, "workflow", "cmbench", "bundle.py")))
        files = bundle["bundle_files"]()
        build_data["force_include"].update({str(path): f"cmbench/_bundle/{name}" for name, path in files.items()})
        # A file can be mapped only once, so the package itself goes in under a second spelling of its path.
        for name in files:
            if name.startswith("workflow/cmbench/"):
                build_data["force_include"][name] = name.removeprefix("workflow/")
