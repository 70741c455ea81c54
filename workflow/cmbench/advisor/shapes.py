"""Works out what each shape of memory can decide and what it costs, and ranks the shapes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from cmbench.advisor.missing_fields import Flaw
from cmbench.advisor.questions import Questions
from cmbench.advisor.search import SearchResults
from cmbench.collab.arms import Arm
from cmbench.collab.arms.projection import FieldClass
from cmbench.collab.ask.prompts import SYSTEM, tasks
from cmbench.collab.world import World
from cmbench.models.prices import BYTES_PER_TOKEN, cost

REPLY_TOKENS = 120  # as a run's plan assumes


@dataclass(frozen=True)
class Constraints:
    """The user's window, k and price in dollars per million tokens. `model` is empty if a price alone was given."""

    window: int
    k: int
    price: Mapping[str, float]
    model: str = ""


@dataclass(frozen=True)
class ReadResult:
    """A shape's result when read whole, or through search.

    `tokens` is a question's mean input, and `mended` what it decides with no flaws.
    """

    decided: set[str]
    mended: int
    tokens: int
    usd: float
    fits: bool


@dataclass(frozen=True)
class ShapeResult:
    """One shape's results. `competing` is what it decides when the search must find its catalogue's entries too."""

    arm: Arm
    whole: ReadResult
    retrieved: ReadResult
    competing: int | None

    @property
    def way(self) -> ReadResult:
        """The result to judge the shape by: the whole memory where it fits, since retrieval can only lose."""
        return self.whole if self.whole.fits or not self.retrieved.fits else self.retrieved

    @property
    def governed(self) -> bool:
        return FieldClass.GOVERNANCE in self.arm.classes


def standings(
    questions: Questions, flaws: Sequence[Flaw], searched: SearchResults, arms: Sequence[Arm], terms: Constraints
) -> list[ShapeResult]:
    prompts = _prompt_tokens(questions.world) or [0]

    def way(arm: Arm, parts: Sequence[World], longest: World | None) -> ReadResult:
        shown = searched.supplied if longest else None
        sizes = [_tokens(SYSTEM + arm.render(part).text) for part in (*parts, *filter(None, [longest]))]
        tokens, decided = fmean(sizes[: len(parts)] or sizes) + fmean(prompts), questions.decided(arm, flaws, shown)
        return ReadResult(
            decided,
            len(questions.decided(arm, (), shown) if flaws else decided),
            round(tokens),
            cost(terms.price, {"input_tokens": round(tokens), "output_tokens": REPLY_TOKENS}),
            max(sizes) + max(prompts) + REPLY_TOKENS <= terms.window,
        )

    return [
        ShapeResult(
            arm,
            way(arm, [questions.world], None),
            way(arm, searched.sample, searched.longest),
            len(questions.decided(arm, flaws, searched.competes)) if arm.side_catalogue else None,
        )
        for arm in arms
    ]


def _tokens(text: str, more_bytes: int = 0) -> int:
    return math.ceil((len(text.encode()) + more_bytes) / BYTES_PER_TOKEN)


def _prompt_tokens(world: World) -> list[int]:
    """The size of each item's prompt. Prompts differ only in the question, so just one is written out."""
    blank = replace(world, items=tuple(replace(item, question="") for item in world.items[:1]))
    instructions = len("".join(tasks(blank, "main", 0).values()).encode())
    return [_tokens(item.question, instructions) for item in world.items]


def ranked(found: Sequence[ShapeResult], *, restricted: bool) -> list[ShapeResult]:
    """Sort the shapes, best first. Where records are restricted, those with no release lists come after the rest."""
    return sorted(
        found,
        key=lambda s: (not s.way.fits, restricted and not s.governed, -len(s.way.decided), -s.way.mended, s.way.tokens),
    )
