"""Matches names to their declared spellings, reads release lists, and derives a world's teams."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from cmbench.inputs.access import keeps_out, marked_readers, means_everyone, means_restricted
from cmbench.inputs.files import name_key, words
from cmbench.inputs.schemas import suggestion
from cmbench.inputs.table import Row

# A hint compares a name with every other, so their numbers are capped to keep a large, broken world quick.
_MOST_HINTS, _MOST_COMPARED = 50, 1000


class Names:
    """Gives each name its declared spelling, whatever its case and whichever way its words are joined.

    Unless `whole`, any name might have been declared. Two that the user `listed` apart stay two, however joined.
    """

    def __init__(
        self, kind: str, declared: Iterable[str], *, whole: bool = True, advice: str = "", listed: bool = False
    ) -> None:
        self._kind, self._whole, self._advice = kind, whole, advice
        self._spelling: dict[str, str] = {}
        self._alike: dict[str, str] = {}
        self._hints: dict[str, str] = {}
        for name in dict.fromkeys(filter(None, declared)):
            first = self._alike.setdefault(name_key(name), name)
            self._spelling.setdefault(name.casefold(), name if listed else first)

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._spelling or name_key(name) in self._alike

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(self._spelling.values()))

    def spelt(self, name: str) -> str:
        return self._spelling.get(name.casefold()) or self._alike.get(name_key(name), name)

    def fault(self, name: str) -> str:
        """A message if the name is unknown, or else ""."""
        if not name or name in self or not self._whole:
            return ""
        if name not in self._hints and len(self._hints) < _MOST_HINTS and len(self._spelling) <= _MOST_COMPARED:
            self._hints[name] = _hint(name, self)
        return f"unknown {self._kind} {name!r}{self._hints.get(name) or self._advice}"


def _hint(name: str, known: Iterable[str]) -> str:
    return suggestion(name[:100], [other for other in known if other != name and len(other) <= 100])


def release_list(cell: str, teams: Names) -> list[str]:
    """The teams that a `release_to` cell names, or an empty list for everyone.

    Semicolons always separate. Commas and bars do where they set off a known team, since a name may hold one.

    A word for everyone gives way to a mark such as "Confidential". "Internal" gives way to a team too.
    """
    if not cell:
        return []
    listed: list[str] = []
    marked = False
    # SharePoint writes several choices as "Finance;#Sales", and several groups as "Finance;#12;#Sales;#14".
    for entry in map(str.strip, re.split(";" if cell.startswith("#") else r"(?:;#\d+(?=;#|$))?(?:;#?|$)", cell)):
        if entry not in teams and (readers := marked_readers(entry)) and not means_everyone(readers):
            marked, entry = True, readers
        if entry not in teams and (only := re.sub(r"(?i)^only | only$", "", entry)) in teams:
            entry = only
        parts = [part.strip() for part in re.split("[,|]", entry)]
        listed += parts if entry not in teams and any(part in teams for part in parts) else [entry]
    wide = [name for name in listed if name not in teams and means_everyone(name)]
    firm = any(not re.search("intern|general", words(name)) for name in wide)
    if firm and not (marked or any(map(means_restricted, listed))):
        return []
    return [name for name in listed if name and name not in wide]


def narrowed(readers: Sequence[str], marks: Sequence[str], writer: str, teams: Names) -> list[str]:
    """The readers of a row that an access column marks: those whom every mark allows, or failing that its writer."""
    allowed = list(readers)
    for mark in marks:
        parts = re.split(r"(?i)[;,|/:()]| [-–—&+] | and |\bonly\b", mark)
        # "Not for Sales" and "All except HR, Legal" name teams that may not read.
        refusing = re.search(r"(?i)\b(except|excl\w*|but|not (for|to|with))\b", mark)
        named = [teams.spelt(part) for part in map(str.strip, [mark, *parts]) if part in teams and not refusing]
        if named or refusing or keeps_out(mark) or not allowed:  # a bare "Confidential" leaves a list as it is
            allowed = [team for team in allowed or named if team in named] or [writer or mark]
    return allowed


def derive_teams(concepts: Sequence[Row], records: Sequence[Row], notes: list[str]) -> tuple[str, ...]:
    """List the teams that the tables name: owners, then writers, then readers.

    An owner is spelt as among the concepts, and another team as it is most often.
    """
    owners, writers = [row.text("owner") for row in concepts], [row.text("team") for row in records]
    active = Names("team", [*owners, *writers])
    lists = [(row, release_list(row.text("release_to"), active)) for row in records]
    readers = [team for _, listed in lists for team in listed]
    spellings = Names(
        "team", (name for names in (owners, writers + readers) for name, _ in Counter(names).most_common())
    )
    teams = tuple(map(spellings.spelt, Names("team", [*owners, *writers, *readers])))
    shown = ", ".join(teams[:20]) + (f" and {len(teams) - 20:,} more" if len(teams) > 20 else "")
    notes.append(f"world.yaml lists no teams, so they are taken from the tables: {shown}")

    # With no list to hold it against, a slip of the keyboard makes a new team.
    owning, writing, first = Names("team", owners), Names("team", writers), dict[str, Row]()
    for row, listed in [
        *((row, [row.text("owner")]) for row in concepts),
        *((r, [r.text("team"), *x]) for r, x in lists),
    ]:
        for team in listed:
            first.setdefault(spellings.spelt(team), row)
    for team in islice((team for team in teams if team not in owning or team not in writing), _MOST_HINTS):
        hint = _hint(team, teams[:_MOST_COMPARED])
        if team not in active:
            notes.append(f"{first[team].where}: {team!r} is taken for a team, but owns and writes nothing{hint}")
        elif hint:
            notes.append(f"{first[team].where}: {team!r} is taken for a team of its own{hint}")
    return teams
