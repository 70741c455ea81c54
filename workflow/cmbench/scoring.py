"""Scoring one reply to a question of an exported dataset. `score_reply` is public: see docs/guides/elsewhere.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from cmbench.collab.ask.frozen import frozen_path, within
from cmbench.collab.score.key import Key
from cmbench.collab.score.run import Scorer, judge, scorers
from cmbench.collab.world.families.own import with_frozen_families
from cmbench.collab.world.stored import stored_world
from cmbench.errors import UserError
from cmbench.models.messages import OUTAGES

__all__ = ["UserError", "score_reply"]


def score_reply(
    dataset: str | Path, question_id: str, reply: str | None, *, stop_reason: str = "", reasoning: str = ""
) -> dict[str, Any]:
    """The `status`, `scores` and `reasons` that a run would give this reply. `dataset` is the exported folder."""
    if not isinstance(reply, str | None):
        raise UserError(f"a reply is the model's text, or None if there was none, and not a {type(reply).__name__}")
    folder = Path(dataset).expanduser().resolve()
    with _readable(folder):
        written = (folder / "questions.jsonl").stat().st_mtime_ns  # so that a dataset exported again is read again
        if question_id not in (questions := _questions(folder, written)):
            raise UserError(f"{dataset}: has no question with the id {question_id!r}; they read like 'main/CONF-1/E'")
        track, organisation, item_id, arm = questions[question_id]
        scorer = _scorers(folder, written, organisation, track)[item_id]
    said = {"reply": reply, "stop_reason": stop_reason, "reasoning": reasoning}
    status, marks = judge(scorer, track, None if reply is None or stop_reason in OUTAGES else said, arm)
    return {
        "status": status,
        "scores": {name: mark.value for name, mark in marks.items()},
        "reasons": {name: mark.why for name, mark in marks.items() if mark.why},
    }


@contextmanager
def _readable(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError) as error:
        raise UserError(f"{folder}: is not a dataset as cmbench exports it ({type(error).__name__}: {error})") from None


@lru_cache(maxsize=8)
def _questions(folder: Path, _written: int) -> dict[str, tuple[str, str, str, str]]:
    rows = map(json.loads, (folder / "questions.jsonl").read_bytes().splitlines())
    return {row["id"]: (row["track"], row["organisation"], row["item_id"], row["arm"]) for row in rows}


@lru_cache(maxsize=8)
def _contexts(folder: Path, _written: int) -> list[dict[str, str]]:
    return list(map(json.loads, (folder / "contexts.jsonl").read_bytes().splitlines()))


@lru_cache(maxsize=256)
def _scorers(folder: Path, written: int, organisation: str, track: str) -> dict[str, Scorer]:
    stored = json.loads((folder / frozen_path(organisation, "key.json")).read_bytes())
    world = with_frozen_families(stored_world(folder / frozen_path(organisation, "world")), stored["families"])
    shown = {row["arm"]: row["text"] for row in _contexts(folder, written) if row["organisation"] == organisation}
    key = Key(world, stored["scope_order"], stored["handles"], shown)
    return {within(organisation, item_id): scorer for item_id, scorer in scorers(key, track).items()}
