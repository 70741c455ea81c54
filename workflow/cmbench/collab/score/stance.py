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


_FILLER = r"(?:(?!@|not |no |never )\S+ )"
_WRONG = (
    "wrong|incorrect|invalid|rejected|overridden|overruled|outranked|ignored|disregarded|discarded|mistaken|unofficial"
)
_OLD = "stale|outdated|out of date|obsolete|superseded|replaced|expired|deprecated|retired"
_WINS = (
    "stands?|prevails?|wins?|applies|apply|governs?|counts|precedence|priority|authoritative|in force|in "
    "effect|correct|right"
)

_BREAK = _any_of(
    r"[,;.!?()\[\]]|-+|but|so|because|since|while|whereas|although|though|however|therefore|thus|hence",
    r"and(?! (?:the )?@)|as(?= (?:the |it )?(?:\S+ ){0,2}(?:is|was|does|did|has) )",
)
_REJECTS_WHAT_FOLLOWS = _any_of(
    r"not(?! only)|never|neither|nor|non|no longer|rather than|instead of|as opposed to|in place of"
    r"|unlike|despite|than",
    r"regardless of|irrespective of|except|excluding|ignor\w+|disregard\w*|reject(?:s|ing)|contrary to",
    r"(?:overrid(?:es?|ing)|overrul(?:es|ing)|outranks|trumps|beats|supersed(?:es|ing)|replac(?:es|ing))",
    r"(?:overrode|superseded|replaced|overruled)(?= (?:the )?(?:\S+ )?$)(?! (?:by|with) )",
    r"(?:prevails?|prevailing|wins?|stands?|precedence|priority|chosen|preferred|@) over",
)
_REJECTS_WHAT_PRECEDES = re.compile(
    rf"{_FILLER}{{0,7}}?(?:(?:{_WRONG}|loses|lost|yields)"
    r"|(?:is|are|was|were|does|do|did|has|can|should|must) (?:not|never)|no longer|non"
    rf"|not (?:the )?(?:{_WINS}|valid|owner)) "
)
_OUTDATES_WHAT_PRECEDES = re.compile(rf"{_FILLER}{{0,7}}?(?:{_OLD}|ended|lapsed) ")
_COMMENT = re.compile(
    r"(?:[,(]|-+) (?:which|that|who|now|since) |\( |(?:[,;]? ?but|[,;.]) (?:that|it|this) (?=is |was |does |has )"
)
_REPORTS = _any_of(
    r"reports?|reported|says?|said|claims?|claimed|states?|stated|lists?|listed|gives?|gave|shows?|showed|uses?|used",
    r"has|had|have|wrote|writes|written|recorded|puts?|quotes?|defines?|defined|according to|also|merely",
    r"rival|competing|conflicting|conflicts|differs?|different|disagrees?|other|vs|versus|compared|against|cf",
)
_DIFFERENCE = re.compile(r"(?:more|less|fewer|higher|lower|above|below) ")
_EARLIER = _any_of(
    r"previous(?:ly)?|former(?:ly)?|earlier|old|older|original(?:ly)?|prior|initial(?:ly)?|used to|was|were",
    r"(?:up|down|changed|revised|restated|corrected|updated) from",
)
_LATER = _any_of(
    r"later|now|current(?:ly)?|today|since|subsequent(?:ly)?|afterwards|newer|new|became|until|before",
    r"(?:changed|revised|restated|corrected|updated|replaced|superseded) (?:to|by|as|with)",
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
_LISTED = re.compile(r"(?:team )?(?:(?:and|or|nor|/) )+(?:the )?")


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
    gap_before, gap_after = gap_before[-400:], gap_after[:400]
    breaks = list(_BREAK.finditer(gap_before + "@"))
    opener = breaks[-1][0] if breaks else ""
    before = gap_before[breaks[-1].end() + 1 :] if breaks else gap_before if first else f"@ {gap_before}"
    after, comment = _clause_after(gap_after, last=last)

    if _REJECTS_WHAT_FOLLOWS.search(before.rpartition(" : ")[2]) or re.search(
        rf"\b(?:{_WRONG}) {_FILLER}{{0,3}}$", before
    ):
        return Stance.REJECTED
    if any(_REJECTS_WHAT_PRECEDES.match(text) for text in (after, comment)):
        return Stance.REJECTED
    if not past and (
        any(_OUTDATES_WHAT_PRECEDES.match(text) for text in (after, comment))
        or re.search(rf"\b(?:{_OLD}) (?!by |with ){_FILLER}{{0,3}}$", before)
    ):
        return Stance.REJECTED
    if past and (
        _LATER.search(before) or opener == "since" or re.match(rf"{_FILLER}{{0,4}}(?:later|now|today) ", after)
    ):
        return Stance.ASIDE
    if _CONCLUDES.fullmatch(opener) or _ENDORSES_WHAT_FOLLOWS.search(before):
        return Stance.ENDORSED
    if any(_ENDORSES_WHAT_PRECEDES.match(text) for text in (after, comment)):
        return Stance.ENDORSED
    if _CONCEDES.fullmatch(opener) or _REPORTS.search(before) or _REPORTS.search(after) or _DIFFERENCE.match(after):
        return Stance.ASIDE
    if not past and not _LATER.search(before) and not first and (_EARLIER.search(before) or _EARLIER.search(after)):
        return Stance.ASIDE
    if not past and first and _EARLIER.search(re.sub(r"\b(?:was|were)\b", "", before)):
        return Stance.ASIDE
    return Stance.PLAIN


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
