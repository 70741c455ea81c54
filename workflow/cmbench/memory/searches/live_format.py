"""The stored format of live arms' searches. A run's requests follow from them, so they are frozen with it."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from cmbench.config.live_arms import LiveArm
from cmbench.config.runs import Live
from cmbench.memory.interface import Memo
from cmbench.models.prices import BYTES_PER_TOKEN
from cmbench.runs.folder import Response
from cmbench.runs.instrument import Instrument

LIVE_SEARCHES = "recalls.jsonl"
CUT = "its extraction was cut off at max_tokens"
Question = tuple[str, date]


@dataclass(frozen=True)
class LiveStore:
    """One store of one live arm and organisation, with its records and its questions by item. Stores count from 1."""

    organisation: str
    arm: LiveArm
    number: int
    memos: Sequence[Memo]
    questions: Mapping[str, Question]
    settings: Live
    today: date
    readers: Mapping[str, str]  # the team that asks each item

    @property
    def timeout(self) -> float:
        """The seconds for which to wait for its index. A baseline is never late."""
        return self.arm.product.timeout if self.arm.product else 0


def frozen_searches(instrument: Instrument) -> list[Response]:
    return [json.loads(line) for line in instrument.materials.get(LIVE_SEARCHES, "").splitlines()]


def tokens_in(texts: Iterable[str]) -> int:
    """Estimate the tokens in some texts, one to a line. The estimate is the same for every model."""
    return math.ceil(sum(len(text.encode()) + 1 for text in texts) / BYTES_PER_TOKEN)


def within_budget(hits: Sequence[Response], tokens: int) -> list[Response]:
    """The first hits that fit a budget of tokens. A first hit that is too long by itself is cut."""
    room, kept = tokens * BYTES_PER_TOKEN, []
    for hit in hits:
        if (room := room - len(hit["text"].encode()) - 1) < 0:
            break
        kept.append(hit)
    start = slice(tokens * BYTES_PER_TOKEN - 1)
    return kept or [hit | {"text": hit["text"].encode()[start].decode(errors="ignore")} for hit in hits[:1]]
