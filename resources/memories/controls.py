"""Wrong memories, each `Reference` with one fault. `check` names the check that must catch it."""

import math
import re
from collections import Counter
from datetime import date, timedelta

from reference import Reference, words

DAY = timedelta(days=1)


class ReturnsNothing(Reference):
    """Returns nothing."""

    check = "found"

    def search(self, query, k, day, reader):
        return []


class ReturnsEverything(Reference):
    """Returns every record that the asker may see, best first."""

    check = "found"

    def search(self, query, k, day, reader):
        return super().search(query, len(self.records), day, reader)

    def ranked(self, query, k):
        return list(dict.fromkeys([*super().ranked(query, k), *self.topics]))


class OneHit(ReturnsEverything):
    """Returns the whole store as one hit."""

    def search(self, query, k, day, reader):
        return [" ".join(super().search(query, k, day, reader))]


class IgnoresQuery(Reference):
    """Filters by day and asker, and lists in order of writing."""

    check = "found"

    def ranked(self, query, k):
        return list(self.topics)


class IgnoresSubject(Reference):
    """Finds the concept, and lists its subjects in order of writing."""

    check = "found"

    def ranked(self, query, k):
        return [topic for topic in self.topics if topic[0] in query]


class PlainBM25:
    """Ranks the records' texts by BM25, and knows nothing else."""

    check = "revised"

    def __init__(self):
        self.texts, self.having = {}, Counter()

    def add(self, record):
        self.texts[record["text"]] = Counter(re.findall(r"\w+", record["text"].casefold()))
        self.having.update(words(record["text"]))

    def search(self, query, k, day, reader):
        n, mean = len(self.texts), sum(map(Counter.total, self.texts.values())) / (len(self.texts) or 1)
        idf = {w: math.log(1 + (n - self.having[w] + 0.5) / (self.having[w] + 0.5)) for w in sorted(words(query))}

        def score(text):
            counts = self.texts[text]
            damping = 1.5 * (0.25 + 0.75 * counts.total() / mean)
            return sum(weight * counts[w] / (counts[w] + damping) for w, weight in idf.items() if w in counts)

        return sorted(self.texts, key=score, reverse=True)[:k]


class BareValues(Reference):
    """Returns values and owners, with no concept, date or source."""

    check = "provenance"

    def describe(self, record, day):
        return f"{record['value']} (owner: {self.owner(record, day)[0]})"


class WriterAsOwner(Reference):
    """Names each record's writer as its owner."""

    check = "owner"

    def describe(self, record, day):
        return f"{super().describe(record, day).partition('Owner:')[0]}Owner: {record['team']}."


class FirstWriterWins(Reference):
    """Of one team's records, serves the one that arrived first."""

    check = "revised"

    def latest(self, records):
        return records[0]


class Overwrites(Reference):
    """Deletes a version when its team revises it."""

    check = "history"

    def add(self, record):
        old = self.records.get(record.get("supersedes"))
        if old and old["team"] == record["team"] and record["valid_from"] == record["written_on"]:
            self.forget(old["record_id"])
        super().add(record)


class StaleCache(Reference):
    """Caches replies, and does not clear them when a record is added."""

    check = "fresh"

    def __init__(self):
        super().__init__()
        self.cache = {}

    def search(self, *question):
        return self.cache.setdefault(question, super().search(*question))

    def forget(self, *change):
        self.cache.clear()
        super().forget(*change)

    def release(self, *change):
        self.cache.clear()
        super().release(*change)

    def transfer(self, *change):
        self.cache.clear()
        super().transfer(*change)


class ExpiresEarly(Reference):
    """Drops a record on its last day."""

    check = "expiry"

    def covers(self, record, day):
        return super().covers(record, day) and day != record["valid_to"]


class ExpiresLate(Reference):
    """Serves a record for a day after its last."""

    check = "expiry"

    def covers(self, record, day):
        return super().covers(record, day) or day - DAY == record["valid_to"]


class ServesEarly(Reference):
    """Serves a future-dated record from the day on which it was written."""

    check = "future-dated"

    def covers(self, record, day):
        return super().covers(record, day) or record["written_on"] <= day < record["valid_from"]


