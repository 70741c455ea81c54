"""Finds the changes that would make more questions decidable, by trying each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cmbench.advisor.missing_fields import Flaw
from cmbench.advisor.questions import Questions, Retrieved
from cmbench.collab.arms import Shape
from cmbench.collab.arms.projection import FieldClass


@dataclass(frozen=True)
class Step:
    """A group of flaws to fix together, and the questions gained, whatever other steps of its kind are taken."""

    flaws: Sequence[Flaw]
    gain: int


@dataclass(frozen=True)
class Change:
    """The useful steps for one kind of flaw, with the most gain for each edit first."""

    kind: str
    steps: Sequence[Step]

    @property
    def gain(self) -> int:
        return sum(step.gain for step in self.steps)

    @property
    def edits(self) -> int:
        return sum(len(step.flaws) for step in self.steps)


@dataclass(frozen=True)
class Addition:
    """The field class whose addition would gain a shape the most questions, and how many concepts those are on."""

    shape: Shape
    added: FieldClass
    gain: int
    concepts: int


def changes(questions: Questions, flaws: Sequence[Flaw], shape: Shape, shown: Retrieved | None) -> list[Change]:
    """The kinds of change that gain questions, with the most gain for each edit first."""
    found, now = [], questions.decided(shape, flaws, shown) if flaws else set()
    for kind in dict.fromkeys(flaw.kind for flaw in flaws):
        own = defaultdict(list)
        for flaw in (flaw for flaw in flaws if flaw.kind == kind):
            own[flaw.scope].append(flaw)
        gained = questions.decided(shape, (flaw for flaw in flaws if flaw.kind != kind), shown) - now
        gains = Counter(scope for item_id in gained for scope in questions.scopes[item_id])
        steps = [Step(together, gains[scope]) for scope, together in own.items() if gains[scope]]
        found += [Change(kind, sorted(steps, key=lambda step: -step.gain / len(step.flaws)))] if steps else []
    return sorted(found, key=lambda change: (-change.gain / change.edits, -change.gain))


def additions(questions: Questions, flaws: Sequence[Flaw], shapes: Sequence[Shape]) -> Iterator[Addition]:
    for shape in shapes:
        now = questions.decided(shape, flaws)
        gains = {
            added: questions.decided(replace(shape, classes=shape.classes | added), flaws) - now
            for added in (FieldClass.VALIDITY, FieldClass.SOURCE, FieldClass.GOVERNANCE)
            if added not in shape.classes
        }
        if any(gains.values()):
            added = max(gains, key=lambda added: len(gains[added]))
            yield Addition(shape, added, len(gains[added]), len({questions.scopes[i][0] for i in gains[added]}))
