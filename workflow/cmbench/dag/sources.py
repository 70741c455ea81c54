"""The files that a job depends on, and their fingerprint."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cmbench.bundle import PACKAGE, ROOT, files_under

_IMPORT = re.compile(r"^\s*from (cmbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# The files besides Python that a module reads.
_DATA = {
    PACKAGE / "inputs" / "schemas.py": ROOT / "workflow" / "schemas",
    PACKAGE / "report" / "pages.py": PACKAGE / "report" / "templates",
    PACKAGE / "report" / "captions.py": ROOT / "workflow" / "captions",
    PACKAGE / "rotation" / "memories.py": ROOT / "resources" / "rotation",
    PACKAGE / "collab" / "product_fields.py": ROOT / "resources" / "products",
    PACKAGE / "collab" / "generate" / "__init__.py": PACKAGE / "collab" / "generate",
}


def short(path: Path) -> str:
    """Relative where possible, so that moving the working directory reruns nothing."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@cache
def imports_of(module: Path) -> frozenset[Path]:
    """The files of this package that a module imports."""
    found = set()
    for package, names in _IMPORT.findall(module.read_text("utf-8")):
        base = PACKAGE.parent.joinpath(*package.split("."))
        for candidate in (base, *(base / name for name in re.findall(r"\w+", names))):
            found |= {path for path in (candidate.with_suffix(".py"), candidate / "__init__.py") if path.is_file()}
    return frozenset(found)


def code(stage: str) -> list[str]:
    """Every module that a stage can run. As inputs, they make an edit rerun that stage and no earlier one."""
    found, waiting = set[Path](), {PACKAGE / "stages" / f"{stage}.py"}
    while waiting:
        found.add(module := waiting.pop())
        waiting |= imports_of(module) - found
    data = (path for module, folder in _DATA.items() if module in found for path in files_under(folder))
    return sorted(map(short, {*found, *data}))


def fingerprint(paths: Iterable[str]) -> str:
    """Of content, since a copy, a checkout or a tamperer can leave any file times."""
    digest = hashlib.sha256()
    for path in map(Path, paths):
        digest.update(os.fsencode(path.name) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
