"""What a question family consists of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from cmbench.collab.world import Item, Record, World
from cmbench.collab.world.families.topic import Topic
from cmbench.errors import UserError


@dataclass(frozen=True)
class Question:
    """About a `day`, which is today if none is given, and perhaps about one `team`'s entry."""

    text: str
    day: date | None = None
    team: str = ""


@dataclass(frozen=True, kw_only=True)
class Family:
    """`answer` says what follows if a given record is taken for the one in force.

    The resolver's record thus gives the reference, and the others give the rivals, the floor and the shortcuts.
    """

    asks: str  # its question in general, for the pages
    needs: str  # what the records must hold for it to be asked
    questions: Callable[[Topic], Iterable[Question]]
    answer: Callable[[World, Item, Record], str]
    judged_as: Literal["value", "team", "document", "yes-no", "staleness", "declining"] = "value"
    # What a reader must settle: which record stands, only which value, only who owns the concept, or nothing.
    rests_on: Literal["record", "value", "owner", "nothing"] = "record"
    classes: Sequence[str] = ()  # the field classes that an arm must carry besides
    compares: Callable[[World, Item], Record] | None = None  # a second record, without which there is no answer
    measures: Sequence[str] = ("m1", "m2", "m4")
    past: bool = False  # calling a value outdated does not reject it, whatever the item's day
    tests_dates: bool = False  # a shortcut chooses among all the subject's records, and not only those of the day
    disputed: bool = False  # an item is pointless unless records disagree

    @property
    def answerable(self) -> bool:
        return self.rests_on != "nothing"

    @property
    def two_way(self) -> bool:
        return self.judged_as in ("yes-no", "staleness")


def no_single_answer(item: Item, cause: str) -> UserError:
    return UserError(f"{item.where}: {item.item_id} has no single answer: {cause}")
