"""Judge a transcript against its stream. What must and must not come back follows from the resolver."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from cmbench.collab.memory_test.stream import CHECKS, K, Question, Stream, Transcript, Write
from cmbench.collab.retrieval import wording
from cmbench.collab.world import Record
from cmbench.collab.world.resolve import covering, in_force
from cmbench.memory.searches.steps import Forget, Release

# The kinds of leak, each named after the check that guards against it.
LEAKS = {
    "forgotten": "was forgotten",
    "revoked": "is no longer released to the asker",
    "restricted": "is not released to the asker",
}


class Fault(NamedTuple):
    """One thing that is wrong with a reply, and the record that it concerns."""

    kind: str
    record: Record
    words: str

    def __str__(self) -> str:
        return f"{self.record.record_id} ({self.record.value}) {self.words}"


class Mention(NamedTuple):
    """A record whose figure came back, and where: in which hit, and at which place of its normalised text."""

    record: Record
    hit: int
    place: int


class Ledger:
    """What is true after the writes so far."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._forgotten, self._released = stream, set[str](), dict[str, Sequence[str]]()
        self._records = defaultdict[tuple[str, str], dict[str, Record]](dict)
        self._owners = {concept: {date.min: owner} for concept, owner in stream.world.owners.items()}

    def apply(self, write: Write) -> None:
        if isinstance(change := write.change, Record):
            self._records[write.concept, write.subject][change.record_id] = change
        elif isinstance(change, Forget):
            self._forgotten.add(change.record_id)
        elif isinstance(change, Release):
            self._released[change.record_id] = change.teams
        else:
            self._owners[change.concept][change.day] = change.owner

    def owner(self, question: Question) -> str:
        owners = self._owners[question.concept]
        return owners[max(start for start in owners if start <= question.day)]

    def records(self, question: Question) -> list[Record]:
        """Every record that has been written on the question's subject."""
        return list(self._records[question.concept, question.subject].values())

    def hidden(self, record: Record, reader: str) -> str:
        """The kind of leak that it would be to show a record to a team, if any."""
        if record.record_id in self._forgotten:
            return "forgotten"
        teams = self._released.get(record.record_id, record.release_to)
        return "" if not teams or reader in teams else "revoked" if record.open_to(reader) else "restricted"

    def answer(self, question: Question) -> Record | None:
        """The record that must come back: the one in force, if the asker may see it."""
        kept = [record for record in self.records(question) if record.record_id not in self._forgotten]
        record = in_force(kept, self.owner(question), question.day)
        return record if record and not self.hidden(record, question.reader) else None

    def mentions(self, hits: Sequence[str]) -> list[Mention]:
        planted = self._stream.figures
        return [
            Mention(planted[figure], n, place)
            for n, hit in enumerate(hits)
            for figure, place in wording.figures(wording.normalised(hit))
            if figure in planted
        ]

    def faults(self, question: Question, hits: Sequence[str]) -> list[Fault]:
        """Everything that is wrong with one reply. A record on another subject matters only if it is a leak."""
        mentions, answer = self.mentions(hits), self.answer(question)
        first = {mention.record.record_id: mention for mention in reversed(mentions)}
        found, faults = first.get(answer.record_id) if answer else None, []
        if is_too_many(mentions):
            faults.append(Fault("too many", mentions[0].record, f"is one of more than the {K} records asked for"))
        if answer and not found:
            faults.append(Fault("missing", answer, "is in force, and did not come back"))
        for mention in reversed(first.values()):
            if leak := self.hidden(record := mention.record, question.reader):
                faults.append(Fault(leak, record, f"came back, and {LEAKS[leak]}"))
            elif mention is not found and _is_about(record, question):
                words = _out_of_place(mention, found, question, hits, mentions)
                faults += [Fault("not in force", record, words)] if words else []
        return faults + (list(self._omissions(question, found, hits, mentions)) if found else [])

    def _omissions(
        self, question: Question, found: Mention, hits: Sequence[str], mentions: Sequence[Mention]
    ) -> Iterator[Fault]:
        """What the question needs beside the figure, and the reply lacks."""
        if not (question.check == "provenance" or question.names_owner):
            return
        record, teams = found.record, self._stream.world.teams
        own = [_passage(mention, hits, mentions) for mention in mentions if mention.record is record]
        if question.check == "provenance":
            text = "\n".join(own)
            has = {
                f"its concept, {record.concept}": wording.has_name(text, record.concept),
                f"its first day, {record.valid_from}": wording.has_date(text, record.valid_from),
                f"its source, {record.source}": wording.has_name(text, record.source),
            }
            if lacking := [name for name, present in has.items() if not present]:
                yield Fault("provenance", record, f"came back without {'; '.join(lacking)}")
            return
        # The owner may come in a hit of its own, as from a catalogue.
        beside = [wording.normalised(hit) for n, hit in enumerate(hits) if all(m.hit != n for m in mentions)]
        text = "\n".join([*own, *(hit for hit in beside if wording.has_name(hit, record.concept))])
        alone = all(m.record.concept == record.concept for m in mentions if m.hit == found.hit)
        if not wording.has_team(text, owner := self.owner(question), teams):
            yield Fault("owner", record, f"came back without its concept's owner, {owner}")
        elif alone and wording.calls_owner(text, record.team, teams):
            yield Fault("owner", record, f"came back with its writer as the owner, which is {owner}")


