"""Derives the short names that teams go by, from their names and roles."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cmbench.collab.world import World
from cmbench.text.tokens import FUNCTION_WORDS, fold, words

_UNITS = words("team department dept group unit office division function")
_TITLES = words("head lead director manager chief officer senior vp")
_NO_PART_OF_A_NAME = FUNCTION_WORDS | _UNITS | _TITLES | words("ask contact probably")
_PERSONNEL = ("people", "personnel", "human resources", "hr")
_NAME = re.compile(r"[^\W\d_]+(?:&[^\W\d_]+)*")


def short_names(world: World) -> dict[str, str]:
    """Map each short name to its team. One that fits two teams is left out."""
    teams, holders = defaultdict(set), defaultdict(set)
    for team in world.teams:
        for name in _of_team(team):
            teams[name].add(team)
    for role, owner in {(concept.role, concept.owner) for concept in world.concepts}:
        for name in _of_role(role):
            holders[name].add(owner)
    fitting = holders | teams  # HR is the People team before it is the Head of Renewals
    return {name: min(fits) for name, fits in fitting.items() if len(fits) == 1 and name not in FUNCTION_WORDS}


def written_as_names(text: str) -> set[str]:
    """The words that stand as names in a text: alone, before "team", or capitalised and part of no longer name.

    A short name is often an ordinary word too, as "Care" is, and "Care Homes" is not Customer Care.
    """
    found, names = list(_NAME.finditer(text)), set()
    for n, word in enumerate(found):
        touching = [found[m][0] for m in (n - 1, n + 1) if 0 <= m < len(found) and _touch(text, word, found[m])]
        others = [other for other in touching if other.casefold() not in _NO_PART_OF_A_NAME]
        before_team = n + 1 < len(found) and found[n + 1][0].casefold() in _UNITS
        if not any(other[0].isupper() for other in others) and (word[0][0].isupper() or before_team or len(found) == 1):
            names.add(fold(word[0]))
    return names


def _touch(text: str, one: re.Match[str], other: re.Match[str]) -> bool:
    return text[min(one.end(), other.end()) : max(one.start(), other.start())] == " "


def _parts(name: str) -> list[str]:
    return [word for word in _NAME.findall(fold(name)) if word not in FUNCTION_WORDS | _UNITS]


def _of_team(team: str) -> Iterator[str]:
    parts = _parts(team)
    if " ".join(parts) in _PERSONNEL:
        yield from _PERSONNEL[2:]
    if len(parts) > 1:
        initials = [part[0] for part in parts]
        yield from ("".join(initials), " and ".join(initials))
        yield from (f"{parts[0]} {clipped}" for clipped in _clippings(parts[-1]) if len(parts) == 2)
    for part in parts:
        yield from _clippings(part)


def _clippings(word: str) -> Iterator[str]:
    """Yield a word's abbreviations: Eng for Engineering, Ops for Operations, Mktg for Marketing, Accts for Accounts."""
    yield from (word, word.removesuffix("s"), f"{word}s")
    yield from (word[:length] for length in range(3, min(7, len(word) - 2)))
    if word.endswith("s"):
        yield from (f"{word[:length]}s" for length in range(2, min(7, len(word) - 3)))
    consonants = word[0] + re.sub("[aeiou]", "", word[1:])
    contractions = (consonants, re.sub("[nr](?=[^aeiouy])", "", consonants))
    yield from (contraction for contraction in contractions if len(contraction) >= 4)


def _of_role(role: str) -> Iterator[str]:
    parts = _parts(role)
    if len(parts) > 1:
        yield "".join(part[0] for part in parts)
    yield from (fold(word) for word in _NAME.findall(role) if word.isupper() and len(word) > 1 and not role.isupper())
    if 1 < len(field := [part for part in parts if part not in _TITLES]) < len(parts):
        yield " ".join(field)  # the Service Desk Lead's team is the Service Desk
