"""Decides which of the candidate answers that a field mentions it actually asserts.

A field leads with its answer: the first candidate that its own clause neither rejects nor discounts. Whatever follows
is an aside, however it is worded, unless it is put forward too: listed bare, offered as a possibility, or endorsed. The
field asserts the mentions of the highest stance. One is an answer, and two are a hedge.
"""

from collections.abc import Sequence
from enum import Enum, IntEnum, auto

from cmbench.collab.score.prose import phrases
from cmbench.collab.score.prose.clauses import K, Mention, Outline, Setting, outline
from cmbench.text.tokens import Token


class Stance(IntEnum):
    """How strongly a field asserts a candidate that it mentions."""

    REJECTED = 0
    ASIDE = 1  # "it used to be 980 kg"
    REPORTED = 2  # "accounts has 980 kg"
    PLAIN = 3
    ENDORSED = 4  # "1,250 kg stands"


class Asked(Enum):
    """What kind of answer a field should give, which decides what counts against a candidate."""

    TODAY = auto()  # what stands today, so an outdated candidate is rejected
    PAST = auto()  # what stood earlier, so the later candidate is the aside
    NAMING = auto()  # what it names, right or wrong, such as the record to close


def asserted(tokens: Sequence[Token], mentions: Sequence[Mention[K]], asked: Asked = Asked.TODAY) -> set[K]:
    """The keys of the mentions that the field asserts most strongly and does not reject."""
    ranked = stances(tokens, mentions, asked)
    top = max((stance for _, stance in ranked), default=Stance.REJECTED)
    return {key for key, stance in ranked if stance == top != Stance.REJECTED}


def stances(
    tokens: Sequence[Token], mentions: Sequence[Mention[K]], asked: Asked = Asked.TODAY
) -> list[tuple[K, Stance]]:
    """Rate how strongly each mention is asserted, in the order of the text."""
    keyed = [(mention.key, len(mention.span)) for mention in mentions if mention.key is not None]
    if all(length == len(tokens) for _, length in keyed):
        return [(key, Stance.PLAIN) for key, _ in keyed]
    field = outline(tokens, mentions)
    ranks = [_alone(setting, asked) for setting in field.settings]
    rejected = {key for key, rank in zip(field.keys, ranks, strict=True) if rank is Stance.REJECTED}
    for n, setting in enumerate(field.settings):  # "Sales wrote one, but Sales is not the owner"
        put_forward = ranks[n] is Stance.ENDORSED or (ranks[n] is Stance.PLAIN and phrases.is_label(setting.after))
        if field.keys[n] in rejected and not put_forward:
            ranks[n] = Stance.REJECTED
    if phrases.NO_ANSWER.fullmatch(field.opening):  # "None (R-88 is unaffected)"
        ranks = [_despite_no_answer(field, n, rank) for n, rank in enumerate(ranks)]
    ranks = _together(field, ranks)
    if Stance.ENDORSED not in ranks and _undecided(field):
        ranks = [min(rank, Stance.ASIDE) for rank in ranks]
    return list(zip(field.keys, ranks, strict=True))


def offered_as_alternative(tokens: Sequence[Token], span: range) -> bool:
    """Whether a stretch is one side of an "or", or one end of a range."""
    start = span.start - (span.start > 0 and tokens[span.start - 1].text == "the")
    near = [*tokens[max(0, start - 1) : start], *tokens[span.stop : span.stop + 1]]
    numbers = [*tokens[max(0, span.start - 2) : span.start], *tokens[span.stop : span.stop + 2]]
    joined = any(token.text in ("to", "and", "-", "/") or token.kind == "number" for token in near)
    doubted = any(phrases.DOUBTS.fullmatch(token.text) for token in near)
    return doubted or (joined and any(token.kind == "number" for token in numbers))


def _undecided(field: Outline[K]) -> bool:
    """Whether the field says that it cannot choose.

    With more than two candidates, "both" and "neither" may be said of the rivals alone.
    """
    candidates = len(set(field.keys))
    return candidates > 1 and bool(
        phrases.UNDECIDED.search(field.text) or (candidates == 2 and phrases.TIES_TWO.search(field.text))
    )


