"""The stages of workflow/rules/summaries.smk."""

from pathlib import Path
from typing import Any

from cmbench.report.job_files import Declared, Files


def retrieval(run: Path, arms: dict[str, Any]) -> Files:
    """Tabulate and draw recall, and the ceiling after retrieval.

    The rows of a user's own arms go in a table of their own, since a seal cannot know of them.
    """
    from functools import partial

    from cmbench.collab.arms import ARMS
    from cmbench.collab.arms.own import all_arms
    from cmbench.collab.pages.summary_figures import retrieval_figure
    from cmbench.collab.retrieval import recall_by_size
    from cmbench.memory.searches.rankings import open_rankings
    from cmbench.report.figures import in_both_formats
    from cmbench.report.tables import in_every_format
    from cmbench.runs.seal import check_seal

    check_seal(run)
    rows = list(recall_by_size.rows(open_rankings(run), all_arms(arms)))
    return {
        **in_every_format("retrieval", recall_by_size.COLUMNS, [row for row in rows if row["arm"] in ARMS]),
        **in_every_format("own_arms", recall_by_size.COLUMNS, [row for row in rows if row["arm"] not in ARMS]),
        **in_both_formats("retrieval", partial(retrieval_figure, rows)),
    }


def power() -> Files:
    """Tabulate and draw the power of a study against its number of organisations."""
    from cmbench.collab.pages.power_figure import power_files

    return power_files()


def models(runs: list[Path], tables: Declared, chosen: list[str]) -> Files:
    """Compare runs with one another, and write the leaderboard of those `chosen`, or of all."""
    from cmbench.collab.pages.model_comparison import comparison_files

    return comparison_files(runs, tables, chosen)
