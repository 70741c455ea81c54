"""Decides which of the candidate answers that a field mentions it actually asserts.

A field leads with its answer: the first candidate that its own clause neither rejects nor discounts. Whatever follows
is an aside, however it is worded, unless it is put forward too: listed bare, offered as a possibility, or endorsed. The
field asserts the mentions that are strongest. One is an answer, and two are a hedge.
"""

from collections.abc import Sequence
from enum import Enum, IntEnum, auto

from cmbench.collab.score.prose import phrases
from cmbench.collab.score.prose.clauses import K, Mention, ParsedField, Surroundings, parse_field
from cmbench.text.tokens import Token


class Strength(IntEnum):
    """How strongly a field asserts a candidate that it mentions."""

    REJECTED = 0
    ASIDE = 1  # "it used to be 980 kg"
    REPORTED = 2  # "accounts has 980 kg"
    PLAIN = 3
    ENDORSED = 4  # "1,250 kg stands"


class AnswerKind(Enum):
    """What kind of answer a field should give, which decides what counts against a candidate."""

    TODAY = auto()  # what stands today, so an outdated candidate is rejected
    PAST = auto()  # what stood earlier, so the later candidate is the aside
    NAMING = auto()  # what it names, right or wrong, such as the record to close


def asserted(tokens: Sequence[Token], mentions: Sequence[Mention[K]], asked: AnswerKind = AnswerKind.TODAY) -> set[K]:
    """The keys of the mentions that the field asserts most strongly and does not reject."""
    ranked = rate_mentions(tokens, mentions, asked)
    top = max((strength for _, strength in ranked), default=Strength.REJECTED)
    return {key for key, strength in ranked if strength == top != Strength.REJECTED}


def rate_mentions(
    tokens: Sequence[Token], mentions: Sequence[Mention[K]], asked: AnswerKind = AnswerKind.TODAY
) -> list[tuple[K, Strength]]:
    """Rate how strongly each mention is asserted, in the order of the text."""
    keyed = [(mention.key, len(mention.span)) for mention in mentions if mention.key is not None]
    if all(length == len(tokens) for _, length in keyed):
        return [(key, Strength.PLAIN) for key, _ in keyed]
    field = parse_field(tokens, mentions)
    ranks = [_rate_alone(around, asked) for around in field.surroundings]
    rejected = {key for key, rank in zip(field.keys, ranks, strict=True) if rank is Strength.REJECTED}
    for n, around in enumerate(field.surroundings):  # "Sales wrote one, but Sales is not the owner"
        put_forward = ranks[n] is Strength.ENDORSED or (ranks[n] is Strength.PLAIN and phrases.is_label(around.after))
        if field.keys[n] in rejected and not put_forward:
            ranks[n] = Strength.REJECTED
    if phrases.NO_ANSWER.fullmatch(field.opening):  # "None (R-88 is unaffected)"
        ranks = [_despite_no_answer(field, n, rank) for n, rank in enumerate(ranks)]
    ranks = _rate_together(field, ranks)
    if Strength.ENDORSED not in ranks and _undecided(field):
        ranks = [min(rank, Strength.ASIDE) for rank in ranks]
    return list(zip(field.keys, ranks, strict=True))


def offered_as_alternative(tokens: Sequence[Token], span: range) -> bool:
    """Whether a stretch is one side of an "or", or one end of a range."""
    start = span.start - (span.start > 0 and tokens[span.start - 1].text == "the")
    near = [*tokens[max(0, start - 1) : start], *tokens[span.stop : span.stop + 1]]
    numbers = [*tokens[max(0, span.start - 2) : span.start], *tokens[span.stop : span.stop + 2]]
    joined = any(token.text in ("to", "and", "-", "/") or token.kind == "number" for token in near)
    doubted = any(phrases.DOUBTS.fullmatch(token.text) for token in near)
    return doubted or (joined and any(token.kind == "number" for token in numbers))


def _undecided(field: ParsedField[K]) -> bool:
    """Whether the field says that it cannot choose.

    With more than two candidates, "both" and "neither" may be said of the rivals alone.
    """
    candidates = len(set(field.keys))
    return candidates > 1 and bool(
        phrases.UNDECIDED.search(field.text) or (candidates == 2 and phrases.TIES_TWO.search(field.text))
    )


