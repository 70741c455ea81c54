"""Finds the bundle's files, in a checkout or an installed wheel, and which of its modules import which."""

import ast
import hashlib
import importlib
import importlib.util
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parent.parent

_FILES = (
    ".dockerignore",
    ".gitattributes",
    ".gitignore",
    "CHANGELOG.md",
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
_FOLDERS = (".ci", "benchmarks", "docs", "envs", "profiles", "tests", "workflow")
_IMPORT_ALL = "import_all(__name__)"
_IMPORT, _DEFINITION = re.compile(r"import\b"), re.compile(r"\n\n\n(?:def |class |@)")


def files_under(folder: Path) -> list[Path]:
    """A folder's files in a fixed order, without caches, installed environments or other hidden things."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found, key=lambda path: path.parts)


def published() -> dict[str, str]:
    """The digests of the shipped worlds' files and of the published runs' manifests, by path under resources/."""
    lines = (ROOT / "resources" / "published.sha256").read_text("utf-8").splitlines()
    return {name.removeprefix("resources/"): digest for digest, name in map(str.split, filter(None, lines))}


def is_published(name: str, path: Path | None = None) -> bool:
    """Whether resources/NAME, or the file at `path`, has the bytes that were published under that name."""
    path, digest = path or ROOT / "resources" / name, published().get(name)
    return bool(digest) and path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == digest


def edited_worlds() -> list[str]:
    """The names of the shipped worlds that have been changed in place. A copy of the bundle lacks them."""
    return sorted({name.split("/")[1] for name in published() if name.startswith("worlds/") and not is_published(name)})


def _public_resources() -> list[Path]:
    """The files of resources/, without the user's runs and without any unpublished folder of records."""
    intact, paths = set(filter(is_published, published())), files_under(folder := ROOT / "resources")
    worlds = {path.parent for path in paths if path.stem.lower() == "records"} - {folder, folder / "starter"}

    def is_public(path: Path) -> bool:
        kind, *rest = (name := path.relative_to(folder)).parts
        if kind == "runs":
            return f"runs/{rest[0]}/manifest.json" in intact
        return name.as_posix() in intact or (kind != "worlds" and worlds.isdisjoint(path.parents))

    return list(filter(is_public, paths))


def bundle_files() -> dict[str, Path]:
    """Everything that a copy of the bundle holds, by its path within the copy. No world or run of the user's is."""
    paths = [*(path for folder in _FOLDERS for path in files_under(ROOT / folder)), *(ROOT / name for name in _FILES)]
    files = {path.relative_to(ROOT).as_posix(): path for path in (*paths, *_public_resources()) if path.is_file()}
    code = (path for path in files_under(PACKAGE) if not path.is_relative_to(PACKAGE / "_bundle"))
    return files | {f"workflow/cmbench/{path.relative_to(PACKAGE).as_posix()}": path for path in code}


@cache
def modules() -> dict[str, Path]:
    """The package's files, by the name that imports each."""
    start = len(str(PACKAGE.parent)) + 1
    files = {str(path)[start:]: path for path in files_under(PACKAGE) if path.suffix == ".py"}
    return {name[:-3].replace(os.sep, ".").removesuffix(".__init__"): path for name, path in files.items()}


def modules_in(package: str) -> list[str]:
    """List a package's modules without importing them. One with a leading underscore is a helper, and left out."""
    return sorted(path.stem for path in PACKAGE.parent.joinpath(*package.split(".")).glob("[!_.]*.py"))


def import_all(package: str) -> dict[str, Any]:
    """Import every module of a package, and return them by name. So a registry gains an entry with each file."""
    return {name: importlib.import_module(f"{package}.{name}") for name in modules_in(package)}


def imported_names(node: ast.AST, package: str) -> Iterator[str]:
    """The dotted names that a module of `package` imports, in any block. `from a import b` gives a and a.b."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        with suppress(ImportError):  # a relative import outside a package, which running it reports
            yield (base := importlib.util.resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{base}.{alias.name}" for alias in node.names)
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from imported_names(child, package)


def _parse_imports(text: str) -> ast.Module:
    """Parse a module only as far as its last import, since every start of the workflow reads the whole package."""
    last = max((found.end() for found in _IMPORT.finditer(text)), default=0)
    following = _DEFINITION.search(text, last)
    with suppress(SyntaxError):  # that definition is inside a string
        return ast.parse(text[: following.start() if following else None])
    return ast.parse(text)


@cache
def imports_of(module: str) -> frozenset[str]:
    """The modules of this package that a module imports."""
    text = (path := modules()[module]).read_text("utf-8")
    found = {f"{module}.{name}" for name in modules_in(module)} if _IMPORT_ALL in text else set()
    found |= {*imported_names(_parse_imports(text), module if path.stem == "__init__" else module.rpartition(".")[0])}
    return frozenset(name for name in found if name in modules())


def reached_from(module: str) -> set[str]:
    """A module of this package, and every module of it that it imports, directly or not."""
    found, waiting = set[str](), {module}
    while waiting:
        found.add(module := waiting.pop())
        waiting |= imports_of(module) - found
    return found


def mode_of(content: bytes) -> int:
    """A file's permissions: executable if it is a script. Installers and archives lose the real ones."""
    return 0o755 if content.startswith(b"#!") else 0o644
