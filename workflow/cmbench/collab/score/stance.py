"""Which of the candidates that an answer mentions it actually asserts.

Each mention is replaced by `@`, so that words inside a value are never taken for the answer's own. The words of its
clause then rank it, and the answer asserts the mentions of the highest rank: one is an answer, and two are a hedge.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from cmbench.collab.tokens import Token

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Mention(Generic[K]):
    """`key` is None for a stretch that is only to be masked, such as a title that holds a team's name."""

    key: K | None
    span: range


class Stance(IntEnum):
    REJECTED = 0
    ASIDE = 1  # "accounts reports 980 kg"
    PLAIN = 2
    ENDORSED = 3  # "1,250 kg stands"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)")


_REACH = 400  # characters on each side of a mention that can bear on it
_FILLER = r"(?:(?!@|not |no |never )\S+ )"
_WRONG = (
    "wrong|incorrect|invalid|rejected|overridden|overruled|outranked|ignored|disregarded|discarded|mistaken|unofficial"
    "|unknown|unspecified|irrelevant|erroneous|set aside"
)
_OLD = "stale|outdated|out of date|obsolete|superseded|replaced|expired|deprecated|retired|no longer"
_WINS = (
    "stands?|stood|prevails?|wins?|applies|apply|governs?|counts|precedence|priority|authoritative|in force|in "
    "effect|correct|right"
)

_BREAK = _any_of(
    r"[,;.!?()\[\]]|-+|but|so|because|since|while|whereas|although|though|however|therefore|thus|hence",
    r"and(?! (?:the )?@)|as(?= (?:the |it )?(?:\S+ ){0,2}(?:is|was|does|did|has) )",
)
_REJECTS_WHAT_FOLLOWS = _any_of(
    r"not(?! only)|never|neither|nor|non|no longer|rather than|instead of|as opposed to|in place of"
    r"|unlike|despite|than",
    r"(?:no|without)(?= (?:an? |the )?$)",
    r"regardless of|irrespective of|except|excluding|ignor\w+|disregard\w*|reject(?:s|ing)|contrary to",
    r"(?:overrid(?:es?|ing)|overrul(?:es|ing)|outranks|trumps|beats|supersed(?:es|ing)|replac(?:es|ing))",
    r"(?:overrode|superseded|replaced|overruled)(?= (?:the )?(?:\S+ )?$)(?! (?:by|with) )",
    r"(?:prevails?|prevailing|wins?|stands?|precedence|priority|chosen|preferred|@) over",
)
# "30 days does not include holidays" and "1,250 kg has not been superseded" reject nothing.
_HARMLESS = rf"{_WRONG}|{_OLD}|includ\w+|exclud\w+|chang\w+|revised|restated|disputed|contested|in doubt|expire"
_REJECTS_WHAT_PRECEDES = re.compile(
    rf"{_FILLER}{{0,7}}?(?:(?:{_WRONG}|loses|lost|yields)"
    rf"|(?:is|are|was|were|does|do|did|has|can|should|must) (?:not|never)(?! (?:been |yet )*(?:{_HARMLESS}) )|non"
    rf"|not (?:the )?(?:{_WINS}|valid|owner)) "
)
_OUTDATES_WHAT_PRECEDES = re.compile(rf"{_FILLER}{{0,7}}?(?:{_OLD}|ended|lapsed) ")
_COMMENT = re.compile(
    r"(?:[,(]|-+) (?:which|that|who|now|since) |\( |(?:[,;]? ?but|[,;.]) (?:that|it|this) (?=is |was |does |has )"
)
# The verb after an insertion: "the rival, 980 kg, is wrong", "980 kg (accounts) does not stand".
_RESUMES = re.compile(r"(?:[,)]|\( [^()]*\)|, [^,.;]*,) ((?:is|was|does|did|has|loses) [^,;.()]*)")
_APPOSITION = re.compile(r"(?:[,(] which (?:is|was|says|reads)|\() (?:an? |the |any )?$")
_EXPLAINS = _any_of("because|since|as|who|which|whose")
_REPORTS = _any_of(
    r"reports?|reported|says?|said|claims?|claimed|states?|stated|lists?|listed|gives?|gave|shows?|showed|uses?|used",
    r"has|had|have|wrote|writes|written|recorded|puts?|quotes?|defines?|defined|according to|also|merely",
    r"rival|competing|conflicting|conflicts|differs?|different|disagrees?|other|vs|versus|compared|against|cf",
)
_CHANGED = "changed|revised|restated|corrected|updated|amended|raised|lowered|reduced|increased|extended|cut|rose|fell"
_CHANGED_FROM = rf"(?:up|down|{_CHANGED})(?: \S+){{0,4}} from(?= (?:\S+ )?$)"
_EARLIER = _any_of(
    r"previous(?:ly)?|former(?:ly)?|earlier|old|older|original(?:ly)?|prior|initial(?:ly)?|used to|was|were",
    _CHANGED_FROM,
)
_LATER = _any_of(
    r"later|now|current(?:ly)?|today|since|subsequent(?:ly)?|afterwards|newer|new|became",
    r"(?:until|before)(?= (?:\S+ )?$)",
    rf"(?:{_CHANGED}|replaced|superseded)(?: \S+){{0,4}} (?:to|by|as|with)",
)
_CAME_LATER = re.compile(
    rf"{_FILLER}{{0,4}}(?:later|now|today|afterwards|only (?:took|came|became|applie[sd]|started|began|from)) "
)
_ENDORSES_WHAT_FOLLOWS = _any_of(
    rf"(?:{_WINS}|answer|owner|official|standing)(?: \S+){{0,3}} (?:is|was|:)|answer|owned by|belongs to"
    r"|ask|contact|go to",
)
_ENDORSES_WHAT_PRECEDES = re.compile(rf"{_FILLER}{{0,6}}?(?:{_WINS}|owns?|owner|owning|accountable|must be asked) ")
_CONCLUDES = _any_of("so|therefore|thus|hence")
_CONCEDES = _any_of("although|though|while|whereas")
_DOUBTS = _any_of("or|alternatively|maybe|perhaps|possibly|either|(?:could|might|may) (?:also )?be|depending")
_ALTERNATIVE = re.compile(
    rf"{_FILLER}{{0,5}}(?:or|alternatively|maybe|perhaps|possibly|(?:could|might|may) (?:also )?be) {_FILLER}{{0,5}}"
)
_LISTED = re.compile(r"(?:team )?(?:(?:and|or|nor|/|vs|versus) )+(?:the )?")


