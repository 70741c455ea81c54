"""Starting the workflow: reading its config, checking that a collection can start, and adding it to the targets."""

import atexit
import gc
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cmbench.bundle import PACKAGE
from cmbench.config.reading import read_config
from cmbench.errors import UserError
from cmbench.pipeline import kinds
from cmbench.pipeline.dag.fingerprints import SINCE, short
from cmbench.pipeline.dag.project import Project
from cmbench.pipeline.dag.summary import summary_lines
from cmbench.runs.lifecycle import preflight
from cmbench.runs.storage import ignore_in_git


def open_project(sources: Iterable[Path | Mapping[str, Any]], assignments: Iterable[str], *, leading: bool) -> Project:
    """Read the config, and stop with one message if it is wrong or a collection cannot start.

    `assignments` are the arguments of `--config`. `leading` is false in an executor's copies of the workflow.
    """
    gc.set_threshold(200_000)  # building the DAG makes many objects and little garbage
    atexit.register(gc.freeze)  # collecting garbage on the way out takes a tenth of a short build
    try:
        project = Project(read_config(sources, assignments))
        for name in project.receipts if leading else ():
            preflight(kinds.run_to_collect(project.config, name))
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
        if options["executor_plugin"].common_settings.local_exec:
            _lift_default_rate_limit(workflow.scheduling_settings)
        outcome = execute(*arguments, **options)
        if not workflow.dryrun:
            sys.stderr.writelines(f"{line}\n" for line in summary_lines(project, settings.targets))
        return outcome

    workflow.execute = wrapped


def _lift_default_rate_limit(scheduling: Any) -> None:
    """Remove Snakemake's default of 100 jobs a second, which protects a cluster's queue. Any other limit is the user's.

    Under a limit, each job that ends leaves a timer that looks at every waiting job's inputs again each second.
    """
    if (limit := scheduling.max_jobs_per_timespan) and (limit.max_jobs, limit.timespan) == (100, 1):
        scheduling.max_jobs_per_timespan = None


def stage_command(*, contained: bool) -> str:
    """The command that runs a stage from any shell. `contained` jobs use their image's Python."""
    python = "python" if contained else short(Path(sys.executable))
    return f"PYTHONPATH={shlex.quote(short(PACKAGE.parent))} {shlex.quote(python)} -P -m cmbench stage"