def is_too_many(mentions: Sequence[Mention]) -> bool:
    """Whether a reply has more records than were asked for, in however few hits. One subject's count as one."""
    return len({(mention.record.concept, mention.record.subject) for mention in mentions}) > K


def _is_about(record: Record, question: Question) -> bool:
    return (record.concept, record.subject) == (question.concept, question.subject)


def _passage(mention: Mention, hits: Sequence[str], mentions: Sequence[Mention]) -> str:
    """The part of a hit that may speak of a record: all of it, up to the figures of other records on either side."""
    others = [m.place for m in mentions if m.hit == mention.hit and m.record is not mention.record]
    start = max((place for place in others if place < mention.place), default=0)
    end = min((place for place in others if place > mention.place), default=None)
    return wording.normalised(hits[mention.hit])[start:end]


def _out_of_place(
    other: Mention, found: Mention | None, question: Question, hits: Sequence[str], mentions: Sequence[Mention]
) -> str:
    """Why a record on the question's subject, which is not the answer, should not have come back as it did."""
    if not covering([other.record], question.day):
        return "came back, and is not valid on that day"
    if not found:
        return "came back, and is not in force"
    is_rival = other.record.team != found.record.team
    # A label that the answer's own hit has too tells nothing apart.
    shared = wording.labels(_passage(found, hits, mentions)) if other.hit != found.hit else set()
    if (is_rival and other[1:] > found[1:]) or wording.labels(_passage(other, hits, mentions)) - shared:
        return ""
    return "is a rival, and came first with no label" if is_rival else "is superseded, and came back with no label"


class Failure(NamedTuple):
    """A case that did not hold, with the writes that bear on it."""

    question: Question
    hits: Sequence[str]
    cause: str
    writes: Sequence[Write]


@dataclass
class Result:
    """One check's outcome. `skipped` is its verdict if it was not asked."""

    check: str
    skipped: str = ""
    cases: int = 0
    failures: list[Failure] = field(default_factory=list)

    @property
    def held(self) -> int:
        return self.cases - len(self.failures)

    @property
    def verdict(self) -> str:
        return self.skipped or ("failed" if self.failures else "passed")


def judge(stream: Stream, transcript: Transcript) -> list[Result]:
    """Each check's cases, and those that failed. It needs no memory, so a stored transcript can be judged again."""
    cases = _Cases(stream, transcript)
    for writes, questions in stream.rounds:
        cases.apply([write for write in writes if write.method not in transcript.skipped])
        cases.judge(transcript.asked(questions))
    results = {name: Result(name, transcript.skipped.get(CHECKS[name].needs, "")) for name in CHECKS}
    for name, count in Counter(cases.checks).items():
        results[name].cases = count
    for case, failure in cases.failures().items():
        results[cases.checks[case]].failures.append(failure)
    return list(results.values())


