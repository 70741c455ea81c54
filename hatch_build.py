"""Puts the whole bundle, and nothing else, into the sdist and the wheel, for `cmbench reproduce` to unpack."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, str(Path(self.root, "workflow")))
        from cmbench import bundle, commit

        if edited := bundle.edited_worlds():
            raise ValueError(f"resources/worlds/{edited[0]} differs from resources/published.sha256; restore it")
        files, self._generated = bundle.bundle_files(), TemporaryDirectory()  # removed when the build ends
        for name, content in commit.commit_file().items():
            files[name] = Path(self._generated.name, name)
            files[name].write_bytes(content)
        for name, path in files.items():
            if self.target_name == "sdist":
                build_data["force_include"][str(path)] = name
            elif not path.is_relative_to(bundle.PACKAGE):  # the wheel holds the package already
                build_data["force_include"][str(path)] = f"cmbench/_bundle/{name}"
