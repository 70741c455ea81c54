"""A run's tables, from its scores."""

from pathlib import Path
from typing import Any

from cmbench.collab.analysis.table_files import table_files
from cmbench.collab.layout import TRACKS
from cmbench.pipeline.stages import Declared, Files
from cmbench.runs.folder import open_run


def run(run: Path, scores: Declared, analysis: dict[str, Any]) -> Files:
    texts = {name: scores[name].read_bytes().decode() for name in (f"scores/{track}.csv" for track in TRACKS)}
    return table_files(open_run(run), texts, analysis)
