"""Finds the places in a context that a reply can cite besides documents: its sections and its owner fields.

They are read from the context's own text, so a user's arm and a live arm are judged as the study's arms are.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from cmbench.collab.score.match.names import NameIndex
from cmbench.collab.score.prose.assertions import AnswerKind, Strength, rate_mentions
from cmbench.collab.score.prose.clauses import Mention
from cmbench.collab.world import Record, World
from cmbench.text.tokens import Token, tokenize

# Markdown's, or a short line that is set off as a label: "Owners:", "== Owners ==", "[owners]", "<owners>", "OWNERS".
_HEADING = re.compile(
    r"(#+) +(.+)|(?=.{,60}$)(?:[=*\[<-]+ ?(\w[\w ]*?) ?[=*\]>-]+|\"?(\w[\w ]*)\"?:(?: [\[{])?|([A-Z ]+))"
)
_LABEL_DEPTH = 9
_OWNER = r"(?:owner(?:s|ship)?|owned|owning|accountab\w+|stewards?|responsible)"
_PART = (
    "(?:page|section|list(?:ing)?|table|regist(?:er|ry)|directory|map(?:ping)?|catalogue|entry|line|statement|record)s?"
)
_OWNERS_APART = (
    rf"{_OWNER} (?:\w+ )?{_PART}|{_PART} (?:of|on|about) (?:\w+ )?{_OWNER}|ownership|governance {_PART}"
    rf"|{_PART} (?:\w+ ){{1,2}}(?:who|which team) owns"
)
_NO_PLACE = re.compile(r" (?:(?:general|common|prior|background) knowledge|common sense|assumption|guess) ")
_OWNER_FIELD = r"(?:owner|ownership|role|governance) (?:field|metadata|attribute|tag|column)s?|metadata"
_KINDS_OF_MEMORY = ("wiki", "catalogue", "graph", "ledger")


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
    """The text's words in lower case, with a space on each side, so that `in` finds only whole words."""
    return " {} ".format(" ".join(re.findall(r"[^\W_]+", re.sub(r"catalog\b", "catalogue", text.casefold()))))


def has(text: str, name: str) -> bool:
    """Whether a text has a name as whole words. Scripts that put no space between words need none."""
    return bool(name) and (_words(name) in _words(text) or (not name.isascii() and name in text))


@dataclass(frozen=True)
class _Line:
    """A line of a context, with its `headings` (outermost first) and the `lead` line of its paragraph.

    A heading is the last of its own.
    """

    text: str
    headings: tuple[str, ...]
    lead: str


