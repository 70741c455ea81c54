"""The stages of workflow/rules/summaries.smk."""

from pathlib import Path
from typing import Any

from cmbench.report.job_files import Declared, Files


def retrieval(run: Path, arms: dict[str, Any], models: list[Path], crossed: list[Path], results: Declared) -> Files:
    """Write the study of placement from the embedder's `run`, and from the runs that asked a model."""
    from cmbench.collab.arms.own import all_arms
    from cmbench.collab.pages.placement_page import placement_files
    from cmbench.runs.seal import check_seal

    check_seal(run)
    own = {name: arm for name, arm in all_arms(arms).items() if name in arms}
    return placement_files(run, own, models, crossed, results)


def no_retrieval(run: str) -> Files:
    """Write the page that the navigation opens while the embedder's `run` is not stored."""
    from cmbench.report.pages import render_page

    return {"retrieval/report.html": render_page("no_placement.html", root="../", run=run)}


def power() -> Files:
    """Tabulate and draw the power of a study against its number of organisations."""
    from cmbench.collab.pages.power_figure import power_files

    return power_files()


def models(runs: list[Path], tables: Declared, chosen: list[str]) -> Files:
    """Compare runs with one another, and write the leaderboard of those `chosen`, or of all."""
    from cmbench.collab.pages.model_comparison import comparison_files

    return comparison_files(runs, tables, chosen)
