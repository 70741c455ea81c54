"""The ranks of cause and decoy, as a table and a figure."""

from functools import partial
from pathlib import Path

from cmbench.report.figures import in_both_formats
from cmbench.report.tables import in_every_format
from cmbench.rotation import figures, retrieval
from cmbench.runs.rankings import open_rankings
from cmbench.runs.seal import check_seal
from cmbench.stages import Files


def run(folder: str) -> Files:
    check_seal(Path(folder))
    rows = list(retrieval.rows(open_rankings(Path(folder))))
    drawn = in_both_formats("retrieval", partial(figures.ranks, rows))
    return {**in_every_format("retrieval", retrieval.COLUMNS, rows), **drawn}
