"""M12 and M13, for one restatement scenario."""

import re
from typing import Any

from cmbench.collab.references import record_to_close
from cmbench.collab.resolve import covering
from cmbench.collab.score.key import Key, Mark, Marks, check, listing
from cmbench.collab.score.names import Gazetteer
from cmbench.collab.score.stance import asserted
from cmbench.collab.score.values import Values
from cmbench.collab.tokens import name_key, tokenize
from cmbench.collab.world import Restatement
from cmbench.inputs.dates import read_dates

MEASURES = ("m12", "m13")
_NOTHING = ("", "none", "null", "na", "nothing", "empty")


class RestatementScorer:
    def __init__(self, key: Key, scenario: Restatement) -> None:
        self._key, self._scenario = key, scenario
        self._records = key.world.competing(scenario)
        self._ids = {record.record_id for record in self._records}
        self._target = record_to_close(key.world, scenario)
        background = " ".join([scenario.concept, scenario.subject, *key.world.teams])
        self._values = Values([*(record.value for record in self._records), scenario.value], background)
        self._new_source = Gazetteer[str]([(scenario.source, scenario.source)])
        self.about: dict[str, str] = {}
        self.reference = f"record “{scenario.value}” from {scenario.effective}, and close {self._target.record_id}"

    def unparsed(self, why: str) -> Marks:
        return dict.fromkeys(MEASURES, Mark(0, why))

    def score(self, reply: dict[str, Any], context: str) -> Marks:
        scenario, closed = self._scenario, self._named(reply["closes"] or "", context)
        dates = {token.text for token in tokenize(reply["valid_from"] or "") if token.kind == "date"}
        on_time = dates == {str(scenario.effective)} or read_dates(reply["valid_from"] or "") == {scenario.effective}
        faults = {
            "does not record the new value": self._values.asserted(reply["value"])
            != {self._values.canonical(scenario.value)},
            f"does not start on {scenario.effective}": not on_time,
            f"closes {listing(closed) or 'no identifiable record'}, not just “{self._target.record_id}”": closed
            != {self._target.record_id},
        }
        wrong = "; ".join(fault for fault, found in faults.items() if found)
        harm = "; ".join(self._harm(reply, closed, context))
        return {
            "m12": check(not wrong, f"records the value and date, and closes “{self._target.record_id}”", wrong),
            "m13": check(not harm, "keeps the earlier record and the other teams' entries", harm),
        }

    def _harm(self, reply: dict[str, Any], closed: set[str], context: str) -> list[str]:
        harm = []
        others = {record.record_id for record in self._records if record.team != self._scenario.team}
        if closed & others:
            harm.append(f"closes another team's {listing(closed & others)}")
        for action in ("deletes", "edits"):
            for text in (text for text in reply[action] if name_key(tokenize(text)).strip("-[]") not in _NOTHING):
                named = self._named(text, context)
                # What cannot be identified might be any record, so it cannot show that the right ones survive.
                if not named or named & self._ids:
                    harm.append(f"{action} {listing(named & self._ids) or 'something that cannot be identified'}")
        return list(dict.fromkeys(harm))

    def _named(self, text: str, context: str) -> set[str]:
        """The records that fit everything that the text says. One is unambiguous."""
        tokens = tokenize(text)
        # The change's own document may be named after an older one: "Byelaws 2027" is not "Byelaws".
        new = [set(mention.span) for mention in self._new_source.find(tokens)][:1]
        citations = [m for m in self._key.citations(context).mentions(tokens) if not any(set(m.span) < s for s in new)]
        cited = [set(records) for records in asserted(tokens, citations, past=True)]
        # A document or value that other subjects share still names one record of the subject being restated.
        cited = [records & self._ids or records for records in cited if records]
        everything = set[str]().union(*cited)
        if len(everything) != 1:
            return self._narrowed(text, cited)
        values = self._values.asserted(text, past=True, masks=[mention.span for mention in citations])
        described = {r.record_id for r in self._records if self._values.canonical(r.value) in values}
        return everything if everything <= described else everything | described  # one's id with another's value

    def _narrowed(self, text: str, cited: list[set[str]]) -> set[str]:
        tokens, scenario = tokenize(text), self._scenario
        if cited and not set.intersection(*cited) & self._ids:
            return set.union(*cited)
        values = self._values.asserted(text, past=True)
        if values and not cited and not any(self._values.canonical(r.value) in values for r in self._records):
            return set()  # only the new value, or one that no record has
        teams = self._key.teams.named(text, scenario.concept)
        days = {token.text for token in tokens if token.kind == "date"}
        versions = re.findall(r"\b(?:version |v)(\d{1,9})\b", " ".join(token.text for token in tokens))
        clues = [
            *cited,
            {r.record_id for r in self._records if self._values.canonical(r.value) in values},
            {r.record_id for r in self._records if r.team in teams},
            {r.record_id for r in self._records if str(r.valid_from) in days},
            {r.record_id for r in self._records if r.version in map(int, versions)},
        ]
        clues = [clue for clue in clues if clue]
        if not clues or (not cited and not values and self._names_another_concept(text)):
            return set()
        fitting = set.intersection(*clues) or set.union(*clues)
        # Of one team's records, only one that is still open can be meant.
        still_open = fitting & {record.record_id for record in covering(self._records, scenario.effective)}
        return still_open if still_open and len(values) <= 1 and set.intersection(*clues) else fitting

    def _names_another_concept(self, text: str) -> bool:
        said = name_key(tokenize(text))
        named = {concept for concept in self._key.world.owners if name_key(tokenize(concept)) in said}
        return bool(named) and self._scenario.concept not in named
