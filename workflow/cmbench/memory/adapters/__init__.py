"""One module per product. Each runs in the environment of its name, where none of our dependencies is installed.

A module's `Adapter` has `start`, which returns its version, its settings and what its filters cover, and `open`, which
returns a new and empty store.
"""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from cmbench.config.products import ProductConfig
from cmbench.memory.store import Memo

EVERYONE = "everyone"


@dataclass(frozen=True)
class Setup:
    """`folder` is removed afterwards. `gateway` serves the embedder and the model in OpenAI's protocol.

    `today` is the study's, for a product that would otherwise read the clock.
    """

    config: ProductConfig
    today: date
    folder: Path
    gateway: str
    embedder: str
    dimensions: int


def moment(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def day_number(day: date) -> int:
    return int(day.strftime("%Y%m%d"))


def filterable(memo: Memo) -> dict[str, Any]:
    """Metadata for a product whose filters compare numbers and look into lists."""
    return {
        "memo": memo.id,
        "valid_from": day_number(memo.valid_from or memo.written_on),
        "valid_to": day_number(memo.valid_to or date.max),
        "readers": list(memo.readers or [EVERYONE]),
    }


def plain(record: Any) -> dict[str, Any]:
    """A product's record as JSON would carry it, so that none of its own types has to cross to our process."""
    return dict(json.loads(json.dumps(record, default=str)))