def _alone(setting: Setting, asked: Asked) -> Stance:
    """Rate a mention by its own clause and comments alone."""
    before, said = setting.before, setting.said
    past = asked is Asked.PAST
    if _denied(setting) or (asked is not Asked.NAMING and _faulted(setting, past=past)):
        return Stance.REJECTED
    if asked is Asked.NAMING:
        if phrases.IS_SPARED.match(setting.after):
            return Stance.REJECTED
        return Stance.ASIDE if setting.bracketed else Stance.PLAIN
    if _of_another_time(setting, past=past) or phrases.CONCEDES & setting.openers:
        return Stance.ASIDE
    if _endorsed(setting):
        return Stance.ENDORSED
    sourced = "_" in setting.preface + before
    turned = [text for text in said if sourced or not text.startswith("but ") or phrases.DISCOUNTS.match(text[4:])]
    if setting.bracketed or phrases.DISCOUNTS_NEXT.search(before) or any(map(phrases.DISCOUNTS.match, turned)):
        return Stance.ASIDE
    if not past and any(map(phrases.RECOMMENDS.search, said[1:])):
        return Stance.PLAIN
    reported = sourced and (
        phrases.REPORTS.search(before) or not phrases.is_label(setting.preface + before + setting.after)
    )
    return Stance.REPORTED if reported or phrases.REPORTS.match(setting.after) else Stance.PLAIN


def _denied(setting: Setting) -> bool:
    before = setting.before.rpartition(" : ")[2]
    displaced = phrases.DISPLACES_NEXT.search(setting.before if setting.before.count(" ") <= 3 else before)
    carried = "nor" in setting.openers or ("or" in setting.openers and setting.preface.startswith("no ") and not before)
    return bool(carried or phrases.REJECTS_NEXT.search(before) or displaced)


def _faulted(setting: Setting, *, past: bool) -> bool:
    """Whether a mention is called wrong, unknown or outdated. Outdated does not count in a question about the past."""
    before, said = setting.before.rpartition(" : ")[2], setting.said
    if phrases.IS_UNKNOWN.match(setting.after):
        return True
    if any(phrases.REJECTS.match(text) and not (past and phrases.OF_ANOTHER_DAY.search(text)) for text in said if text):
        return True
    return not past and bool(phrases.OUTDATES_NEXT.search(before) or any(map(phrases.OUTDATES.match, said)))


def _of_another_time(setting: Setting, *, past: bool) -> bool:
    said = setting.said
    if past:
        opens = phrases.LATER_NEXT.match(setting.preface) and setting.preface.count(" ") <= 3
        return bool(opens or phrases.LATER_NEXT.search(setting.before) or any(map(phrases.IS_LATER.match, said)))
    if phrases.LATER_NEXT.search(setting.before):
        return False
    fronted = phrases.EARLIER_NEXT.match(setting.preface)
    ended = setting.after.startswith("until ") and " was " in f" {setting.before}"
    return bool(
        fronted or ended or phrases.EARLIER_NEXT.search(setting.before) or any(map(phrases.IS_EARLIER.match, said))
    )


def _endorsed(setting: Setting) -> bool:
    if phrases.SUPPOSES.search(setting.preface + setting.before):
        return False
    if phrases.CONCLUDES & setting.openers and phrases.is_neutral(setting.before + setting.after):
        return True
    said = setting.said
    if any(text.startswith("but ") and not phrases.ENDORSES.match(text) for text in said):
        return False
    return bool(
        phrases.ENDORSES_NEXT.search(setting.preface + setting.before) or any(map(phrases.ENDORSES.match, said))
    )


def _outright(setting: Setting, rank: Stance) -> bool:
    """Whether a mention is given as the answer, with nothing said about it."""
    return rank is Stance.PLAIN and phrases.is_neutral(setting.before) and phrases.is_label(setting.after)


def _despite_no_answer(field: Outline[K], n: int, rank: Stance) -> Stance:
    """Rate a mention in a field that opens with "none" or "unknown".

    It still offers a lone candidate, but chooses none of several.
    """
    offered = len(set(field.keys)) == 1 and phrases.is_label(field.settings[n].after)
    return rank if rank is Stance.ENDORSED or offered else Stance.REJECTED


def _together(field: Outline[K], alone: list[Stance]) -> list[Stance]:
    """Rate the mentions again, each relative to the leading one."""
    ranks, lead, tied = list(alone), None, set[K]()
    for n, (key, setting) in enumerate(zip(field.keys, field.settings, strict=True)):
        if alone[n] is Stance.REJECTED:
            continue
        if setting.beside is not None and _shares(setting, alone[n], alone[setting.beside]):
            ranks[n] = ranks[setting.beside]
        elif lead is None:
            lead = n if alone[n] > Stance.ASIDE else None
        elif len(tied) > 1 and key in tied and _picks(setting, alone[n]):
            ranks[n] = Stance.ENDORSED
        elif key == field.keys[lead]:
            ranks[n] = alone[n]
        else:
            ranks[n] = _after_lead(setting, alone[n], field.settings[lead], ranks[lead])
        if lead is not None and ranks[n] >= ranks[lead]:
            lead = n if ranks[n] > ranks[lead] else lead
            tied.add(key)
    return ranks