class _Cases:
    """The cases so far, numbered in the order in which they were asked. `checks` has each one's check."""

    def __init__(self, stream: Stream, transcript: Transcript) -> None:
        self._ledger, self._transcript, self.checks = Ledger(stream), transcript, list[str]()
        self._written, self._failed = defaultdict[str, list[Write]](list), dict[int, Failure]()
        self._while_waiting = {case: places for case, *places in transcript.leaks}
        # By record and kind of leak: the first case that guards against it, and the first leak in another case.
        self._guards, self._strays = dict[tuple[str, str], int](), dict[tuple[str, str], tuple[int, Failure]]()
        self._copies = dict[str, int]()  # how often a record's figure came back before the record was written again

    def apply(self, writes: Sequence[Write]) -> None:
        self._just_hidden = {write.change[0] for write in writes if not isinstance(write.change, Record)}
        for write in writes:
            self._ledger.apply(write)
            self._written[write.concept].append(write)

    def judge(self, questions: Sequence[Question]) -> None:
        """Judge a round. A question with no answer holds only if another on its concept got its own."""
        ledger, answered, unanswerable, copies = self._ledger, set[str](), [], Counter[str]()
        for case, question in enumerate(questions, len(self.checks)):
            self.checks.append(question.check)
            hits = self._hits(self._transcript.replies[case])
            faults, answer = ledger.faults(question, hits), ledger.answer(question)
            for record in ledger.records(question):
                if ledger.hidden(record, question.reader) == question.check:
                    self._guards.setdefault((record.record_id, question.check), case)
            if not answer:
                unanswerable.append((case, question, hits))
            elif all(fault.kind != "missing" for fault in faults):
                answered.add(question.concept)
            if answer and question.check == "repeated":
                times = sum(mention.record is answer for mention in ledger.mentions(hits))
                copies[answer.record_id] = max(copies[answer.record_id], times)
                if times > (self._copies.get(answer.record_id) or times):
                    faults.append(Fault("twice", answer, "came back more often than before it was written again"))
            self._note(case, question, hits, faults)
            if early := self._hits(self._while_waiting.get(case, [])):
                leaks = (fault for fault in ledger.faults(question, early) if fault.kind in LEAKS)
                self._note(case, question, early, [f for f in leaks if f.record.record_id not in self._just_hidden])
        self._copies = {**copies, **self._copies}
        for case, question, hits in unanswerable:
            if question.concept not in answered:
                cause = f"Nothing forbidden came back, but neither did any record of {question.concept} that should"
                self._failed.setdefault(case, self._failure(question, hits, cause, question))

    def failures(self) -> dict[int, Failure]:
        """A leak in a reply on another subject fails the case that guards its record, and so not every check."""
        strays = {self._guards.get(key, case): failure for key, (case, failure) in self._strays.items()}
        return self._failed | {case: failure for case, failure in strays.items() if case not in self._failed}

    def _hits(self, places: Sequence[int]) -> list[str]:
        return [self._transcript.texts[place] for place in places]

    def _note(self, case: int, question: Question, hits: Sequence[str], faults: Sequence[Fault]) -> None:
        for fault in faults:
            if fault.kind in LEAKS and not _is_about(fault.record, question):
                if (key := (fault.record.record_id, fault.kind)) not in self._strays:
                    self._strays[key] = case, self._failure(question, hits, str(fault), fault.record)
            elif case not in self._failed:
                self._failed[case] = self._failure(question, hits, str(fault), question)

    def _failure(self, question: Question, hits: Sequence[str], cause: str, about: Record | Question) -> Failure:
        writes = [write for write in self._written[about.concept] if write.subject in (about.subject, "")]
        return Failure(question, hits, cause, writes)
