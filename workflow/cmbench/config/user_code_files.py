"""The files that a user's code consists of, found by reading its imports. None of it is run."""

import ast
import importlib.util
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.machinery import PathFinder, all_suffixes
from pathlib import Path

from cmbench.bundle import PACKAGE, imported_names
from cmbench.config.folders import function_file

# With one of these, a file may run code or read data that no import statement names.
_DYNAMIC = re.compile(
    r"__import__|exec|(exec|import|load|run)_module|run_path|get_template|read_(text|bytes|csv|json|excel)"
)


@dataclass(frozen=True)
class CodeFiles:
    """The files of a user's code. The imports of `editable` ones are followed, and those of `installed` ones not.

    It is `complete` unless a module was not found, or the code opens files that it names only when it runs.
    """

    editable: list[Path]
    installed: list[Path]
    complete: bool

    @property
    def digest(self) -> str:
        """A digest of the editable files' content, which does not depend on their paths."""
        return sha256(b"".join(sorted(sha256(path.read_bytes()).digest() for path in self.editable))).hexdigest()[:16]


def imported_files(address: str) -> CodeFiles:
    """The file or module of `path.py:name` or `package.module:name`, and all that it imports, at any depth."""
    start, module = function_file(address), address.rpartition(":")[0]
    folders = [Path.cwd(), *([start.resolve().parent] if start else [])]
    waiting = {start.resolve(): ""} if start and start.is_file() else {} if start else _files_of(module, folders)
    editable, installed, complete = dict[Path, None](), dict[Path, None](), bool(waiting)
    while waiting:
        path, name = waiting.popitem()
        if path in editable or path in installed:
            continue
        is_library = path.is_relative_to(PACKAGE) or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        if is_library and name and name.partition(".")[0] != module.partition(".")[0]:
            installed[path] = None
            continue
        editable[path] = None
        try:
            tree = ast.parse(path.read_bytes() if path.suffix == ".py" else "")
        except (SyntaxError, ValueError):  # which running it reports
            continue
        folders += [folder for folder in _folders_named(tree, path) if folder not in folders]
        complete &= not any(_reads_a_file(node) for node in ast.walk(tree) if isinstance(node, ast.Call))
        for imported in imported_names(tree, name if path.stem == "__init__" else name.rpartition(".")[0]):
            top = imported.partition(".")[0]
            waiting |= (found := _files_of(imported, folders))
            complete &= bool(found) or top in sys.stdlib_module_names or _is_found(top, folders)
    return CodeFiles(sorted(editable), sorted(installed), complete)


def _reads_a_file(call: ast.Call) -> bool:
    function = getattr(call.func, "id", getattr(call.func, "attr", ""))
    given = (*call.args, *(keyword.value for keyword in call.keywords))
    writes = any(isinstance(value, ast.Constant) and value.value in ("w", "a", "wb", "ab") for value in given)
    return not writes if function == "open" else bool(_DYNAMIC.fullmatch(function))


def _folders_named(tree: ast.Module, path: Path) -> Iterator[Path]:
    """What a file may add to `sys.path`: its own folder, the one above, and any that it names."""
    if any(isinstance(node, ast.Attribute) and ast.unparse(node) == "sys.path" for node in ast.walk(tree)):
        texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and type(node.value) is str]
        named = (base / text for base in (Path.cwd(), *path.parents[:2]) for text in ("", *texts))
        yield from (folder.resolve() for folder in named if os.path.isdir(folder))  # noqa: PTH112  # a text may be long


def _is_found(top: str, folders: list[Path]) -> bool:
    """Whether there is such a package, though it has no file of its own."""
    return bool(PathFinder.find_spec(top, [*map(str, folders), *sys.path]))


def _files_of(name: str, folders: list[Path]) -> dict[Path, str]:
    """The files that importing a dotted name could run, each with its module's name. Every folder is tried."""
    parts, roots = name.split("."), list(folders)
    if not all(map(str.isidentifier, parts)):
        return {}
    with suppress(ImportError, ValueError):
        if parts[0] not in sys.stdlib_module_names and (spec := importlib.util.find_spec(parts[0])):
            roots += [Path(place).parent for place in spec.submodule_search_locations or filter(None, [spec.origin])]
    return {
        path.resolve(): ".".join(parts[:length])
        for root in roots
        for length in range(1, len(parts) + 1)
        for ending in (*all_suffixes(), "/__init__.py")
        if (path := Path(f"{root.joinpath(*parts[:length])}{ending}")).is_file()
    }
