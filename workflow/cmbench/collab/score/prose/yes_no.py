"""Reads answers that are neither a name nor a value: yes or no, whether an entry is stale, and which rule decided."""

import re
from collections.abc import Callable
from functools import lru_cache

from cmbench.collab.score.prose.assertions import Strength, rate_mentions
from cmbench.collab.score.prose.clauses import Mention
from cmbench.text.tokens import tokenize

_STALE = (
    r"stale|outdated|out of date|obsolete|superseded|overridden|overruled|replaced"
    r"|differs?|different|difference|conflicts?|diverges?"
)
_CURRENT = (
    r"(?:current|valid|fresh|in force|correct|accurate)(?= ?$| (?:and|as|with|today|because|since|any)\b)"
    r"|up to date|matches|match|equals?|agrees?|identical|consistent|same|stands"
)
_COMPARES = re.compile(r"differ|conflict|diverge|match|equal|agree|identical|consistent|same")
_OPENING = {"yes": True, "true": True, "it is": True, "no": False, "nope": False, "false": False, "it is not": False}
_UNSURE = re.compile(
    r"\b(?:yes (?:or|and|/) no|no (?:or|and|/) yes|true (?:or|/) false|maybe|perhaps|possibly|unclear|unsure|unknown"
    r"|not sure|may or may not|(?:might|may|could) be|depends|whether|either|can not (?:tell|say"
    r"|determine|be determined))\b"
)


def _folded(text: str) -> str:
    return " ".join(token.text for token in tokenize(text))


def says_yes(answer: str | None) -> bool | None:
    """The yes or no that an answer opens with, or None if it has none or its first clause doubts it."""
    text = _folded(answer or "")
    opening = re.match(
        r"(?:(?:the )?answer (?:is|:) )?(yes|true|false|no(?= ?$| \W| (?:it|the|they|because)\b))\b", text
    )
    return _OPENING[opening[1]] if opening and not _UNSURE.search(re.split(r"[;.!(]", text)[0]) else None


def says_stale(answer: str | None, names_another_team: Callable[[str], bool]) -> bool | None:
    """Whether an answer says that the entry is stale, or None if it says neither, both, or that it cannot tell."""
    clauses = [
        c.strip() for c in re.split(r"[,;:.!?()]| - | (?:but|because|since|so|although) ", _folded(answer or ""))
    ]
    clauses = [clause for clause in clauses if clause and clause != "answer"]
    # In the reason that follows a plain yes or no, these words seldom doubt it.
    unsure = _UNSURE.search(" ".join(clauses[:2]))
    if not clauses or (unsure and not (clauses[0] in _OPENING and unsure[0] in ("whether", "either", "unknown"))):
        return None
    opening = re.match(
        r"(?:the answer is )?(yes|true|false|no(?=$| (?:it|the|its|they|their|not|this|that)\b))\b", clauses[0]
    )
    about_it = [clause for clause in clauses if not _about_another(clause, names_another_team)]
    spoken = [verdicts for clause in about_it if (verdicts := _verdicts(clause))]
    if opening:
        # "Yes, it is still current" says what it means in words.
        stated = {_OPENING[opening[1]]}
        explained = len(clauses) > 1 and re.match(r"(?:it|this|that|still|not)\b", clauses[1]) and _verdicts(clauses[1])
        qualified = re.search(r"\b(?:but|neither|none|nothing)\b", _folded(answer or ""))
        if explained and not qualified and clauses[1] in about_it and stated not in spoken:
            stated = explained
    elif closing := [_OPENING[clause] for clause in clauses if clause in _OPENING]:
        stated = set(closing)
    else:
        direct = [
            _verdicts(clause) for clause in about_it if re.search(r"\bstale\b|^it is (?:current|not current)", clause)
        ]
        stated = (direct or spoken or [set()])[0]
    return next(iter(stated)) if len(stated) == 1 else None


def _about_another(clause: str, names_another_team: Callable[[str], bool]) -> bool:
    """Whether a verdict is on another team's entry. A comparison holds from either side."""
    verdict = re.search(rf"\b(?:{_STALE}|{_CURRENT})\b", clause)
    subject = re.sub(r"\bit\b", "", clause[: verdict.start()]) if verdict else ""
    return bool(verdict and not _COMPARES.match(verdict[0]) and names_another_team(subject))


def _verdicts(clause: str) -> set[bool]:
    """The clause's first verdict, and any other that it offers with "or"."""
    found, position, negated = set[bool](), 0, False
    for match in re.finditer(rf"\b(?:(?P<stale>{_STALE})|{_CURRENT})\b", clause):
        before = clause[position : match.start()]
        if found and before.strip() not in ("or", "or not"):
            break
        negated = negated or bool(re.search(r"\b(?:not|no|never|neither|non)\b", before))
        found.add(bool(match["stale"]) != negated)
        position = match.end()
    return set() if re.search(r"\bor not$", clause) else found


_CLAUSES = {
    "rival": r"non own\w+|other than the own\w+|(?:is|are) not (?:the )?own(?:er|ing)|(?:does|do) not own",
    "ownership": r"owners?|ownership|owning|owns|owned"
    r"|(?:accountable|responsible|authoritative) (?:team|role|department)|catalog(?:ue)?(?= (?:\S+ ){0,8}authoritative)"
    r"|team (?:that is |which is )?(?:accountable|responsible|in charge)|stewards?",
    "recency": r"newe(?:st|r)|late(?:st|r)|most recent(?:ly)?|more recent|recency|last writ\w+|highest version",
}
_CLAUSE = re.compile("|".join(rf"(?<!\S)(?P<{name}>{pattern})(?!\S)" for name, pattern in _CLAUSES.items()))
_WINS_NEXT = re.compile(r"(?: (?!not|never|so|and)\w+){0,3} (?:wins?|prevails?|stands?|takes? precedence)\b")


@lru_cache(maxsize=2048)
def names_clause(rule: str | None, clause: str) -> bool:
    """Whether a rule names `ownership` or `recency` as what decided. Quoting the whole policy names both."""
    tokens, text = tokenize(rule or ""), _folded(rule or "")
    matches = list(_CLAUSE.finditer(text))
    # Each mention is its own candidate: "the owner decides, if there is no other owner" rejects only the second.
    spans = [range(text.count(" ", 0, m.start()), text.count(" ", 0, m.end()) + 1) for m in matches]
    mentions = [Mention(span, span) for span in spans]
    ranks = [strength for _, strength in rate_mentions(tokens, mentions)]
    if any(m.lastgroup == "rival" and _WINS_NEXT.match(text, m.end()) for m in matches[:1]):
        return False
    # To set a record aside because its team is not the owner is to decide by ownership.
    held = [
        m for m, rank in zip(matches, ranks, strict=True) if rank is not Strength.REJECTED or m.lastgroup == "rival"
    ]
    named = ["recency" if match.lastgroup == "recency" else "ownership" for match in held]
    if clause not in named:
        return False
    if {"ownership", "recency"} <= set(named):
        first, second = sorted((held[named.index(name)] for name in ("ownership", "recency")), key=lambda m: m.start())
        between = text[first.end() : second.start()]
        if re.search(r"\b(?:or|either)\b", between) and not re.search(r"\bown\w*|\bwithin\b", between):
            return False
        if clause == "ownership" and first.lastgroup == "recency":
            # "The owner's newest record" is the rule. "The newest wins, and the owner breaks ties" is another.
            decided = re.search(r"\b(?:wins?|prevails?|stands?|first|then)\b", between)
            return not decided or bool(re.search(r"\b(?:within|same team)\b", text[: second.start()]))
    return True
