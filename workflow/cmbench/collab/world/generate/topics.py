"""A concept of one organisation, and the values that records can give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cmbench.seeded import SeededRandom

DEFINITION, MEASURE, COUNT = "definition", "measure", "count"


@dataclass(frozen=True)
class Topic:
    """A generated concept. `teams` write about it, the owner first, and `usual_count` keeps its counts of one size."""

    name: str
    teams: tuple[str, ...]
    role: str
    measure: str
    span: range
    form: str
    definitions: tuple[str, ...]
    usual_count: int
    release_to: tuple[str, ...] = ()
    critical: bool = False

    @property
    def plural(self) -> str:
        if not self.definitions:
            return self.name
        return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|ch)$", r"\1e", self.name)) + "s"

    def values(self, dice: SeededRandom, kind: str, count: int) -> list[str]:
        """Draw up to four values, no two of which say the same or round to one another."""
        if kind == DEFINITION:
            wordings = dice.sample(self.definitions, count)
            return [re.sub("<(.+?)>", lambda choice: dice.pick(choice[1].split("|")), text) for text in wordings]
        if kind == COUNT:
            counts = dice.sample(range(self.usual_count, self.usual_count * 5 // 4), count)
            return [f"{number:,} {self.plural.split()[-1]}" for number in counts]
        wholes = self.span[:: max(2, len(self.span) // 30)]
        start = dice.between(0, len(wholes) - 6)
        return [self.form.replace("#", f"{n}{_decimals(dice)}") for n in dice.sample(wholes[start : start + 6], count)]


def _decimals(dice: SeededRandom) -> str:
    """Draw zero, one or two decimal places, so that rival figures can differ in length."""
    last = dice.between(1, 9)
    return dice.pick(("", f".{last}", f".{dice.between(0, 9)}{last}"))


def read_concepts(text: str) -> Iterator[tuple[str, str, range, str, tuple[str, ...]]]:
    """Each concept's name, measure, range, form and definitions, from a word list."""
    for block in re.split(r"\n(?! )", text.strip()):
        head, *lines = block.split("\n  ")
        name, measure, span, form = head.split(" | ")
        low, high = map(int, span.split("-"))
        yield name, measure, range(low, high + 1), form, tuple(text for line in lines for text in line.split("; "))