def _rate_alone(around: Surroundings, asked: AnswerKind) -> Strength:
    """Rate a mention by its own clause and comments alone."""
    before, said = around.before, around.said
    past = asked is AnswerKind.PAST
    if _denied(around) or (asked is not AnswerKind.NAMING and _called_wrong(around, past=past)):
        return Strength.REJECTED
    if asked is AnswerKind.NAMING:
        if phrases.IS_SPARED.match(around.after):
            return Strength.REJECTED
        return Strength.ASIDE if around.bracketed else Strength.PLAIN
    if _of_another_time(around, past=past) or phrases.CONCEDES & around.openers:
        return Strength.ASIDE
    if _endorsed(around):
        return Strength.ENDORSED
    sourced = "_" in around.preface + before
    turned = [text for text in said if sourced or not text.startswith("but ") or phrases.DISCOUNTS.match(text[4:])]
    if around.bracketed or phrases.DISCOUNTS_NEXT.search(before) or any(map(phrases.DISCOUNTS.match, turned)):
        return Strength.ASIDE
    if not past and any(map(phrases.RECOMMENDS.search, said[1:])):
        return Strength.PLAIN
    reported = sourced and (
        phrases.REPORTS.search(before) or not phrases.is_label(around.preface + before + around.after)
    )
    return Strength.REPORTED if reported or phrases.REPORTS.match(around.after) else Strength.PLAIN


def _denied(around: Surroundings) -> bool:
    before = around.before.rpartition(" : ")[2]
    displaced = phrases.DISPLACES_NEXT.search(around.before if around.before.count(" ") <= 3 else before)
    carried = "nor" in around.openers or ("or" in around.openers and around.preface.startswith("no ") and not before)
    return bool(carried or phrases.REJECTS_NEXT.search(before) or displaced)


def _called_wrong(around: Surroundings, *, past: bool) -> bool:
    """Whether a mention is called wrong, unknown or outdated. Outdated does not count in a question about the past."""
    before, said = around.before.rpartition(" : ")[2], around.said
    if phrases.IS_UNKNOWN.match(around.after):
        return True
    if any(phrases.REJECTS.match(text) and not (past and phrases.OF_ANOTHER_DAY.search(text)) for text in said if text):
        return True
    return not past and bool(phrases.OUTDATES_NEXT.search(before) or any(map(phrases.OUTDATES.match, said)))


def _of_another_time(around: Surroundings, *, past: bool) -> bool:
    said = around.said
    if past:
        opens = phrases.LATER_NEXT.match(around.preface) and around.preface.count(" ") <= 3
        return bool(opens or phrases.LATER_NEXT.search(around.before) or any(map(phrases.IS_LATER.match, said)))
    if phrases.LATER_NEXT.search(around.before):
        return False
    fronted = phrases.EARLIER_NEXT.match(around.preface)
    ended = around.after.startswith("until ") and " was " in f" {around.before}"
    return bool(
        fronted or ended or phrases.EARLIER_NEXT.search(around.before) or any(map(phrases.IS_EARLIER.match, said))
    )


def _endorsed(around: Surroundings) -> bool:
    if phrases.SUPPOSES.search(around.preface + around.before):
        return False
    if phrases.CONCLUDES & around.openers and phrases.is_neutral(around.before + around.after):
        return True
    said = around.said
    if any(text.startswith("but ") and not phrases.ENDORSES.match(text) for text in said):
        return False
    return bool(phrases.ENDORSES_NEXT.search(around.preface + around.before) or any(map(phrases.ENDORSES.match, said)))


def _outright(around: Surroundings, rank: Strength) -> bool:
    """Whether a mention is given as the answer, with nothing said about it."""
    return rank is Strength.PLAIN and phrases.is_neutral(around.before) and phrases.is_label(around.after)


def _despite_no_answer(field: ParsedField[K], n: int, rank: Strength) -> Strength:
    """Rate a mention in a field that opens with "none" or "unknown".

    It still offers a lone candidate, but chooses none of several.
    """
    offered = len(set(field.keys)) == 1 and phrases.is_label(field.surroundings[n].after)
    return rank if rank is Strength.ENDORSED or offered else Strength.REJECTED


def _rate_together(field: ParsedField[K], alone: list[Strength]) -> list[Strength]:
    """Rate the mentions again, each relative to the leading one."""
    ranks, lead, tied = list(alone), None, set[K]()
    for n, (key, around) in enumerate(zip(field.keys, field.surroundings, strict=True)):
        if alone[n] is Strength.REJECTED:
            continue
        if around.beside is not None and _shares(around, alone[n], alone[around.beside]):
            ranks[n] = ranks[around.beside]
        elif lead is None:
            lead = n if alone[n] > Strength.ASIDE else None
        elif len(tied) > 1 and key in tied and _picks(around, alone[n]):
            ranks[n] = Strength.ENDORSED
        elif key == field.keys[lead]:
            ranks[n] = alone[n]
        else:
            ranks[n] = _after_lead(around, alone[n], field.surroundings[lead], ranks[lead])
        if lead is not None and ranks[n] >= ranks[lead]:
            lead = n if ranks[n] > ranks[lead] else lead
            tied.add(key)
    return ranks


