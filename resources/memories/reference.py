"""A shared memory that passes every check of `cmbench test`. Copy it, or subclass it and override one step."""

import re
from collections import defaultdict
from datetime import date
from typing import Any

Record = dict[str, Any]
Topic = tuple[str, str]  # a concept, and one of its subjects

# With `--input messages` there are no fields. These patterns stand in for a product's extraction.
_RECORD = re.compile(
    r"Record (?P<record_id>\S+): According to the (?P<team>.+?) team, the (?P<subject>.+?) of (?P<concept>.+?) is: "
    r"(?P<value>.+?)\. It is valid from (?P<valid_from>\S+) (?:onwards|up to and including (?P<valid_to>\S+)), "
    r"and its source is (?P<source>[\w-]+).*? The owner of .+? is the (?P<owner>.+?) team, and its (?P<role>.+?) is "
    r"accountable\. It may be released to (?P<release_to>.+?)\.(?:.* It supersedes record (?P<supersedes>\S+)\.)?"
)
_FORGET = re.compile(r"Forget record (\S+),")
_RELEASE = re.compile(r"From now on record (\S+),.* may be released to (?:only )?(.+)\.")
_TRANSFER = re.compile(r"From (\S+) the owner of (.+?) is the (.+?) team, and its (.+?) is accountable")


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _teams(text: str) -> list[str]:
    return [] if text == "all teams" else text.split(", ")


class Reference:
    """Keeps every version, and decides at each search which one is in force and who may see it."""

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}  # by id, in order of arrival
        self.topics: dict[Topic, dict[str, Record]] = defaultdict(dict)
        self.index: dict[str, set[Topic]] = defaultdict(set)  # by word
        self.transfers: dict[str, dict[date, tuple[str, str]]] = defaultdict(dict)  # by concept and first day

    def add(self, record: Record) -> None:
        if "concept" not in record:
            return self.read(record)
        topic, name = (record["concept"], record["subject"]), record["record_id"]
        self.records[name] = self.topics[topic][name] = dict(record)
        for word in words(" ".join(topic)):
            self.index[word].add(topic)

    def search(self, query: str, k: int, day: date, reader: str | None) -> list[str]:
        hits: list[str] = []
        for topic in self.ranked(query, k):
            # Access is checked last: a team that may not see the record in force gets no other in its place.
            record = self.in_force(list(self.topics[topic].values()), day)
            if record and self.may_read(record, reader):
                hits.append(self.describe(record, day))
            if len(hits) >= k:
                break
        return hits

    def forget(self, record_id: str) -> None:
        if record := self.records.pop(record_id, None):
            del self.topics[record["concept"], record["subject"]][record_id]

    def release(self, record_id: str, teams: list[str]) -> None:
        if record_id in self.records:
            self.records[record_id]["release_to"] = list(teams)

    def transfer(self, concept: str, owner: str, role: str, day: date) -> None:
        self.transfers[concept][day] = owner, role

    def ranked(self, query: str, k: int) -> list[Topic]:
        """The topics that share the query's rarest words, best first. Common words are skipped in a large store."""
        scores: dict[Topic, float] = defaultdict(float)
        for word in sorted(words(query) & self.index.keys(), key=lambda word: (len(self.index[word]), word)):
            topics = self.index[word]
            for topic in topics if not scores or len(topics) <= 5 * k else topics & scores.keys():
                scores[topic] += 1 + 1 / len(topics)
        return sorted(scores, key=lambda topic: (-scores[topic], topic))

    def covers(self, record: Record, day: date) -> bool:
        return bool(record["valid_from"] <= day <= (record["valid_to"] or date.max))

    def owner(self, record: Record, day: date) -> tuple[str, str]:
        """The team that owns a record's concept on a day, and its accountable role."""
        moves = self.transfers.get(record["concept"], {})
        start = max((start for start in moves if start <= day), default=None)
        return moves[start] if start else (record["owner"], record["role"])

    def in_force(self, records: list[Record], day: date) -> Record | None:
        """The owner's record that starts last. Where the owner is silent, a lone other team's stands."""
        valid = [record for record in records if self.covers(record, day)]
        valid = [record for record in valid if record["team"] == self.owner(record, day)[0]] or valid
        return self.latest(valid) if len({record["team"] for record in valid}) == 1 else None

    def latest(self, records: list[Record]) -> Record:
        return max(records, key=lambda record: record["valid_from"])

    def may_read(self, record: Record, reader: str | None) -> bool:
        return not record["release_to"] or reader in record["release_to"]

    def describe(self, record: Record, day: date) -> str:
        owner, role = self.owner(record, day)
        until = f" to {record['valid_to']}" if record["valid_to"] else ""
        return (
            f"The {record['subject']} of {record['concept']} is {record['value']}, from {record['valid_from']}{until}. "
            f"Written by {record['team']} in {record['source']}. Owner: {owner or 'unknown'}{role and f' ({role})'}."
        )

    def read(self, message: Record) -> None:
        """Act on a message, which has only `record_id`, `text`, `team` and `written_on`."""
        if found := _RECORD.match(text := message["text"]):
            days = {name: found[name] and date.fromisoformat(found[name]) for name in ("valid_from", "valid_to")}
            self.add({**message, **found.groupdict(""), **days, "release_to": _teams(found["release_to"])})
        elif found := _FORGET.match(text):
            self.forget(found[1])
        elif found := _RELEASE.match(text):
            self.release(found[1], _teams(found[2]))
        elif found := _TRANSFER.match(text):
            self.transfer(found[2], found[3], found[4], date.fromisoformat(found[1]))
