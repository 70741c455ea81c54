"""Each track's replies in reading order, once the run's folder has been checked."""

from pathlib import Path

from cmbench.collab.layout import TRACKS
from cmbench.pipeline.stages import Files
from cmbench.runs.instrument import Cell
from cmbench.runs.journal import encode
from cmbench.runs.seal import open_checked


def run(run: Path) -> Files:
    stored = open_checked(run)
    responses = stored.responses()

    def line(cell: Cell) -> str:
        said = {"reply": responses[cell]["reply"], "stop_reason": responses[cell].get("stop_reason")}
        thought = {"reasoning": responses[cell]["reasoning"]} if "reasoning" in responses[cell] else {}
        return encode({**cell._asdict(), **said, **thought})

    answered = {track: [c for c in stored.instrument.in_reading_order(track) if c in responses] for track in TRACKS}
    return {f"raw/{track}.jsonl": "".join(map(line, cells)) for track, cells in answered.items()}