class Sections:
    """Judges citations of one context's sections and owner fields."""

    def __init__(self, world: World, context: str) -> None:
        self._world, self._context = world, context
        self._stating: dict[str, list[_Line]] = {}

    def shows(self, name: str) -> bool:
        return name in self._context or _words(name).replace(" ", "") in self._squeezed

    def cites_page_of(self, source: str, record: Record) -> bool:
        """Whether a source names a section that is the record's team's own, and that holds the record."""
        if not has(source, record.team) or not self._headings:
            return False
        held = (line for line in self._lines if record.value in line.text and has(line.text, record.concept))
        pages = {line.headings[-1] for line in held if line.headings and has(line.headings[-1], record.team)}
        team = re.escape(" ".join(token.text for token in tokenize(record.team)))
        described = rf"{team} (?:team )?(?:wiki )?(?:page|section)|(?:page|section) (?:of|for) (?:the )?{team}"
        named = self._cited(source, described if pages else "")
        rivals = (team for team in self._world.teams if team != record.team and not has(record.team, team))
        return bool(named & {*pages, ""}) and not any(has(source, team) for team in rivals)

    def cites_owner(self, source: str, concept: str) -> bool:
        """Whether a source names, describes or quotes a place that says who owns a concept."""
        if not source or _NO_PLACE.search(_words(source)) or not (stating := self._stating_owner(concept)):
            return False
        if not has(source, concept) and any(has(source, other) for other in self._world.owners):
            return False  # the entry of another concept
        apart = [line for line in stating if not self._holds_record(line.text, concept)]
        foreign = any(has(source, kind) and not self.shows(kind) for kind in _KINDS_OF_MEMORY)
        named = self._cited(source, "" if foreign else _OWNERS_APART if apart else _OWNER_FIELD)
        if "" in named or any(line.headings and line.headings[-1] in named for line in apart):
            return True
        # "The catalogue, Access rules" narrows the catalogue to a part that names no owner.
        outer = {heading for line in apart for heading in line.headings}
        if named & outer and (named <= outer or re.search(r"[;+&]|\band\b", source)):
            return True
        return not foreign and has(source, concept) and self._names_owner(source, concept)

    def records_naming_owner(self, concept: str) -> set[str]:
        """The records of a concept that are shown with its owner."""
        lines = [line.text for line in self._stating_owner(concept)]
        records = self._records[concept]
        return {r.record_id for r in records if any(has(line, r.source) or has(line, r.value) for line in lines)}

    def _cited(self, source: str, description: str) -> set[str]:
        """The headings that a source names and does not reject, with an empty one if it fits the description."""
        tokens = tokenize(re.sub(r"(?i)catalog\b", "catalogue", source))
        found = self._index.find(tokens)
        taken = {position for mention in found for position in mention.span}
        found += [Mention("", span) for span in _matches(description, tokens) if not taken.issuperset(span)]
        return {
            name
            for name, strength in rate_mentions(tokens, found, AnswerKind.NAMING)
            if strength is not Strength.REJECTED
        }

    def _stating_owner(self, concept: str) -> list[_Line]:
        if concept not in self._stating:
            owner = self._world.owners[concept]
            about = (
                line
                for line in self._lines
                if owner in line.text
                and any(has(text, concept) for text in (line.text, *line.headings[-1:], line.lead))
            )
            self._stating[concept] = [line for line in about if self._states_owner(line, concept)]
        return self._stating[concept]

    def _states_owner(self, line: _Line, concept: str) -> bool:
        if not has(line.text, concept) and any(has(line.text, other) for other in self._world.owners):
            return False
        if self._names_owner(line.text, concept):
            return True
        # In a list or a table of owners, only the heading or the header says what the teams are.
        listed = re.search(rf" (?:{_OWNER}|owns) ", _words(" ".join([*line.headings[-1:], line.lead])))
        role = next(c.role for c in self._world.concepts if c.concept == concept)
        governs = has(line.text, role) and not any(has(record.value, role) for record in self._records[concept])
        return bool(governs or (listed and not self._holds_record(line.text, concept)))

    def _names_owner(self, text: str, concept: str) -> bool:
        owner, about = _words(self._world.owners[concept]), f"(?:of{re.escape(_words(concept))})?"
        owns = rf"{re.escape(owner)}(?:team )?(?:owns|is (?:the )?{_OWNER}) "
        return bool(re.search(rf" {_OWNER} {about}(?:(?:is|by|the|team) )*{re.escape(owner[1:])}|{owns}", _words(text)))

    def _holds_record(self, text: str, concept: str) -> bool:
        """Whether a text has two of a record's fields.

        One is not enough, since a value or a source may be a team's name.
        """
        fields = ((record.source, record.subject, record.value) for record in self._records[concept])
        return any(sum(has(text, field) for field in three) > 1 for three in fields)

    @cached_property
    def _records(self) -> dict[str, list[Record]]:
        by_concept = defaultdict(list)
        for record in self._world.records:
            by_concept[record.concept].append(record)
        return by_concept

    @cached_property
    def _squeezed(self) -> str:
        return _words(self._context).replace(" ", "")

    @cached_property
    def _lines(self) -> list[_Line]:
        lines, above, lead = list[_Line](), dict[int, str](), ""
        for text in map(str.strip, self._context.splitlines()):
            if heading := _HEADING.fullmatch(text):
                depth = len(heading[1]) if heading[1] else _LABEL_DEPTH
                above = {n: name for n, name in above.items() if n < depth} | {depth: heading[heading.lastindex or 0]}
            if text:
                lines.append(_Line(text, tuple(above.values()), lead))
            lead = "" if heading or not text else lead or text
        return lines

    @cached_property
    def _headings(self) -> list[str]:
        """The context's headings, without a title that covers everything.

        To cite the whole memory is to cite nothing.
        """
        every = dict.fromkeys(heading for line in self._lines for heading in line.headings)
        return [heading for heading in every if not all(heading in line.headings for line in self._lines)]

    @cached_property
    def _index(self) -> NameIndex[str]:
        def names(heading: str) -> Iterator[str]:
            yield heading
            yield (bare := re.sub(r" \(.*", "", heading.removeprefix(self._world.name)))
            yield from (kind for kind in _KINDS_OF_MEMORY if has(bare, kind))

        return NameIndex[str]((name, heading) for heading in self._headings for name in names(heading))


def _matches(pattern: str, tokens: tuple[Token, ...]) -> Iterator[range]:
    text = " ".join(token.text for token in tokens)
    for match in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", text) if pattern else ():
        yield range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1)
