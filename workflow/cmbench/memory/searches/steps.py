"""The steps that a store can be taken through: writes, and searches between them."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from cmbench.memory.interface import Hit, Memo, Scope


class Add(NamedTuple):
    """Store records. One whose extraction the product refuses is noted as a fault, or if `strict` fails the store."""

    memos: Sequence[Memo]
    strict: bool = False


class Forget(NamedTuple):
    record_id: str


class Release(NamedTuple):
    """Give a record a new release list. An empty one means all teams."""

    record_id: str
    teams: list[str]


class Transfer(NamedTuple):
    """Give a concept a new owner from a day on."""

    concept: str
    owner: str
    role: str
    day: date


class Search(NamedTuple):
    """Ask for the best `k` hits. The `label` is the caller's own, and the store never sees it."""

    query: str
    k: int
    scope: Scope | None = None
    label: str = ""


Step = Add | Forget | Release | Transfer | Search


class Outcome(NamedTuple):
    """What a step gave. Only a search has `hits`, and a write that the memory has no method for is not `supported`."""

    step: Step
    hits: list[Hit]
    supported: bool
    seconds: float
