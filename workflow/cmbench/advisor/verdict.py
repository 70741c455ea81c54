"""Choose the advice, its reasons and its caveats. The words are in report/templates/claims/advisor.yaml."""

from collections.abc import Iterator, Sequence
from typing import Any

from cmbench.advisor.changes import Change
from cmbench.advisor.decision import Decision
from cmbench.advisor.shapes import ShapeResult
from cmbench.collab.arms import Shape
from cmbench.collab.arms.projection import FieldClass
from cmbench.report.claims import Claim, say

FEW = 30  # with fewer questions, one of them moves a share by more than three points
_COMPARED = (FieldClass.VALIDITY, FieldClass.SOURCE, FieldClass.GOVERNANCE)


def called(shape: Shape) -> str:
    """A shape's name as it stands in a sentence."""
    return say("advisor.shape", shape=shape)


def _names(standings: Sequence[ShapeResult]) -> list[str]:
    return [called(s.arm) for s in sorted(standings, key=lambda s: s.arm.name)]


def _claim(decision: Decision, kind: str, **figures: Any) -> Claim:
    terms, best = decision.terms, decision.best
    shared = {"best": best, "decided": len(best.way.decided), "total": decision.questions.total}
    return Claim(f"advisor.{kind}", shared | {"window": terms.window, "k": terms.k} | figures)


def is_open(decision: Decision) -> bool:
    """Whether the records give no ground for a choice."""
    return not decision.best.way.fits or not decision.best.way.mended


def advice(decision: Decision) -> Claim:
    """Which shape to build, if any, with the caveats on that choice."""
    best, questions = decision.best, decision.questions
    kind = "nothing_fits" if not best.way.fits else "no_ground" if is_open(decision) else "build"
    return (
        _claim(decision, kind, shape=called(best.arm), retrieves=best.way is not best.whole)
        .but("advisor.ceilings", measured=any(run.arms for run in decision.runs))
        .but("advisor.upkeep")
        .but("advisor.few_questions", when=0 < questions.total < FEW)
        .but("advisor.made_questions", when=not questions.own)
        .but("advisor.problems", when=decision.problems, problems=len(decision.problems))
    )


def headline(decision: Decision) -> str:
    return advice(decision).statement


def reasons(decision: Decision, *, briefly: bool = False) -> Iterator[Claim]:
    """The claims that explain the choice. With `briefly`, leave out the shapes that do worse."""
    best, decided = decision.best, len(decision.best.way.decided)
    if is_open(decision):
        yield _claim(decision, "no_question" if best.way.fits else "too_long")
        return
    yield _claim(decision, "decides")
    needs_lookup = best.way is not best.whole and best.competing is not None and best.competing < decided
    if best.way is not best.whole:
        yield _claim(decision, "needs_retrieval")
    if needs_lookup:
        yield _claim(decision, "needs_lookup")
    usable = [s for s in decision.standings[1:] if s.way.fits]
    barred = [s for s in usable if decision.restricted and best.governed and not s.governed]
    level = [s for s in usable if len(s.way.decided) == decided and s not in barred]
    if tied := [s for s in level if s.way.mended == best.way.mended]:
        if needs_lookup and (within := [s for s in tied if s.governed and s.competing is None]):
            yield _claim(decision, "without_lookup", other=called(within[0].arm))
        tokens = [{"name": s.arm.name, "tokens": s.way.tokens} for s in tied]
        yield _claim(decision, "tie", names=_names(tied), others=tokens)
    if briefly:
        return
    if later := [s for s in level if s not in tied]:
        yield _claim(decision, "fewer_later", names=_names(later))
    if worse := [s for s in usable if len(s.way.decided) < decided]:
        lacked = [held for held in _COMPARED if all(held in best.arm.classes & ~s.arm.classes for s in worse)]
        counts = [{"name": called(s.arm), "decided": len(s.way.decided)} for s in worse]
        yield _claim(decision, "fewer", lacked=[say("advisor.fields", fields=held) for held in lacked], others=counts)
    if barred:
        as_good = _names([s for s in barred if len(s.way.decided) >= decided])
        yield _claim(
            decision, "ungoverned_others", restricted=decision.restricted, names=_names(barred), as_good=as_good
        )
    elif decision.restricted and not best.governed:
        yield _claim(decision, "ungoverned")
    if best.way is best.whole and best.retrieved.tokens * 2 <= best.whole.tokens:
        yield _claim(decision, "cheaper")


def gain_from(change: Change) -> Claim:
    """How many questions one kind of edit to the records gains."""
    return Claim(f"advisor.mend_{change.kind}", {"edits": change.edits, "gain": change.gain})


def next_step(decision: Decision) -> Claim:
    """What the team should mend first, or why no edit helps."""
    best, decided = decision.best, len(decision.best.way.decided)
    if decision.changes:
        first, most = decision.changes[0], max(decision.changes, key=lambda change: change.gain)
        both = _claim(decision, "more_work", first=gain_from(first), most=gain_from(most))
        return gain_from(first) if most is first else both
    if gain := best.way.mended - decided:
        return _claim(decision, "mend_all", gain=gain)
    if gain := len(best.whole.decided) - decided:
        return _claim(decision, "better_search", gain=gain)
    return _claim(decision, "no_single_answer" if decided < decision.questions.total else "all_decided")
