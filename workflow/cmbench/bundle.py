"""Where the bundle's own files are, in a checkout or inside an installed wheel."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parent.parent

_FILES = (
    ".dockerignore",
    ".gitattributes",
    ".gitignore",
    "CITATION.cff",
    "Dockerfile",
    "LICENSE",
    "README.md",
    "config.yaml",
    "hatch_build.py",
    "pyproject.toml",
    "results/README.md",
    "Snakefile",
)
_FOLDERS = (".ci", "benchmarks", "docs", "envs", "profiles", "resources", "tests", "workflow")


def files_under(folder: Path) -> list[Path]:
    """A folder's files in a fixed order, without caches, installed environments or other hidden things."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found, key=lambda path: path.parts)


def bundle_files() -> dict[str, Path]:
    """Everything that a copy of the bundle holds, by its path within the copy."""
    paths = [*(path for folder in _FOLDERS for path in files_under(ROOT / folder)), *(ROOT / name for name in _FILES)]
    files = {path.relative_to(ROOT).as_posix(): path for path in paths if path.is_file()}
    code = (path for path in files_under(PACKAGE) if not path.is_relative_to(PACKAGE / "_bundle"))
    return files | {f"workflow/cmbench/{path.relative_to(PACKAGE).as_posix()}": path for path in code}


def mode_of(content: bytes) -> int:
    """Scripts are executable. It is read from the content, since installers and archives lose permissions."""
    return 0o755 if content.startswith(b"#!") else 0o644
