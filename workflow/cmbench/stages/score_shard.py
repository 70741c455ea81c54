"""The scores of one stretch of a run's replies."""

from pathlib import Path

from cmbench.runs.seal import open_checked
from cmbench.stages import Files
from cmbench.stages.score import score_files


def run(folder: str, shard: int, shards: int) -> Files:
    files = score_files(open_checked(Path(folder)), shard, shards)
    return {f"shards/{shard}/{name}": text for name, text in files.items()}