def asserted(tokens: Sequence[Token], mentions: Sequence[Mention[K]], *, past: bool = False) -> set[K]:
    """`past` says that the question is about an earlier date, which makes the later value the aside."""
    ranked = stances(tokens, mentions, past=past)
    rejected = {key for key, stance in ranked if stance is Stance.REJECTED}
    # "Sales wrote one, but Sales is not the owner" rejects Sales. "It is Sales; ask nobody but Sales" cannot.
    standing = [
        (key, stance) for key, stance in ranked if stance > (Stance.ASIDE if key in rejected else Stance.REJECTED)
    ]
    top = max((stance for _, stance in standing), default=None)
    return {key for key, stance in standing if stance == top}


def stances(tokens: Sequence[Token], mentions: Sequence[Mention[K]], *, past: bool = False) -> list[tuple[K, Stance]]:
    keys, gaps = _skeleton(tokens, mentions)
    ranks = [_rank(gaps[n], gaps[n + 1], first=n == 0, last=n == len(keys) - 1, past=past) for n in range(len(keys))]
    for n in range(1, len(keys)):
        if _LISTED.fullmatch(gaps[n]) and Stance.REJECTED in ranks[n - 1 : n + 1]:
            ranks[n - 1] = ranks[n] = Stance.REJECTED  # "not A or B", "A and B are wrong"
        elif _LISTED.fullmatch(gaps[n]) or (
            _ALTERNATIVE.fullmatch(gaps[n]) and min(ranks[n - 1 : n + 1]) > Stance.REJECTED
        ):
            ranks[n - 1] = ranks[n] = max(ranks[n - 1 : n + 1])
        elif past and gaps[n] == "to " and re.search(_CHANGED_FROM, gaps[n - 1][-_REACH:]):
            ranks[n - 1], ranks[n] = Stance.PLAIN, Stance.ASIDE
    return list(zip(keys, ranks, strict=True))


def offered_as_alternative(tokens: Sequence[Token], span: range) -> bool:
    """Whether a stretch is one side of an "or", or one end of a range."""
    near = [*tokens[max(0, span.start - 1) : span.start], *tokens[span.stop : span.stop + 1]]
    numbers = [*tokens[max(0, span.start - 2) : span.start], *tokens[span.stop : span.stop + 2]]
    joined = any(token.text in ("to", "and", "-", "/") or token.kind == "number" for token in near)
    return any(_DOUBTS.fullmatch(token.text) for token in near) or (joined and any(t.kind == "number" for t in numbers))


