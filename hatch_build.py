"""Puts the whole bundle, and nothing else, into the sdist and the wheel, for `cmbench reproduce` to unpack."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        bundle = runpy.run_path(str(Path(self.root, "workflow", "cmbench", "bundle.py")))
        if edited := bundle["edited_worlds"]():
            raise ValueError(f"resources/worlds/{edited[0]} differs from resources/published.sha256; restore it")
        for name, path in bundle["bundle_files"]().items():
            if self.target_name == "sdist":
                build_data["force_include"][str(path)] = name
            elif not path.is_relative_to(bundle["PACKAGE"]):  # the wheel holds the package already
                build_data["force_include"][str(path)] = f"cmbench/_bundle/{name}"
