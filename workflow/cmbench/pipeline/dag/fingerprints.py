"""The files that a job depends on, and their fingerprint. Each file is read once for a whole workflow."""

import ast
import hashlib
import os
import uuid
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from cmbench.bundle import PACKAGE, ROOT, files_under, imported_names, modules, reached_from
from cmbench.report.captions import ADDED, CAPTIONS, caption

# Snakemake trusts a result of which it has no record, such as a copied one. As an input, this is newer than those.
SINCE = Path(".snakemake", "records-since")
ALWAYS = ""  # in place of a file, it gives another fingerprint in every build
# The folders that a module reads, or imports from by a computed name.
_DATA = (
    ("cmbench.config.providers", PACKAGE / "models" / "providers"),
    ("cmbench.config.products", PACKAGE / "memory" / "adapters"),
    ("cmbench.inputs.schemas", ROOT / "workflow" / "schemas"),
    ("cmbench.report.pages", PACKAGE / "report" / "templates"),
    ("cmbench.report.glossary", ROOT / "resources" / "glossary"),
    ("cmbench.report.captions", CAPTIONS),
    ("cmbench.report.captions", ADDED),
    ("cmbench.rotation.memories", ROOT / "resources" / "rotation"),
    ("cmbench.collab.retrieval.product_fields", ROOT / "resources" / "products"),
)


def short(path: Path) -> str:
    """A path relative to the working directory where possible, so that moving that directory reruns nothing."""
    return str(path).removeprefix(f"{os.getcwd()}{os.sep}")  # noqa: PTH109


def as_inputs(paths: Iterable[str] = ()) -> list[str]:
    """The paths as a rule's inputs, with SINCE. One with a brace is left to the digest, or it would be a wildcard."""
    return [*(path for path in paths if path != ALWAYS and "{" not in path and "}" not in path), str(SINCE)]


def caption_file(figure: str) -> str:
    """The file of a figure's caption, for Snakemake's report. A caption that is a docstring is copied to one."""
    if not (path := CAPTIONS / f"{figure}.rst").exists():
        path, text = SINCE.parent.resolve() / "captions" / path.name, f"{{% raw %}}{caption(figure)}{{% endraw %}}"
        if not path.exists() or path.read_text("utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
    return str(path)


def code_of(stage: str) -> Callable[[Any], str]:
    """A rule's parameter that fingerprints the code a stage can run, so that an edit to it reruns the stage."""
    return lambda _job: _code(stage)


@cache
def _code(stage: str) -> str:
    imported = {*imported_names(source := _stage_sources()[stage], "cmbench.pipeline.stages")} & modules().keys()
    found = set[str]().union(*map(reached_from, imported))
    data = (_of_a_folder(folder) for module, folder in _DATA if module in found)
    own = hashlib.sha256(ast.dump(source).encode()).hexdigest()[:16]
    return own + fingerprint(str(modules()[module]) for module in sorted(found)) + "".join(data)


@cache
def _stage_sources() -> dict[str, ast.Module]:
    """Each stage's module without the other stages' functions, by the stage's name."""
    sources: dict[str, ast.Module] = {}
    for path in (PACKAGE / "pipeline" / "stages").glob("[!_.]*.py"):
        body = ast.parse(path.read_bytes()).body
        shared = [node for node in body if not isinstance(node, ast.FunctionDef)]
        sources |= {node.name: ast.Module([*shared, node], []) for node in body if isinstance(node, ast.FunctionDef)}
    return sources


@cache
def _of_a_folder(folder: Path) -> str:
    return fingerprint(map(str, files_under(folder)))


def fingerprint(paths: Iterable[str]) -> str:
    """A short hash of the files' names and contents. Their times say nothing after a copy or a checkout."""
    return hashlib.sha256(b"".join(map(_digest, paths))).hexdigest()[:16]


@cache
def _digest(name: str) -> bytes:
    if name == ALWAYS:
        return uuid.uuid4().bytes
    path = Path(name)
    return os.fsencode(path.name) + hashlib.sha256(path.read_bytes()).digest()
