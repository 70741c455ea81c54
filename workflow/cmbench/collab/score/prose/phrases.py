"""Patterns for the words with which a reply rejects, doubts, reports or endorses a candidate.

The ways to explain a rival away are endless, so they are not listed. What is listed is short and closed: the words that
say nothing about a candidate, and those that reject, doubt or endorse one. A pattern that ends in `_NEXT` reads the
words before a mention, and its namesake reads the words after it or a comment on it.
"""

import re

from cmbench.text.tokens import words

_LABELS = words("""
@ _ # ¤ , : / - = ~ % + & a an the its their of in on at to for from by as per via under according and about roughly
team teams department dept s definition definitions figure figures count rate value number total entry entries record
records version document doc source page edge episode fact node id uuid row line one concept wiki memory valid effective
dated written created recorded reported issued since onwards plus including also well see any
""")
_REPORTS = (
    "reports?|reported|says?|said|claims?|claimed|states?|stated|lists?|listed|gives?|gave|shows?|showed|uses?|used"
    "|has|had|have|wrote|writes|records|recorded|puts?|quotes?|defines?|defined|counts|counted|holds?|calls|found"
)
_NEUTRAL = _LABELS | words(re.sub(r"(\w+)s\?", r"\1 \1s", _REPORTS).replace("|", " "))
_NEUTRAL |= words("it is are was were be that this there too means i then")


def is_label(text: str) -> bool:
    """Whether some words only say what a candidate is and where it comes from, with no verb."""
    return _LABELS.issuperset(text.split())


def is_neutral(text: str, besides: str = "") -> bool:
    """Whether some words at most report a candidate, apart from those `besides`."""
    return _NEUTRAL.issuperset(set(text.split()) - set(besides.split()))


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)")


_WORD = r"(?:(?!@ |not |no |never |would )\S+ )"
_LABEL = rf"(?:(?:{'|'.join(map(re.escape, sorted(_LABELS - {'@'})))}) )"
_BE = "is|are|was|were|has|have|had|been|be|being|remains?|stays?"
# What may come between a subject and the word that judges it.
_LINK = rf"(?:{_LABEL}|(?:but|{_BE}|now|since|later|still|then|therefore|thus|already|\w+ly|should|must|can|that|it) )"
_WRONG = (
    "wrong|incorrect|invalid(?! at)|rejected|overridden|overruled|outranked|ignored|disregarded|discarded|mistaken"
    "|unofficial|irrelevant|erroneous|set aside"
)
_OLD = (
    "stale|outdated|out of date|obsolete|superseded|replaced|expired(?! at)|deprecated|retired|withdrawn|lapsed|ended"
    "|invalidated"
)
_WINS = (
    "stands?|stood|prevails?|prevailed|prevailing|wins?|applies|apply|applied|governs?|(?:takes? |took )?(?:precedence"
    "|priority)|authoritative|in force|in effect|correct|right|binding|official|final say"
)
_OWNS = "owns|own(?= (?:it|the|this|that|#) )|owner|owning|accountable|responsible"
_DEFEATS = (
    r"overrid(?:es?|ing)|overrode|overrul(?:es?|ing)|outranks?|trumps?|beats?|supersed(?:es?|ing)|replac(?:es?|ing)"
    r"|displac(?:es?|ing)|(?:prevails?|prevailing|wins?|stands?|precedence|priority|chosen|preferred|say) over"
)
_COMPARES = r"match\w*|agree|differ|same|identical|consistent|equal"
_CHANGED = "changed|revised|restated|corrected|updated|amended|raised|lowered|reduced|increased|extended|cut|rose|fell"
# "30 days does not include holidays" and "1,250 kg has not been superseded" take nothing back.
_HARMLESS = (
    rf"{_WRONG}|{_OLD}|{_CHANGED}|includ\w+|exclud\w+|requir\w+|disputed|contested|in (?:doubt|dispute)|expire"
    r"|\w+ed by|be ruled out|be excluded"
)
# "Superseded the old figure" and "superseded: null" say nothing against their subject.
_NO_OBJECT = (
    r"(?! (?:the|an?|its|their|that|@|_|#|version|earlier|previous|(?:: |= |by )?(?:null|none|nothing|false)) )"
)

