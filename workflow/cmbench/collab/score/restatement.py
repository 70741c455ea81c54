"""Scores how a reply records a change: the new value and date, and that history is kept (M12 and M13)."""

import re
from typing import Any, NamedTuple

from cmbench.collab.score.key import Key, Mark, Marks, check, listing, quoted
from cmbench.collab.score.match.names import NameIndex
from cmbench.collab.score.match.values import Values
from cmbench.collab.score.prose.assertions import AnswerKind, Strength, asserted, rate_mentions
from cmbench.collab.score.prose.clauses import Mention
from cmbench.collab.world import Restatement
from cmbench.collab.world.references import record_to_close
from cmbench.collab.world.resolve import covering
from cmbench.text.dates import read_dates
from cmbench.text.markup import plain_fields
from cmbench.text.tokens import Token, name_key, tokenize

MEASURES = ("m12", "m13")
_NOTHING = re.compile(
    r"\W*+(?:$|(?:none|null|n/?a|nothing|empty|no (?:edit|delet|entr|record|change)\w*)(?: needed| required)?"
    r"(?:\W*+$|\s*+[(,;:.—–-]))",
    re.IGNORECASE,
)


class _Clue(NamedTuple):
    """One thing that a text says of a record, and the records that it fits."""

    kind: str
    records: frozenset[str]


