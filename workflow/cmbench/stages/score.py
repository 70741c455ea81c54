"""Each reply's measures, and the reason for each."""

from collections.abc import Mapping
from pathlib import Path

from cmbench.collab.layout import TRACKS
from cmbench.collab.score.run import COLUMNS, score_run
from cmbench.report.tables import to_csv
from cmbench.runs import journal
from cmbench.runs.instrument import Cell
from cmbench.runs.store import Run, open_run
from cmbench.stages import Files


def run(folder: str, results: str) -> Files:
    rows = (row for track in TRACKS for _, row in journal.read(Path(results, "raw", f"{track}.jsonl")))
    return score_files(open_run(Path(folder)), {Cell.of(row): row["reply"] for row in rows})


def score_files(stored: Run, replies: Mapping[Cell, str]) -> dict[str, str]:
    scored = list(score_run(stored, replies))
    reasons = (
        {**s.cell._asdict(), **s.about, "status": s.status, "reference": s.reference}
        | {"marks": {name: [mark.value, mark.why] for name, mark in s.marks.items() if mark.why}}
        for s in scored
    )
    files = {f"scores/{t}.csv": to_csv(COLUMNS[t], (s.row() for s in scored if s.cell.track == t)) for t in TRACKS}
    return files | {"scores/reasons.jsonl": "".join(map(journal.encode, reasons))}