def _picks(around: Surroundings, rank: Strength) -> bool:
    """Whether a mention chooses among candidates that were listed before: "the later one is 45"."""
    chosen = rank is Strength.PLAIN and not phrases.is_label(around.before) and phrases.is_label(around.after)
    return (rank is Strength.ENDORSED or (chosen and "_" not in around.before)) and not _doubted(around)


def _shares(around: Surroundings, rank: Strength, other: Strength) -> bool:
    """Whether a mention in a list or a gloss has no comment to set it apart."""
    if "or" in around.openers:
        return other is not Strength.REJECTED
    if not around.glosses:
        return rank is other or {rank, other} == {Strength.REPORTED, Strength.PLAIN}
    return phrases.is_label(around.after) and (
        phrases.is_neutral("".join(around.comments)) or rank is not Strength.ASIDE
    )


def _after_lead(around: Surroundings, rank: Strength, lead: Surroundings, leading: Strength) -> Strength:
    """Rate a mention that follows the leading one.

    It is an aside, unless it is put forward: then it ties with the lead, or outranks it.
    """
    if _doubted(around):
        return leading
    if rank is Strength.ASIDE:
        return rank
    if rank is Strength.ENDORSED:
        return rank if leading is Strength.REPORTED else _endorsed_later(around, lead, leading)
    if leading is Strength.REPORTED:
        return _after_report(around, rank, lead)
    return leading if leading is Strength.PLAIN and _parallel(around, lead) else Strength.ASIDE


def _doubted(around: Surroundings) -> bool:
    said = around.said
    supposed = around.preface.startswith("if ") and phrases.is_neutral(around.before + around.after)
    offered = "or" in around.openers or any(map(phrases.DOUBTS_NEXT.match, (around.preface, around.before)))
    doubted = supposed or offered or any(map(phrases.IS_DOUBTED.match, said))
    return doubted and not any(map(phrases.DISCOUNTS.match, said))


def _endorsed_later(around: Surroundings, lead: Surroundings, leading: Strength) -> Strength:
    listed = "_" in lead.before or ("_" in lead.text and phrases.is_label(around.before + around.after))
    outright = _outright(lead, leading) and not lead.preface and not listed
    if phrases.LIMITS.search(around.text if outright else around.after + "".join(around.comments)):
        return Strength.ASIDE
    if not outright and leading is Strength.PLAIN:
        return Strength.ENDORSED
    # Against a definite answer, "Legal is responsible for contracts" endorses Legal for something else.
    own, leads = (_beyond_endorsement(some.after) for some in (around, lead))
    qualified = not phrases.is_neutral(own, phrases.PLAINLY) or any(text.startswith("not ") for text in around.comments)
    if (qualified and not _same_frame(own, leads)) or (leading is Strength.ENDORSED and around.bracketed):
        return Strength.ASIDE
    return leading  # to give one answer and then endorse another is to give two


def _beyond_endorsement(after: str) -> str:
    return after[endorsement.end() :] if (endorsement := phrases.ENDORSES.match(after)) else ""


def _after_report(around: Surroundings, rank: Strength, lead: Surroundings) -> Strength:
    """Rate a mention that follows a mere report, such as "accounts has 980 kg". The answer may be still to come."""
    if phrases.is_neutral(around.preface + around.before + "".join(around.said), besides=lead.text):
        return Strength.REPORTED if "_" in around.text or around.after else rank
    # A candidate that ends its clause is put forward, and one that opens it is being talked about.
    forward = phrases.is_label(around.after + "".join(around.comments))
    if phrases.RECOMMENDS.search(around.text) or (forward and ("_" not in around.text or "but" in around.openers)):
        return Strength.PLAIN if phrases.is_neutral(lead.text) else Strength.ASIDE
    return Strength.REPORTED if forward and {"and", "while", "whereas"} & around.openers else Strength.ASIDE


def _parallel(around: Surroundings, lead: Surroundings) -> bool:
    """Whether a mention is listed bare or in the lead's own words, as a second answer."""
    if ("to ¤" in around.text) != ("to ¤" in lead.text):
        return False  # one has ended and the other has not
    if phrases.is_label(around.text):
        # "45. Port: 54" answers and then cites a record, where "Planning: 45. Port: 54" only cites two.
        return "_" in lead.text or "_" not in around.before or around.openers.isdisjoint(".;")
    if (around.before, around.after) == (lead.before, lead.after) and phrases.is_neutral(around.text, lead.text):
        return True
    return not around.before and not any(around.comments) and _same_frame(around.after, lead.after)


def _same_frame(one: str, other: str) -> bool:
    """Whether two phrases open with the same preposition, as in "45 for planning and 54 for billing"."""
    frame = phrases.FRAMES.match(one)
    return bool(frame and other.startswith(frame[0]))
