"""Each reply's measures, and the reason for each. A sharded run's are joined from those of its shards."""

from collections.abc import Iterator
from pathlib import Path

from cmbench.collab.layout import SCORES
from cmbench.collab.score.run import score_files
from cmbench.pipeline.stages import Declared, Files
from cmbench.runs.seal import open_checked


def run(run: Path, shards: Declared) -> Files:
    if not shards.every(SCORES[0]):
        return score_files(open_checked(run))

    def joined(name: str) -> Iterator[bytes]:
        for number, path in enumerate(shards.every(name)):
            yield path.read_bytes().partition(b"\n")[2] if name.endswith(".csv") and number else path.read_bytes()

    return {name: b"".join(joined(name)) for name in SCORES}
