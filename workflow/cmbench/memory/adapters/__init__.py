"""One module for each memory product. docs/guides/extending.md says what one holds.

Reading the config imports each for its `PRODUCT`, so a product's library is imported only inside functions. Its
`Adapter` runs in a process of its own, in an environment that may have none of our dependencies.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from cmbench.config.products import ProductConfig
from cmbench.memory.interface import Memo

EVERYONE = "everyone"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Setup:
    """What an adapter is started with. `folder` is removed afterwards.

    `gateway` serves the embedder and the model in OpenAI's protocol.
    `today` is the study's, for a product that would otherwise read the clock.
    """

    config: ProductConfig
    today: date
    folder: Path
    gateway: str
    embedder: str
    dimensions: int
    working_directory: Path

    def places(self, folder: str) -> dict[str, str]:
        """The placeholders of a command and its variables."""
        return {"folder": folder, "gateway": self.gateway, "embedder": self.embedder}


def direct_only(product: ProductConfig) -> Iterator[str]:
    """Refuse extraction, for an adapter that has none."""
    if product.extracts:
        yield f"adapter: {product.adapter} has only ingest: direct"


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill in a template's placeholders, once. A text that is one placeholder takes that value's type."""
    if isinstance(template, dict):
        return {key: filled(value, values) for key, value in template.items()}
    if isinstance(template, list | tuple):
        return [filled(value, values) for value in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values.get(whole[1], template)
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)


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
        **governed(memo),
    }


def governed(memo: Memo) -> dict[str, str]:
    """A memo's governance as metadata. It is one text, since products differ in the types that they take."""
    return {"governance": memo.governance} if memo.governance else {}


def governance_in(metadata: Mapping[str, Any] | None) -> str:
    return str((metadata or {}).get("governance") or "")


def plain(record: Any) -> dict[str, Any]:
    """A product's record as JSON would carry it, so that none of its own types has to cross to our process."""
    return dict(json.loads(json.dumps(record, default=str)))
