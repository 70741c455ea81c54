"""Exporting a run's requests to another system, and reading its replies from a file."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError, refuse
from cmbench.inputs.files import read_text
from cmbench.models.messages import OUTAGES, Reply
from cmbench.runs.instrument import Cell, Instrument


def exported_requests(instrument: Instrument) -> Iterator[dict[str, Any]]:
    for cell in instrument.cells:
        yield {**cell._asdict(), "prompt_hash": instrument.prompt_hashes[cell], **asdict(instrument.request(cell))}


def answers_path(run: RunConfig) -> Path:
    return Path(run.answers or f"answers/{run.name}.jsonl").expanduser()


def read_answers(run: RunConfig, instrument: Instrument, stored: dict[Cell, str]) -> dict[Cell, Reply]:
    """The replies in the run's answers file. If any row is wrong, none is taken."""
    path, replies, rows, problems = answers_path(run), {}, dict[Cell, int](), []
    for row, line in enumerate(read_text(path, verbatim=True).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            cell, text, about = _answer(line, instrument)
            if cell in rows:
                raise UserError(f"answers {cell} again, after row {rows[cell]}")
            rows[cell] = row
            if text is not None and stored.get(cell, text) != text:
                raise UserError(f"differs from the stored reply to {cell}, which is never replaced; declare a new run")
        except UserError as error:
            problems.append(f"{path}, row {row}: {error}")
        else:
            if text is not None:
                replies[cell] = Reply(text, run.model, about["stop_reason"], {}, reasoning=about["reasoning"] or "")
    refuse(problems)
    if not replies:
        raise UserError(f"{path}: holds no reply")
    return replies


def _answer(line: str, instrument: Instrument) -> tuple[Cell, str | None, dict[str, Any]]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise UserError("is not a JSON object on one line")
    if missing := [name for name in ("item_id", "arm", "replicate", "reply") if name not in row]:
        raise UserError(f"lacks {', '.join(missing)}")
    item_id, replicate = str(row["item_id"]), str(row["replicate"]).removesuffix(".0")
    track = row.get("track") or next((t for t, prompts in instrument.prompts.items() if item_id in prompts), "")
    cell = Cell(str(track), item_id, str(row["arm"]), int(replicate) if replicate.isdecimal() else 0)
    if cell not in instrument.request_hashes:
        raise UserError(f"this run does not ask for {item_id}, arm {cell.arm}, replicate {replicate}")
    if row.get("prompt_hash") not in (None, instrument.prompt_hashes[cell]):
        raise UserError(f"answers another wording of {cell}; export the requests again")
    about = {name: row[name] if isinstance(row.get(name), str) else None for name in ("reasoning", "stop_reason")}
    reply = None if about["stop_reason"] in OUTAGES else row["reply"]
    return cell, reply if reply is None or isinstance(reply, str) else json.dumps(reply, ensure_ascii=False), about
