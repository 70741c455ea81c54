"""The scores of one stretch of a run's replies."""

from pathlib import Path

from cmbench.collab.score.run import score_files
from cmbench.pipeline.stages import Files
from cmbench.runs.seal import open_checked


def run(run: Path, shard: int, of: int) -> Files:
    return score_files(open_checked(run), shard, of)
