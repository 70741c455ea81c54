"""The ranks of cause and decoy, as a table and a figure, and how they move with the filler's seed."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from cmbench.memory.searches.rankings import open_rankings
from cmbench.pipeline.stages import Files
from cmbench.report.figures import in_both_formats
from cmbench.report.tables import in_every_format, read_csv, to_csv
from cmbench.rotation import plots, retrieval, seeds
from cmbench.runs.seal import check_seal


def run(run: Path, products: list[Path]) -> Files:
    """The embedder's seal cannot know of the products, so its own rows also go in a table of their own."""
    check_seal(run)
    ours = list(retrieval.rows(stored := open_rankings(run)))
    rows = [*ours, *(row for ranks in products for row in read_csv(ranks))]
    drawn = in_both_formats("retrieval", partial(plots.ranks, rows))
    return {
        **in_every_format("retrieval", retrieval.COLUMNS, rows),
        "baselines.csv": to_csv(retrieval.COLUMNS, ours),
        **in_every_format("seeds", seeds.COLUMNS, list(seeds.rows(stored.files, ours))),
        "memories.csv": to_csv(("id", "part", "text"), map(asdict, retrieval.authored(stored.files))),
        **drawn,
    }