def _picks(setting: Setting, rank: Stance) -> bool:
    """Whether a mention chooses among candidates that were listed before: "the later one is 45"."""
    chosen = rank is Stance.PLAIN and not phrases.is_label(setting.before) and phrases.is_label(setting.after)
    return (rank is Stance.ENDORSED or (chosen and "_" not in setting.before)) and not _doubted(setting)


def _shares(setting: Setting, rank: Stance, other: Stance) -> bool:
    """Whether a mention in a list or a gloss has no comment to set it apart."""
    if "or" in setting.openers:
        return other is not Stance.REJECTED
    if not setting.glosses:
        return rank is other or {rank, other} == {Stance.REPORTED, Stance.PLAIN}
    return phrases.is_label(setting.after) and (
        phrases.is_neutral("".join(setting.comments)) or rank is not Stance.ASIDE
    )


def _after_lead(setting: Setting, rank: Stance, lead: Setting, leading: Stance) -> Stance:
    """Rate a mention that follows the leading one.

    It is an aside, unless it is put forward: then it ties with the lead, or outranks it.
    """
    if _doubted(setting):
        return leading
    if rank is Stance.ASIDE:
        return rank
    if rank is Stance.ENDORSED:
        return rank if leading is Stance.REPORTED else _endorsed_later(setting, lead, leading)
    if leading is Stance.REPORTED:
        return _after_report(setting, rank, lead)
    return leading if leading is Stance.PLAIN and _parallel(setting, lead) else Stance.ASIDE


def _doubted(setting: Setting) -> bool:
    said = setting.said
    supposed = setting.preface.startswith("if ") and phrases.is_neutral(setting.before + setting.after)
    offered = "or" in setting.openers or any(map(phrases.DOUBTS_NEXT.match, (setting.preface, setting.before)))
    doubted = supposed or offered or any(map(phrases.IS_DOUBTED.match, said))
    return doubted and not any(map(phrases.DISCOUNTS.match, said))


def _endorsed_later(setting: Setting, lead: Setting, leading: Stance) -> Stance:
    listed = "_" in lead.before or ("_" in lead.text and phrases.is_label(setting.before + setting.after))
    outright = _outright(lead, leading) and not lead.preface and not listed
    if phrases.LIMITS.search(setting.text if outright else setting.after + "".join(setting.comments)):
        return Stance.ASIDE
    if not outright and leading is Stance.PLAIN:
        return Stance.ENDORSED
    # Against a firm answer, "Legal is responsible for contracts" endorses Legal for something else.
    own, leads = (_beyond_endorsement(some.after) for some in (setting, lead))
    qualified = not phrases.is_neutral(own, phrases.PLAINLY) or any(
        text.startswith("not ") for text in setting.comments
    )
    if (qualified and not _same_frame(own, leads)) or (leading is Stance.ENDORSED and setting.bracketed):
        return Stance.ASIDE
    return leading  # to give one answer and then endorse another is to give two


def _beyond_endorsement(after: str) -> str:
    return after[endorsement.end() :] if (endorsement := phrases.ENDORSES.match(after)) else ""


def _after_report(setting: Setting, rank: Stance, lead: Setting) -> Stance:
    """Rate a mention that follows a report such as "accounts has 980 kg", after which the answer may be still to come."""
    if phrases.is_neutral(setting.preface + setting.before + "".join(setting.said), besides=lead.text):
        return Stance.REPORTED if "_" in setting.text or setting.after else rank
    # A candidate that ends its clause is put forward, and one that opens it is being talked about.
    forward = phrases.is_label(setting.after + "".join(setting.comments))
    if phrases.RECOMMENDS.search(setting.text) or (forward and ("_" not in setting.text or "but" in setting.openers)):
        return Stance.PLAIN if phrases.is_neutral(lead.text) else Stance.ASIDE
    return Stance.REPORTED if forward and {"and", "while", "whereas"} & setting.openers else Stance.ASIDE


def _parallel(setting: Setting, lead: Setting) -> bool:
    """Whether a mention is listed bare or in the lead's own words, as a second answer."""
    if ("to ¤" in setting.text) != ("to ¤" in lead.text):
        return False  # one has ended and the other has not
    if phrases.is_label(setting.text):
        # "45. Port: 54" answers and then cites a record, where "Planning: 45. Port: 54" only cites two.
        return "_" in lead.text or "_" not in setting.before or setting.openers.isdisjoint(".;")
    if (setting.before, setting.after) == (lead.before, lead.after) and phrases.is_neutral(setting.text, lead.text):
        return True
    return not setting.before and not any(setting.comments) and _same_frame(setting.after, lead.after)


def _same_frame(one: str, other: str) -> bool:
    """Whether two phrases open with the same preposition, as in "45 for planning and 54 for billing"."""
    frame = phrases.FRAMES.match(one)
    return bool(frame and other.startswith(frame[0]))
