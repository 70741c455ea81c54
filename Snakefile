# From a record table to contexts, and from stored replies to scores, tables, figures and a report.

import sys
from pathlib import Path

BUNDLE = Path(str(workflow.current_basedir)).resolve()
sys.path.insert(0, str(BUNDLE / "workflow"))

from cmbench import dag
from cmbench.bundle import bundle_files
from cmbench.collab.arms import ARMS
from cmbench.collab.layout import FIGURES, TABLES, TRACKS, WORLD_TABLES

# `config` holds what the command line gave. It is merged over config.yaml, wherever the working directory is.
project = dag.open_project(
    config, leading=workflow.is_main_process, contained=bool(workflow.deployment_settings.deployment_method)
)


# Used only under `--sdm apptainer`. docs/container.md says how to build it.
container: "cmbench.sif"


report: "workflow/captions/workflow.rst"


wildcard_constraints:
    world=project.one_of(project.worlds),
    run=project.one_of(project.runs),


rule all:
    default_target: True
    input:
        "results/index.html",
        "results/verification.json",
        list(project.receipts.values()),


include: "workflow/rules/worlds.smk"
include: "workflow/rules/collect.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/publish.smk"


onerror:
    # An earlier verdict must not outlive a failure.
    Path("results/verification.json").unlink(missing_ok=True)
