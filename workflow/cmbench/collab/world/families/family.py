"""The types that define a question family."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from cmbench.collab.world import AnswerRules, Item
from cmbench.collab.world.families.topic import Topic
from cmbench.errors import UserError


@dataclass(frozen=True)
class Question:
    """A question's text, the `day` that it is about (today if none), and any `team` whose entry it is about."""

    text: str
    day: date | None = None
    team: str = ""


@dataclass(frozen=True, kw_only=True)
class Family(AnswerRules):
    """A kind of question: the rules for its answers, and a function that writes its questions about a topic."""

    questions: Callable[[Topic], Iterable[Question]]


def no_single_answer(item: Item, cause: str) -> UserError:
    return UserError(f"{item.where}: {item.item_id} has no single answer: {cause}")