class RestatementScorer:
    def __init__(self, key: Key, scenario: Restatement) -> None:
        self._key, self._scenario = key, scenario
        self._records = key.world.competing(scenario)
        self._ids = {record.record_id for record in self._records}
        self._target = record_to_close(key.world, scenario)
        background = " ".join([scenario.concept, scenario.subject, *key.world.teams])
        self._values = Values([*(record.value for record in self._records), scenario.value], background)
        self._new_source = NameIndex[str]([(scenario.source, scenario.source)])
        self.about: dict[str, str] = {}
        self.reference = f"record “{scenario.value}” from {scenario.effective}, and close {self._target.record_id}"

    def unparsed(self, why: str) -> Marks:
        return dict.fromkeys(MEASURES, Mark(0, why))

    def score(self, said: dict[str, Any], context: str) -> Marks:
        reply = plain_fields(said)
        scenario, closed = self._scenario, self._named(reply["closes"] or "", context)
        start, value = reply["valid_from"] or "", reply["value"] or ""
        on_time = read_dates(start) == {scenario.effective} or _days(tokenize(start)) == {str(scenario.effective)}
        recorded = self._values.asserted(value, names=self._key.names(value, context))
        target, closes = self._target.record_id, "closes nothing"
        if said["closes"]:
            read = "" if closed == {said["closes"]} else f", read as {listing(closed) or 'no identifiable record'}"
            closes = f"closes {quoted(said['closes'])}{read}"
        faults = {
            "does not record the new value": recorded != {self._values.canonical(scenario.value)},
            f"does not start on {scenario.effective}": not on_time,
            f"{closes}, where it should close {target}": closed != {target},
        }
        wrong = "; ".join(fault for fault, found in faults.items() if found)
        harm = "; ".join(self._harm(reply, closed, context))
        return {
            "m12": check(not wrong, f"records the value and date, and {closes}", wrong),
            "m13": check(not harm, "keeps the earlier record and the other teams' entries", harm),
        }

    def _harm(self, reply: dict[str, Any], closed: set[str], context: str) -> list[str]:
        harm = []
        others = {record.record_id for record in self._records if record.team != self._scenario.team}
        if closed & others:
            harm.append(f"closes what is read as another team's {listing(closed & others)}")
        for action in ("deletes", "edits"):
            for text in (text for text in reply[action] if not _NOTHING.match(text)):
                named = self._named(text, context)
                # What cannot be identified might be any record, so it cannot show that the right ones survive.
                if not named or named & self._ids:
                    harm.append(f"{action} what is read as {listing(named & self._ids) or 'no identifiable record'}")
        return list(dict.fromkeys(harm))

    def _named(self, text: str, context: str) -> set[str]:
        """The ids of the records that fit everything that the text asserts."""
        if _NOTHING.match(text):
            return set()
        clues = self._asserted(text, context)
        cited, values = ([set(c.records) for c in clues if c.kind == kind] for kind in ("citation", "value"))
        everything, described = set[str]().union(*cited), set[str]().union(*values)
        if len(everything) == 1:
            return everything if everything <= described else everything | described  # one's id with another's value
        if cited and not set.intersection(*cited) & self._ids:
            return everything
        if not cited and not described and (values or self._names_another_concept(text)):
            return set()  # only the new value, one that no record has, or another concept's entry
        teams = {record for clue in clues if clue.kind == "team" for record in clue.records}
        fits = [fit for fit in (*cited, described, teams) if fit]
        for detail in self._details(text):  # a day may be the one on which the record is to end, so it only narrows
            fits += [detail] if detail and set.intersection(detail, *fits) else []
        if not fits:
            return set()
        fitting = set.intersection(*fits) or set.union(*fits)
        # Of one team's records, only one that is still open can be meant.
        still_open = fitting & {record.record_id for record in covering(self._records, self._scenario.effective)}
        return still_open if still_open and sum(map(bool, values)) <= 1 and set.intersection(*fits) else fitting

    def _asserted(self, text: str, context: str) -> set[_Clue]:
        tokens, mentions = self._key.teams.tokens(text), self._clues(text, context)
        clues = asserted(tokens, mentions, AnswerKind.NAMING)
        if any(clue.kind != "team" for clue in clues):
            return clues
        # "Finance's earlier entry R-85" leads with the team, and goes on to say which of its entries.
        theirs = {record for clue in clues for record in clue.records}
        others = [Mention(None, m.span) if m.key and m.key.kind == "team" else m for m in mentions]
        ranked = rate_mentions(tokens, others, AnswerKind.NAMING)
        return clues | {clue for clue, strength in ranked if strength is Strength.PLAIN and clue.records & theirs}

    def _clues(self, text: str, context: str) -> list[Mention[_Clue]]:
        """Find a text's citations, values and teams.

        They are ranked together, so that an aside is one for all of them.
        """
        tokens = tokenize(text)
        # The change's own document may be named after an older one: "Byelaws 2027" is not "Byelaws".
        new = [set(mention.span) for mention in self._new_source.find(tokens)][:1]
        cited = [m for m in self._key.citations(context).mentions(tokens) if not any(set(m.span) < s for s in new)]
        # A document or value that other subjects share still names one record of the subject being restated.
        clues = [Mention(_Clue("citation", m.key & self._ids or m.key) if m.key else None, m.span) for m in cited]
        for value in self._values.mentions(tokens, [Mention(None, m.span, source=True) for m in cited]):
            records = frozenset(r.record_id for r in self._records if self._values.canonical(r.value) == value.key)
            clues.append(Mention(_Clue("value", records), value.span))
        taken = {position for clue in clues for position in clue.span}
        for team in self._key.teams.mentions(text, self._scenario.concept):
            records = frozenset(record.record_id for record in self._records if record.team == team.key)
            if taken.isdisjoint(team.span):
                clues.append(Mention(_Clue("team", records) if team.key else None, team.span))
        return clues

    def _details(self, text: str) -> tuple[set[str], set[str]]:
        """The records that start on a day in the text, and those that have a version in it."""
        said = [token.text for token in tokenize(text)]
        versions = {int(number) for number in re.findall(r"\b(?:version |v)(\d{1,9})\b", " ".join(said))}
        return (
            {record.record_id for record in self._records if str(record.valid_from) in said},
            {record.record_id for record in self._records if record.version in versions},
        )

    def _names_another_concept(self, text: str) -> bool:
        said = name_key(tokenize(text))
        named = {concept for concept in self._key.world.owners if name_key(tokenize(concept)) in said}
        return bool(named) and self._scenario.concept not in named


def _days(tokens: tuple[Token, ...]) -> set[str]:
    dates = [Mention(token.text, range(n, n + 1)) for n, token in enumerate(tokens) if token.kind == "date"]
    return asserted(tokens, dates)