NEW_CLAUSE = re.compile(rf"as (?!of |well )(?:\S+ ){{0,4}}(?:{_BE}|does|did|owns) |with ")
PRONOUN = re.compile(r"(?:it|(?:that|this)(?: (?:one|figure|definition|value|entry|record|version))?) (?!_ |# )")
PREDICATE = re.compile(
    rf"(?!the (?:owner|owning team) (?:\S+ )?(?:{_WINS}|is|decides) )"
    rf"(?:(?:the|an?|its) )?(?:{_BE}|does|do|did|can|not|no longer|non|now|since|later|then|still|also|only|\w+ed|\w+ly"
    rf"|loses|{_WRONG}|{_OLD}|{_WINS}|{_OWNS}|old|older|earlier|previous|prior|current|newer|latest|more|most|rival) "
)
LISTS = re.compile(rf"@ (?:(?!to |: )(?:{_LABEL}|vs |versus ))*")
PLURAL = re.compile(r"(?:both|all|are|were|have|do) ")
FRAMES = re.compile(r"(?:for|on|under|in|per|by|from|according) ")
SINGULAR = re.compile(r"(?:is|was|does|has) ")

REJECTS_NEXT = _any_of(
    rf"(?:not|never)(?! only| (?:\S+ ){{0,2}}(?:{_DEFEATS}|{_COMPARES}|chang\w+|affect\w*|until)\b"
    rf"| (?:been )?(?:{_OLD}|{_WRONG}) (?:{_BE}) )",
    r"neither|nor|non(?! own| auth)|no longer|no other(?= (?:\S+ )?$)",
    r"(?:no|without|absence of|lack of|absent|lacking)"
    r"(?= (?:(?:\S+ ){1,2}(?:about|on|of) )?(?:an? |the |any )?(?:\w+ed |explicit |# )?$)",
)
# These reach no further than the clause's verb: "the figure that replaced the old one is 45".
DISPLACES_NEXT = re.compile(
    r"(?<!\S)(?<!not )(?<!not take )(?<!never )(?<!nothing )(?<!no record )(?:rather than|instead of|as opposed to"
    r"|in place of|unlike|despite|except|regardless of|irrespective of|excluding|ignor(?:e|es|ing)|disregard(?:s|ing)?"
    rf"|reject(?:s|ing)|contrary to|@ over|{_DEFEATS}|(?:{_WRONG})(?! in favou?r )) "
    rf"(?!with )(?:(?!(?:{_BE}|by|gives|says|shows) )\S+ ){{0,8}}$"
)
OUTDATES_NEXT = re.compile(rf"(?<!\S)(?<!not )(?:{_OLD}) (?:(?!(?:{_BE}|by|with|favou?r) )\S+ ){{0,4}}$")
REJECTS = re.compile(
    rf"{_LINK}{{0,10}}(?:(?:{_WRONG}|loses|lost|yields|gives way|defers){_NO_OBJECT} "
    r"|(?:(?:does|do|did) )?(?:not|never|non) "
    rf"(?:$|{_LINK}{{0,4}}(?:{_WINS}|{_OWNS}|{_DEFEATS}|count|valid|used|answer) ))"
)
IS_UNKNOWN = re.compile(
    rf"{_LINK}{{0,10}}(?:unknown|unspecified|unclear"
    rf"|not {_LINK}{{0,2}}(?:recorded|stated|specified|known|given|determined|available)) "
)
IS_SPARED = re.compile(
    rf"{_LINK}{{0,10}}(?:(?:stays|remains) (?:open|valid|in force|as)|unaffected|untouched|unchanged|left"
    r"|not (?:be )?(?:closed|affected|touched)) "
)
OUTDATES = re.compile(rf"(?:would )?{_LINK}{{0,10}}(?:(?:{_OLD}){_NO_OBJECT}|no longer|not (?:the )?current) ")
OF_ANOTHER_DAY = _any_of("now|today|any more|anymore|current(?:ly)?|later|since|invalid")

DISCOUNTS_NEXT = _any_of("than|rival|competing|conflicting|other|another|merely|cf|compared|against|vs|versus")
DISCOUNTS = re.compile(
    rf"but |{_WORD}{{0,7}}?(?:(?:{_BE}|does|do|did|can) (?:not|never)(?! (?:been |yet |the )*(?:{_HARMLESS}|_) )"
    rf"|(?:{_BE}) (?:only|merely|just)(?! one )|on file) |{_LINK}{{0,6}}(?:rival|competing|conflicting) "
)
CONCEDES = words("although though")
_EARLIER = "previous(?:ly)?|former(?:ly)?|earlier|old|older|original(?:ly)?|prior|initial(?:ly)?|used to|historical"
EARLIER_NEXT = _any_of(_EARLIER, r"(?:until|before) ¤", rf"(?:up|down|{_CHANGED})(?: \S+){{0,6}} from(?= (?:\S+ )?$)")
IS_EARLIER = re.compile(
    rf"→ |{_LINK}{{0,8}}(?:{_EARLIER})(?! (?:\S+ )?[@#_] ) "
    rf"|{_WORD}{{0,6}}?(?:was|were|\w+ed|held|stood) {_WORD}{{0,6}}?until "
)
LATER_NEXT = _any_of(
    r"later|now|current(?:ly)?|today|subsequent(?:ly)?|afterwards|became|newer|→|favou?r of",
    r"(?:until|before)(?= (?:_ \S+ |\S+ )?$)",
    rf"(?:{_CHANGED}|replaced|superseded)(?: \S+){{0,8}} (?:to|by|as|with)(?= (?:\S+ ){{0,2}}$)",
)
IS_LATER = re.compile(
    rf"{_LINK}{{0,6}}(?:(?:came|stands|applies|in force) )?"
    r"(?:(?:later|now|today|afterwards|current)(?= $)|(?<!the )only(?= \S)) "
)

