"""Runs beside one another: those that share an instrument, any that share items, and the leaderboard."""

from functools import partial
from pathlib import Path

from cmbench.collab.analysis import leaderboard, paired_runs, shared_items
from cmbench.collab.pages import leaderboard_page
from cmbench.collab.pages.summary_figures import leaderboard_figure, models_figure
from cmbench.report.declared import Declared, Files
from cmbench.report.figures import in_both_formats
from cmbench.report.tables import Row, in_every_format
from cmbench.runs.folder import open_run


def comparison_files(runs: list[Path], tables: Declared, chosen: list[str]) -> Files:
    """`chosen` names the runs of the leaderboard and its pairs. With none, it has them all."""

    def table(run: str, name: str) -> list[Row]:
        return tables.rows(f"{run}/tables/{name}.csv")

    scored = [paired_runs.Scored(folder.name, open_run(folder), table(folder.name, "items")) for folder in runs]
    distinct = list(paired_runs.without_copies(scored))
    groups = {
        instrument: {s.name: [row for row in table(s.name, "arms") if s.means(row["arm"])] for s in group}
        for instrument, group in paired_runs.by_instrument(distinct).items()
    }
    drawn = in_both_formats("models", partial(models_figure, groups))
    shown = [s for s in scored if s.name in chosen or not chosen]
    board = leaderboard.rows(shown, {s.name: table(s.name, "arms") for s in shown})
    # All runs are paired at once, so that a comparison has one Holm's p in every table.
    listed = {s.name: s for s in paired_runs.without_copies(shown)}
    every, settings = shared_items.tables([listed.get(s.name, s) for s in distinct])
    pairs, differences = ([row for row in rows if {row["a"], row["b"]} <= set(listed)] for rows in (every, settings))
    drawn |= in_both_formats("leaderboard", partial(leaderboard_figure, board))
    return {
        **in_every_format("models", paired_runs.COLUMNS, list(paired_runs.rows(distinct, every))),
        **in_every_format("pairs", shared_items.COLUMNS, pairs),
        **in_every_format("differences", shared_items.DIFFERENCE_COLUMNS, differences),
        "leaderboard.html": leaderboard_page.page(shown, chosen, board, pairs, differences, drawn["leaderboard.svg"]),
        **leaderboard.files(board),
        **drawn,
    }