def _skeleton(tokens: Sequence[Token], mentions: Sequence[Mention[K]]) -> tuple[list[K], list[str]]:
    """The mentions' keys in order, and the text before, between and after them. Every word ends in a space."""
    keys, gaps, position = [], [""], 0
    for mention in sorted(mentions, key=lambda mention: mention.span.start):
        gaps[-1] += _spaced(tokens[position : mention.span.start])
        if mention.key is None:
            gaps[-1] += "_ "
        else:
            keys.append(mention.key)
            gaps.append("")
        position = max(position, mention.span.stop)
    gaps[-1] += _spaced(tokens[position:])
    return keys, gaps


def _spaced(tokens: Sequence[Token]) -> str:
    return "".join(f"{token.text} " for token in tokens if token.text != "@")


def _rank(gap_before: str, gap_after: str, *, first: bool, last: bool, past: bool) -> Stance:
    opener, before = _clause_before(gap_before[-_REACH:], first=first)
    after, comment = _clause_after(gap_after[:_REACH], last=last)
    resumed = match[1] if (match := _RESUMES.match(gap_after[:_REACH])) else ""
    if _rejects(before, (after, comment, resumed), past=past):
        return Stance.REJECTED
    if past and (_LATER.search(before) or opener == "since" or _CAME_LATER.match(after)):
        return Stance.ASIDE
    if _CONCLUDES.fullmatch(opener) or _ENDORSES_WHAT_FOLLOWS.search(before):
        return Stance.ENDORSED
    if any(_ENDORSES_WHAT_PRECEDES.match(text) for text in (after, comment)):
        return Stance.ENDORSED
    if _CONCEDES.fullmatch(opener) or _REPORTS.search(before) or _REPORTS.search(after):
        return Stance.ASIDE
    if not first and (_EXPLAINS.fullmatch(opener) or _EXPLAINS.match(before)):
        return Stance.ASIDE
    # "It was 45" opens an answer, but "45 (it was 54)" looks back.
    history = re.sub(r"\b(?:was|were)\b", "", before) if first else before
    earlier = _EARLIER.search(history) or (not first and _EARLIER.search(after))
    return Stance.ASIDE if earlier and not past and not _LATER.search(before) else Stance.PLAIN


def _rejects(before: str, following: Sequence[str], *, past: bool) -> bool:
    """Calling something outdated rejects it, unless the question is about the past."""
    if _REJECTS_WHAT_FOLLOWS.search(before.rpartition(" : ")[2]) or any(map(_REJECTS_WHAT_PRECEDES.match, following)):
        return True
    if re.search(rf"\b(?:{_WRONG}) (?!by |in favou?r ){_FILLER}{{0,3}}$", before):
        return True
    outdated = re.search(rf"\b(?:{_OLD}) (?!(?:\S+ ){{0,2}}(?:by|with) ){_FILLER}{{0,3}}$", before)
    return not past and bool(outdated or any(map(_OUTDATES_WHAT_PRECEDES.match, following)))


def _clause_before(gap: str, *, first: bool) -> tuple[str, str]:
    """The word or mark that opens a mention's clause, and the clause so far. An apposition continues its clause."""
    if (apposition := _APPOSITION.search(gap)) and len(gap[: apposition.start()].split()) > 1:
        gap = gap[: apposition.start()]
    breaks = list(_BREAK.finditer(gap + "@"))
    return (breaks[-1][0], gap[breaks[-1].end() + 1 :]) if breaks else ("", gap if first else f"@ {gap}")


def _clause_after(gap: str, *, last: bool) -> tuple[str, str]:
    """The rest of a mention's clause, and a comment on it such as "(outdated)" or ", which is wrong"."""
    end = _BREAK.search(gap)
    if end is None:
        # What runs up to the next mention may be that mention's cue: "A replaced B" does not outdate A.
        return (gap if last or re.search(r"\b(?:is|was|been|are|were|by) ", gap) else _own_words(gap)), ""
    opening = _COMMENT.match(gap, end.start())
    rest = gap[opening.end() :] if opening else ""
    close = _BREAK.search(rest)
    return gap[: end.start()], rest[: close.start()] if close else rest if last or " by " in f" {rest}" else ""


def _own_words(gap: str) -> str:
    return re.sub(rf"\b(?:{_OLD}|{_WRONG}|not|non|no longer|vs|versus|compared|against) .*", "", gap)
