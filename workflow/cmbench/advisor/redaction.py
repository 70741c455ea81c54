"""Redaction: keeps what only restricted records hold out of pages, lists and messages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cmbench.advisor.missing_fields import causes_by_row
from cmbench.collab.world import Item, Record, Restatement, World
from cmbench.collab.world.load import Reading
from cmbench.inputs.access import means_everyone, means_restricted
from cmbench.inputs.cells import ticked
from cmbench.inputs.table import Row
from cmbench.text.quantities import value_key

WITHHELD = "[withheld]"
Span = tuple[int, int]

_SHORT = 3  # so few Latin letters or digits turn up by chance, and masking them there would give them away
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
# A restricted 4 is not the 4 of "row 4", and masking that would give it away.
_OURS = re.compile(r"\b(?:rows?|line) \d+(?:, \d+)*|\b\d{4}-\d\d-\d\d\b|\bR-\d+")
_PLACE = re.compile(r".*?\.(?:csv|tsv|xlsx|jsonl|yaml)(?:, row \d+)?(?=: )", re.IGNORECASE)
_ON_ACCESS = re.compile(r"\b(?:release_to|critical|open_to_all|private_records)\b")
_ON_AN_EMPTY_CELL = re.compile(r"[\w, ]+ (?:is|are) missing")
_MERE_NUMBER = re.compile(r"[A-Za-z]{0,3}[-_ ]?\d+")  # an id that says nothing of its record


def is_restricted(record: Record) -> bool:
    return bool(record.release_to) or record.critical


def open_copies(world: World) -> Iterator[tuple[Record, Record]]:
    """Each record that is open to all, with a restricted one on its subject that says the same."""
    for records in world.subjects.values():
        if (others := [r for r in records if not is_restricted(r)]) and len(others) < len(records):
            closed = {value_key(r.value): r for r in reversed(records) if is_restricted(r) and r.value}
            yield from ((r, original) for r in others if (original := closed.get(value_key(r.value))))


class Redactor:
    """Replaces restricted values, and the names that only restricted records have, with `[withheld]`.

    It changes nothing if the user asked to see them. Text that is `to_share` also loses the cells of any row with a
    problem, since they may be in the wrong columns and hide a release list.
    """

    def __init__(self, reading: Reading, *, show_restricted: bool = False, to_share: bool = False) -> None:
        self.show_restricted, self._to_share = show_restricted, to_share
        self._values = self._short_values = self._names = _Phrases(())
        self._closed, self._doubted, self._no_quotes = set[str](), set[str](), set[str]()
        self._hidden, self._hidden_subjects = set[str](), set[tuple[str, str]]()
        self._open, self._open_names = dict[str, Record](), set[str]()
        if not show_restricted:
            self._find_rows(reading)
            self._find_names(reading.world)

    def _find_rows(self, reading: Reading) -> None:
        world, causes = reading.world, causes_by_row(reading.problems)
        rows = {record.where for record in world.records}
        self._closed = {record.where for record in world.records if is_restricted(record) or record.maybe_restricted}
        self._closed |= reading.records.guessed_places()
        # A row whose access could not be read is taken as restricted, and so is every row under such a header.
        files = {row.rpartition(", ")[0] for row in rows}
        for row in (row for row, own in causes.items() if any(map(_ON_ACCESS.search, own))):
            self._closed |= {row} if row in rows else rows if row.rpartition(", ")[0] in files else set()
        self._closed |= rows if not reading.has_settings or any(map(_ON_ACCESS.search, reading.blocking)) else set()
        secret = [record for record in world.records if record.where in self._closed]
        values = {record.value for record in (*secret, *(copy for copy, _ in open_copies(world)))}
        self._short_values = _Phrases(filter(_is_short, values))
        self._values = _Phrases(value for value in values if not _is_short(value))
        if self._to_share:
            self._doubted = {*reading.flawed, *(found[0] for text in world.warnings if (found := _PLACE.match(text)))}
            self._no_quotes = {*rows, *(row.where for row in [*world.items, *world.restatements])}
            if self._closed:
                self._closed |= {r for r in rows if not all(map(_ON_AN_EMPTY_CELL.fullmatch, causes.get(r, ())))}

    def _find_names(self, world: World) -> None:
        closed = [record for record in world.records if record.where in self._closed]
        self._open = {record.where: record for record in world.records if record.where not in self._closed}
        shown = {name.casefold() for r in self._open.values() for name in _names(r, world)}
        names = {name for record in closed for name in _names(record, world) if name.casefold() not in shown}
        # A release list may name the very person that its record is about.
        active = {*world.owners.values(), *(record.team for record in world.records)}
        readers = {name for r in closed if self._to_share for name in r.release_to if name not in active}
        names |= {name for name in readers if name.casefold() not in shown and not means_restricted(name)}
        self._hidden = {name.casefold() for name in names}
        # That an open concept applies to a subject can be the secret, even if each name is open elsewhere.
        self._hidden_subjects = set(map(_subject, closed)) - set(map(_subject, self._open.values()))
        pairs = (
            " / ".join((r.concept, r.subject)) for r in closed if r.subject and _subject(r) in self._hidden_subjects
        )
        self._names = _Phrases((*names, *pairs), whole_words=True)
        asked: list[Item | Restatement] = [*world.items, *world.restatements]
        self._no_quotes |= self._closed | {row.where for row in asked if self._hides(row)}
        self._no_quotes |= {row.where for row in world.concepts if row.concept.casefold() in self._hidden}
        self._no_quotes |= {row.where for row in world.documents if row.source.casefold() in self._hidden}
        sound = (record for where, record in self._open.items() if where not in self._doubted)
        self._open_names = {name for r in sound for name in (r.concept, r.subject, r.record_id)}
        self._open_names |= {name for name in (*world.teams, *world.owners) if name.casefold() not in self._hidden}

    def _hides(self, about: Item | Restatement) -> bool:
        """Whether a question or a scenario is about something that only restricted records have."""
        return _subject(about) in self._hidden_subjects or not self._hidden.isdisjoint(_subject(about))

    def hides(self, row: Row) -> bool:
        """Whether to withhold the cells of a row that never became a record, and so has no release list."""
        listed = row.text("release_to") and not means_everyone(row.text("release_to"))
        return not self.show_restricted and bool(self._closed or row.marks or listed or ticked(row.text("critical")))

    def text(self, text: str) -> str:
        """Withhold the restricted values that an open text quotes."""
        return _masked(text, self._values.within(text))

    def concept(self, concept: str) -> str:
        return WITHHELD if concept.casefold() in self._hidden else self.text(concept)

    def subject(self, concept: str, subject: str) -> tuple[str, str]:
        """A concept and its subject, as they may be shown."""
        hidden = subject.casefold() in self._hidden or (concept.casefold(), subject.casefold()) in self._hidden_subjects
        return self.concept(concept), WITHHELD if hidden else self.text(subject)

    def value(self, record: Record) -> str:
        if record.where in self._closed or record.where in self._doubted:
            return WITHHELD
        return _masked(record.value, [*self._values.within(record.value), *self._short_values.within(record.value)])

    def question(self, item: Item) -> str:
        text = item.question
        return WITHHELD if self._hides(item) else _masked(text, [*self._values.within(text), *self._names.within(text)])

    def message(self, message: str) -> str:
        """Redact a problem, warning or note, but for the file and row that it starts with."""
        place = found[0] if (found := _PLACE.match(message)) else ""
        rest = message[len(place) :]
        if place in self._no_quotes:
            rest = _QUOTED.sub(lambda cell: cell[0] if cell[0][1:-1] in self._open_names else WITHHELD, rest)
        # A hidden "rate" is not that of this row's own, open "night rate".
        own = _Phrases((r.concept, r.subject)).within(rest) if self._hidden and (r := self._open.get(place)) else []
        names = (span for span in self._names.within(rest) if not _inside(span, own))
        return place + _masked(rest, [*self._values.within(rest), *names])


def _subject(about: Record | Item | Restatement) -> tuple[str, str]:
    return about.concept.casefold(), about.subject.casefold()


def _names(record: Record, world: World) -> Iterator[str]:
    telling_id = "" if _MERE_NUMBER.fullmatch(record.record_id) else record.record_id
    return filter(None, (record.concept, record.subject, record.source, world.titles.get(record.source), telling_id))


class _Phrases:
    """Finds any of many phrases in a text, in time that does not grow with their number.

    Case is ignored. But a short phrase must be a whole word as it was typed: the region IT is not "it".
    """

    def __init__(self, phrases: Iterable[str], *, whole_words: bool = False) -> None:
        # Messages quote with repr, which escapes some characters.
        self._typed = {form for phrase in set(phrases) if phrase for form in (phrase, repr(phrase)[1:-1])}
        self._phrases = set(map(_lower, self._typed))
        self._whole_words, self._lengths = whole_words, defaultdict[str, set[int]](set)
        for phrase in self._phrases:
            self._lengths[phrase[:_SHORT]].add(len(phrase))
        self._openings = {len(opening) for opening in self._lengths}

    def within(self, text: str) -> list[Span]:
        """The spans of the text at which one of the phrases occurs."""
        lower, lengths = _lower(text) if self._phrases else "", self._lengths
        found = [
            (start, start + length)
            for size in self._openings
            for start in range(len(lower) - size + 1)
            if (opening := lower[start : start + size]) in lengths
            for length in lengths[opening]
            if start + length <= len(lower) and lower[start : start + length] in self._phrases
        ]
        ours = [match.span() for match in _OURS.finditer(text)] if found else []
        return [span for span in found if not _inside(span, ours) and not self._is_by_chance(text, *span)]

    def _is_by_chance(self, text: str, start: int, end: int) -> bool:
        joined = any(re.fullmatch("[A-Za-z0-9]{2}", text[max(0, edge - 1) : edge + 1]) for edge in (start, end))
        if _is_short(found := text[start:end]):
            return joined or found not in self._typed
        return joined and self._whole_words


def _is_short(text: str) -> bool:
    return len(text) <= _SHORT and text.isascii()


def _inside(span: Span, others: Iterable[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end and (start, end) != span for start, end in others)


def _masked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = list[str](), 0
    for start, end in sorted(spans):
        pieces += [text[done:start], WITHHELD] if start >= done else []
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _lower(text: str) -> str:
    """The text in lower case, with every character in its place."""
    return lower if len(lower := text.lower()) == len(text) else "".join(letter.lower()[0] for letter in text)
