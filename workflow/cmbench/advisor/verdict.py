"""The decision in plain words. No sentence here holds a user's record."""

from collections.abc import Iterator, Sequence

from cmbench.advisor.changes import Change
from cmbench.advisor.decision import Decision
from cmbench.advisor.shapes import Standing
from cmbench.collab.arms import ARMS, Shape
from cmbench.collab.arms.projection import FieldClass
from cmbench.report.pages import in_words

FEW = 30  # with fewer questions, one of them moves a share by more than three points

HELD = {
    FieldClass.VALIDITY: "validity dates",
    FieldClass.SOURCE: "sources",
    FieldClass.GOVERNANCE: "owners and the rule for disagreements",
}
# What to call each of the study's shapes in a sentence, and what it is.
SHAPES = {
    "A": (
        "a shared wiki",
        "Team pages with one dated, sourced line for each record, a page on who owns what, and a written rule for "
        "disagreements. Restricted lines say who may see them.",
    ),
    "B": ("a vector memory", "Sentences with a writer and a write date. No validity dates, sources or owners."),
    "C": ("a temporal graph", "Facts with validity dates and sources. No owners or release lists."),
    "D": (
        "a temporal graph with a catalogue",
        "Facts with validity dates and sources, and beside them a catalogue of owners, release lists and the rule for "
        "disagreements.",
    ),
    "E": (
        "governed records",
        "Each record carries its own validity dates, source, owner and release list, under one rule for disagreements.",
    ),
    "F": ("ungoverned records", "Records with validity dates and sources. No owners or release lists."),
}


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 1 or not usd else "<$0.0001" if usd < 0.0001 else f"${usd:.4f}"


def called(shape: Shape) -> str:
    return f"{SHAPES[shape.name][0] if shape.name in ARMS else shape.label} ({shape.name})"


def _listed(standings: Sequence[Standing]) -> str:
    return in_words([called(s.arm) for s in sorted(standings, key=lambda s: s.arm.name)])


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def is_open(decision: Decision) -> bool:
    """Whether the records give no ground for a choice."""
    return not decision.best.way.fits or not decision.best.way.mended


def headline(decision: Decision) -> str:
    best = decision.best
    if not best.way.fits:
        return f"No shape fits a window of {decision.terms.window:,} tokens"
    if is_open(decision):
        return "These records give no ground for choosing a shape"
    return f"Build {called(best.arm)}{'' if best.way is best.whole else ', with retrieval'}"


def reasons(decision: Decision, *, briefly: bool = False) -> Iterator[str]:
    """The sentences that explain the choice. Told `briefly`, they leave out the shapes that do worse."""
    best, others, total, terms = decision.best, decision.standings[1:], decision.questions.total, decision.terms
    if not best.way.fits:
        yield f"Even {count(terms.k, 'retrieved record')} and the question are too long. Raise --window or lower --k."
    if is_open(decision):
        yield from ["They raise no question that a shape could decide."] * best.way.fits
        return
    decided = len(best.way.decided)
    yield (
        f"It holds enough to decide {decided:,} of your {count(total, 'question')}, at about {best.way.tokens:,} "
        f"tokens and {dollars(best.way.usd)} a question."
    )
    if best.way is not best.whole:
        yield (
            f"The whole memory, about {best.whole.tokens:,} tokens, does not fit a window of {terms.window:,}, so each "
            f"question gets the best {count(terms.k, 'record')} of a keyword search. Whole, it would decide "
            f"{len(best.whole.decided):,}."
        )
        if best.competing is not None and best.competing < decided:
            yield (
                "That needs a direct lookup of each retrieved record's owner. If the search has to find the owner too, "
                f"this shape decides only {best.competing:,}."
            )
    usable = [s for s in others if s.way.fits]
    level = [s for s in usable if len(s.way.decided) == decided]
    barred = [s for s in usable if decision.restricted and best.governed and not s.governed]
    if tied := [s for s in level if s not in barred and s.way.mended == best.way.mended]:
        yield from _tie(best, tied)
    if briefly:
        return
    if later := [s for s in level if s not in barred and s not in tied]:
        yield f"{_capital(_listed(later))} can decide as many today, but fewer once the records are mended."
    if worse := [s for s in usable if len(s.way.decided) < decided]:
        counts = (f"{len(s.way.decided):,} for {called(s.arm)}" for s in worse)
        lacked = [
            words for held, words in HELD.items() if all(held in best.arm.classes & ~s.arm.classes for s in worse)
        ]
        cause = f", because they lack {in_words(lacked)}" if lacked else ""
        yield f"Other shapes decide fewer{cause}: {in_words(list(counts))}."
    if barred:
        as_good = [s for s in barred if len(s.way.decided) >= decided]
        yield (
            f"You have {count(decision.restricted, 'restricted record')}, and {_listed(barred)} cannot say who may "
            "see a record." + (f" That rules out {_listed(as_good)}, which would decide no fewer." if as_good else "")
        )
    elif decision.restricted and not best.governed:
        yield "It cannot say who may see your restricted records, and no shape that can fits the window."
    cheap = best.retrieved
    if best.way is best.whole and cheap.tokens * 2 <= best.whole.tokens:
        yield (
            f"With the best {count(terms.k, 'record')} of a keyword search in place of the whole memory, it decides "
            f"{len(cheap.decided):,} at {dollars(cheap.usd)} a question."
        )


