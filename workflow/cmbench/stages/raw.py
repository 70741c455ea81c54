"""Each track's replies in reading order, once the run's folder has been checked."""

from pathlib import Path

from cmbench.collab.layout import TRACKS
from cmbench.runs.journal import encode
from cmbench.runs.seal import open_checked
from cmbench.stages import Files


def run(folder: str) -> Files:
    stored = open_checked(Path(folder))
    responses = stored.responses()
    return {
        f"raw/{track}.jsonl": "".join(
            encode(
                {**cell._asdict(), "reply": responses[cell]["reply"], "stop_reason": responses[cell].get("stop_reason")}
            )
            for cell in stored.instrument.in_reading_order(track)
            if cell in responses
        )
        for track in TRACKS
    }