REPORTS = _any_of(_REPORTS)
ENDORSES_NEXT = _any_of(
    rf"(?<!not )(?<!non )(?<!not the )(?:{_WINS}|answer|owner|owning|standing)(?: (?!not |would |but )\S+){{0,5}}"
    rf" (?:is|was|:|{_REPORTS})(?= {_LABEL}{{0,4}}$)",
    rf"(?<!not )(?:answer|owned by|belongs to|ask|contact|go(?:es)? to|actually|correction|favou?r of)"
    rf"(?= {_LABEL}{{0,4}}$)",
    r"(?:stands|prevails|applies)(?= $)",
)
ENDORSES = re.compile(rf"{_LINK}{{0,10}}(?:{_WINS}|{_OWNS}|asked|answer|counts(?= $)) (?!(?:is|was|:) )")
PLAINLY = "today now here instead over @ really therefore"  # words that put no limit on an endorsement
LIMITS = _any_of(r"only|until|from ¤|between|before|after|if|would|within|locally|internally|for (?:its|their|_|@)")
CONCLUDES = words("so therefore thus hence")
RECOMMENDS = _any_of("newer|newest|latest|recent|recently|current|restated|revised|corrected")

DOUBTS = _any_of("or|alternatively|maybe|perhaps|possibly|either|(?:could|might|may) (?:\\w+ ){0,2}be|depending")
DOUBTS_NEXT = re.compile(
    rf"{DOUBTS.pattern} |(?:\S+ ){{0,8}}?{DOUBTS.pattern} (?:\S+ ){{0,4}}$|.*/ (?:\S+ ){{0,2}}$"
    r"|(?:an?|the) ?other (?:possib\w+|option|candidate) |(?:\S+ ){0,3}(?:together|along) with "
)
SUPPOSES = _any_of("if|whether|assuming|unless")
IS_DOUBTED = re.compile(
    rf"(?:would )?{_LINK}{{0,8}}(?:if|depending|possible|plausible|defensible|arguably|equally|just as"
    r"|not be (?:ruled out|excluded)|alternative(?= $)"
    rf"|(?:could|might|may) (?!not )(?:\S+ )?(?:be|own|{_WINS})"
    rf"|also (?:be )?(?:{_WINS}|{_OWNS}|valid|current|acceptable)"
    rf"|(?:{_WINS}|valid|owns it) (?:too|as well)"
    r"|also (?:be )?clos\w+|clos\w+ (?:too|as well)) "
)
# Not to know who owns a concept, or to say so and then choose, leaves nothing open.
_OF_OWNERS = r"(?! team (?:owns|is (?:the )?(?:owner|accountable|responsible)))"
_UNSETTLED = r"(?! (?:\S+ ){0,14}(?:so|but|therefore|chose|took|picked|used|newer|later|latest|recent) )"
UNDECIDED = _any_of(
    r"(?:(?:not|no way to|unable to|hard to|impossible to) (?:\S+ ){0,2}(?:tell|say|determine|determined|know|sure"
    r"|clear|decide|choose|indicate|specify|establish|settle)|unclear|unsure|uncertain)"
    rf" (?:which|between|whether){_OF_OWNERS}{_UNSETTLED}",
    r"(?:unresolved|it depends|depending on|jointly|nothing to choose|no single|are possible"
    rf"|is one (?:candidate|option|possibility)){_UNSETTLED}",
)
TIES_TWO = _any_of(
    r"(?:both|either) (?:\S+ ){0,3}(?:stand|apply|correct|right|authoritative|possible|acceptable|in force|valid)"
    + _UNSETTLED,
    rf"(?<!is )neither (?:(?!nor )\S+ ){{0,3}}(?:prevails|precedence|wins|authoritative){_UNSETTLED}",
)
NO_ANSWER = re.compile(
    r"(?:none|null|nothing|nobody|n / a|unknown|unclear|unspecified|not (?:stated|recorded|specified|known|given)"
    r"(?: in the memory)?) "
)
