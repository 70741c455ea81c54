"""Recall and the ceiling after retrieval, as a table and a figure."""

from functools import partial
from pathlib import Path
from typing import Any

from cmbench.collab.arms import ARMS
from cmbench.collab.arms.own import all_arms
from cmbench.collab.pages.summary_figures import retrieval_figure
from cmbench.collab.retrieval import recall_by_size
from cmbench.memory.searches.rankings import open_rankings
from cmbench.pipeline.stages import Files
from cmbench.report.figures import in_both_formats
from cmbench.report.tables import in_every_format
from cmbench.runs.seal import check_seal


def run(run: Path, arms: dict[str, Any]) -> Files:
    """The rows of a user's own arms go in a table of their own, since a seal cannot know of them."""
    check_seal(run)
    rows = list(recall_by_size.rows(open_rankings(run), all_arms(arms)))
    return {
        **in_every_format("retrieval", recall_by_size.COLUMNS, [row for row in rows if row["arm"] in ARMS]),
        **in_every_format("own_arms", recall_by_size.COLUMNS, [row for row in rows if row["arm"] not in ARMS]),
        **in_both_formats("retrieval", partial(retrieval_figure, rows)),
    }