def _tie(best: Standing, tied: Sequence[Standing]) -> Iterator[str]:
    against = in_words([f"{s.way.tokens:,} for {s.arm.name}" for s in tied])
    tie = (
        f"This is a tie with {_listed(tied)}, which can decide as many. Only tokens break it: {best.way.tokens:,} "
        f"against {against}. If you already run such a memory, these counts are no reason to move."
    )
    within = [s for s in tied if s.governed and s.competing is None]
    if within and best.way is not best.whole and best.competing is not None and best.competing < len(best.way.decided):
        yield f"If you cannot build that lookup, choose {called(within[0].arm)}, where the owner is in each record."
    yield tie


def cautions(decision: Decision) -> Iterator[str]:
    total, runs = decision.questions.total, [run for run in decision.runs if run.arms]
    yield (
        "These counts are ceilings: what a perfect reader could decide from what a shape holds, not what a model will. "
        + (
            "What models did on these very records stands beside them below."
            if runs
            else "No model has been measured on these records."
        )
    )
    yield "Each shape is taken to be complete and kept up to date. The work of keeping it so is not counted."
    if 0 < total < FEW:
        yield (
            f"With only {count(total, 'question')}, one more record could change the order. Take this as a first "
            "reading."
        )
    if not decision.questions.own:
        yield "The questions were made from your records. Your people may ask others, or in other words."
    if decision.problems:
        yield (
            f"The files have {count(len(decision.problems), 'problem')}, listed below. A question that hangs on one "
            "is counted, as undecidable."
        )


def change_in_words(change: Change) -> str:
    act, thing = {
        "owner": ("Recording an owner for", "concept"),
        "ruling": ("Adding the owner's own record on", "subject"),
        "source": ("Recording a source for", "row"),
        "row": ("Mending", "row"),
    }[change.kind]
    return f"{act} {count(change.edits, thing)} makes {count(change.gain, 'more question')} decidable."


def next_step(decision: Decision) -> str:
    best = decision.best
    if decision.changes:
        first, most = decision.changes[0], max(decision.changes, key=lambda change: change.gain)
        return change_in_words(first) + ("" if most is first else f" More work gains more. {change_in_words(most)}")
    if gain := best.way.mended - len(best.way.decided):
        return (
            f"No one kind of change gains alone. Mending every problem makes {count(gain, 'more question')} decidable."
        )
    if gain := len(best.whole.decided) - len(best.way.decided):
        return (
            f"No edit to the records gains a question. A window that holds the whole memory, or a better search, makes "
            f"up to {count(gain, 'more question')} decidable."
        )
    if len(best.way.decided) < decision.questions.total:
        return "No missing cell holds a question back. The rest have no single answer as they are asked."
    return "No edit to the records gains a question: this shape leaves none undecided."
