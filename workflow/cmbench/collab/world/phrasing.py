"""Words a subject for a sentence: "the hourly rate of wages", but "the definition of churn for EMEA"."""

import re

from cmbench.collab.world import World
from cmbench.text.quantities import figure
from cmbench.text.tokens import words

# Things that a concept has.
_ASPECTS = words("""
address age allowance amount approach approver average balance band baseline basis benchmark budget cadence calculation
cap capacity category ceiling charge code colour color commission condition contact cost count coverage criteria
criterion currency cutoff cycle date day deadline default definition denominator deposit depth description discount
duration eligibility estimate expiry factor fee figure floor forecast format formula frequency goal guideline headcount
height hour id index interval kpi label lead length level lifetime limit location logic margin maximum meaning measure
median method methodology metric minimum name notice number numerator objective owner penalty percentage period policy
position price pricing priority procedure process purpose quantity quota radius range rate rating ratio requirement
reserve retention revenue rule salary schedule scope score setting share size sla slo source specification speed
standard status sum target term threshold time timeout title tolerance total type unit url value version volume weight
width window wording
""")
# Parts of a market or of a range of products, which are often written with no capital.
_SCOPES = words("""
africa all america android apac app asia consumer desktop domestic emea enterprise eu europe global international ios
latam mobile online overall retail smb uk web wholesale worldwide
""")
# Last words that make a name of what precedes them, as in "Standard plan".
_GROUPS = words("account business centre center customer market plan region segment shift site team tier user")
_JOINED = re.compile(r"(?i) (per|for|of|by|in|to) ")
_PERIOD = re.compile(
    r"(?:[QH]|FY)?\d+|(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec"
)


def is_scope(subject: str) -> bool:
    """Whether a subject says where or when its concept applies. Failing a known noun, a capital marks a name."""
    named = [word for word in re.findall(r"[^\W_]+", subject) if not _PERIOD.fullmatch(word)]
    nouns = [{word, word.removesuffix("s"), re.sub("ies$", "y", word)} for word in map(str.casefold, named)]
    if nouns and nouns[-1] & _GROUPS and not subject.islower() and not _JOINED.search(subject):
        return True
    if any(noun & _ASPECTS for noun in nouns):
        return False
    return not nouns or bool(nouns[-1] & _SCOPES) or not all(map(str.islower, named))


def _is_bare_aspect(subject: str) -> bool:
    """Whether a subject is a property, such as "definition" or "Limit per user", and so never a scope."""
    return _JOINED.split(subject)[0].casefold() in _ASPECTS


def phrase(world: World, concept: str, subject: str) -> tuple[str, str]:
    """The two phrases that fill the blanks in "the ... of ...", for a concept's subject."""
    records = world.subjects.get((concept, subject), [])
    if not (records and (not _is_bare_aspect(subject) if world.scoped else is_scope(subject))):
        return subject, concept
    worded = any(len(record.value.split()) > 3 and not figure(record.value) for record in records)
    return "definition" if worded else "value", f"{concept} for {subject}"
