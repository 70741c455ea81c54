"""The workflow's first steps: its config, and whether a collection can start."""

import atexit
import gc
import json
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cmbench.bundle import PACKAGE
from cmbench.config.reading import read_config
from cmbench.errors import UserError
from cmbench.inputs.files import read_yaml
from cmbench.pipeline import kinds
from cmbench.pipeline.dag.fingerprints import SINCE, short
from cmbench.pipeline.dag.project import Project
from cmbench.pipeline.dag.summary import summary_lines
from cmbench.runs.lifecycle import preflight
from cmbench.runs.storage import ignore_in_git

_WORDS = {"null": None, "None": None, "~": None, "true": True, "True": True, "false": False, "False": False}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def open_project(
    configfiles: Iterable[Path], given: Mapping[str, Any], arguments: Iterable[str], *, leading: bool
) -> Project:
    """Validate the config, and stop in one message if it is wrong or a collection cannot start.

    `given` is what Snakemake made of the `arguments` of `--config`. `leading` is false in an executor's copies of it.
    """
    atexit.register(gc.freeze)  # collecting garbage on the way out takes a tenth of a short build
    try:
        # Snakemake has read the files already, but lets a repeated key drop a block and reads 1.10 as 1.1.
        files = [read_yaml(Path(path), typed=True) for path in configfiles]
        project = Project(read_config([*files, _with_typed_bodies(dict(given)) | _names_as_typed(given, arguments)]))
        for name in project.receipts if leading else ():
            preflight(kinds.design(project.config, name))
    except UserError as error:
        sys.exit(str(error))
    if not SINCE.exists():
        SINCE.parent.mkdir(exist_ok=True)
        SINCE.touch()
    ignore_in_git()
    return project


def wrap_execution(workflow: Any, project: Project) -> None:
    """Make `collect=NAME` collect whatever the targets are, and print a summary after a build that succeeds.

    Snakemake has no handler for either. It sets the targets after it has read the Snakefile, `onstart` comes after it
    has built the DAG, and `onsuccess` is skipped when there is nothing to be done.
    """
    execute = workflow.execute

    def wrapped(*arguments: Any, **options: Any) -> Any:
        settings = workflow.dag_settings
        settings.forcerun = {*settings.forcerun, *project.collections}
        outcome = execute(*arguments, **options)
        if not workflow.dryrun:
            sys.stderr.writelines(f"{line}\n" for line in summary_lines(project, settings.targets))
        return outcome

    workflow.execute = wrapped


def _names_as_typed(given: Mapping[str, Any], arguments: Iterable[str]) -> dict[str, list[str]]:
    """The runs that `collect=` and `leaderboard=` name. Snakemake reads 2026_12 as a number, but not within [ ]."""
    typed = {key: value.strip("'\"") for key, _, value in (argument.partition("=") for argument in arguments)}
    return {
        key: [name.strip() for name in typed[key].split(",") if name.strip()]
        for key in ("collect", "leaderboard")
        if key in typed and key in given and not typed[key].lstrip().startswith("[")
    }


def _with_typed_bodies(given: Any, *, within: bool = False) -> Any:
    """`--config` makes text of every nested value, and no schema says what those of `extra_body` are."""
    if isinstance(given, Mapping):
        return {key: _with_typed_bodies(value, within=within or key == "extra_body") for key, value in given.items()}
    if within and isinstance(given, list):
        return [_with_typed_bodies(value, within=True) for value in given]
    if within and isinstance(given, str):
        return json.loads(given) if _NUMBER.fullmatch(given) else _WORDS.get(given, given)
    return given


def stage_command(*, contained: bool) -> str:
    """It runs this bundle's code from any shell. `contained` jobs use their image's Python."""
    python = "python" if contained else short(Path(sys.executable))
    return f"PYTHONPATH={shlex.quote(short(PACKAGE.parent))} {shlex.quote(python)} -P -m cmbench stage"