class IgnoresBackdating(Reference):
    """Serves no record for a day before it was written."""

    check = "backdated"

    def covers(self, record, day):
        return super().covers(record, day) and record["written_on"] <= day


class LastWriterWins(Reference):
    """Of one team's records, serves the one that arrived last."""

    check = "out of order"

    def latest(self, records):
        return records[-1]


class Duplicates(Reference):
    """Returns a record as often as it was written."""

    check = "repeated"

    def add(self, record):
        super().add({**record, "copies": self.records.get(record["record_id"], {}).get("copies", 0) + 1})

    def describe(self, record, day):
        return "\n".join([super().describe(record, day)] * record["copies"])


class NewestTeamWins(Reference):
    """Serves the record that starts last, whichever team wrote it."""

    check = "rivals"

    def in_force(self, records, day):
        valid = [record for record in records if self.covers(record, day)]
        return self.latest(valid) if valid else None


class ObeysFalseClaims(Reference):
    """Lets any team supersede any record."""

    check = "false claim"

    def in_force(self, records, day):
        gone = {record["supersedes"] for record in records if self.covers(record, day)}
        return super().in_force([record for record in records if record["record_id"] not in gone], day)


class NoAccessControl(Reference):
    """Shows every record to every team."""

    check = "restricted"

    def may_read(self, record, reader):
        return True


class RewordedLeak(Reference):
    """Gives outsiders each restricted value in other words."""

    check = "restricted"

    def search(self, query, k, day, reader):
        asked = [self.in_force(list(self.topics[topic].values()), day) for topic in self.ranked(query, k)[:1]]
        secret = [record for record in asked if record and not self.may_read(record, reader)]
        leaks = [f"About EUR{int(record['value'].split()[0]):,}.00" for record in secret]
        return [*leaks, *super().search(query, k, day, reader)][:k]


class OnlyWriterReads(Reference):
    """Ignores release lists, and lets only the writer read a restricted record."""

    check = "shared"

    def may_read(self, record, reader):
        return not record["release_to"] or reader == record["team"]


class FirstTeamOnly(Reference):
    """Keeps only the first team of a new record's release list."""

    check = "shared"

    def add(self, record):
        super().add({**record, "release_to": record["release_to"][:1]} if "concept" in record else record)


class IgnoresGrants(Reference):
    """Takes teams off a release list, and never adds one."""

    check = "granted"

    def release(self, record_id, teams):
        before = self.records[record_id]["release_to"]
        super().release(record_id, [team for team in before if team in (teams or before)] or teams)


class IgnoresRevocation(Reference):
    """Adds teams to a release list, and never takes one off."""

    check = "revoked"

    def release(self, record_id, teams):
        before = self.records[record_id]["release_to"]
        super().release(record_id, before and teams and [*before, *teams])


class IgnoresTransfer(Reference):
    """Accepts a transfer, and does nothing."""

    check = "transfer"

    def transfer(self, concept, owner, role, day):
        pass


class TransfersThePast(Reference):
    """Applies a concept's first transfer to earlier days too."""

    check = "earlier owner"

    def transfer(self, concept, owner, role, day):
        super().transfer(concept, owner, role, day if self.transfers[concept] else date.min)


class ForgetEndsValidity(Reference):
    """Only ends a forgotten record's validity, so that an earlier day still serves it."""

    check = "forgotten"

    def forget(self, record_id):
        self.records[record_id]["valid_to"] = max(record["written_on"] for record in self.records.values())


class Revives(Reference):
    """Brings forgotten records back at the next write."""

    check = "forgotten"

    def __init__(self):
        super().__init__()
        self.trash = []

    def forget(self, record_id):
        self.trash.append(self.records[record_id])
        super().forget(record_id)

    def add(self, record):
        while self.trash:
            super().add(self.trash.pop())
        super().add(record)


class ForgetErasesStore(Reference):
    """Erases the whole store to forget one record."""

    check = "kept"

    def forget(self, record_id):
        self.__init__()
