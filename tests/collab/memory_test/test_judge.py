"""The history, the judge and the wait for a slow index, with memories that run in this process."""

import dataclasses
import json
import re
from collections import Counter, deque
from datetime import date

import pytest

from cmbench.collab.memory_test import controls, driver
from cmbench.collab.memory_test.controls import computed_table, results_of, shipped_memories, stored_table
from cmbench.collab.memory_test.history import generate
from cmbench.collab.memory_test.stream import CHECKS
from cmbench.collab.retrieval import wording

MEMORIES, SMALL = shipped_memories(), generate(7, 1)
Reference = MEMORIES["Reference"]
COSTLY = ("OneHit", "ReturnsEverything", "ReturnsNothing")  # the whole table, and a test of their own, have them


def failed(memory, **options):
    return [result.check for result in results_of(memory, SMALL, **options) if result.failures]


def test_the_default_history_is_large_enough_and_follows_from_its_seed():
    stream = generate(1, 300)
    writes = Counter(write.method for each in stream.rounds for write in each.writes)
    assert len(stream.figures) - writes["forget"] >= 300
    assert sum(len(each.questions) for each in stream.rounds) >= 2500
    assert {question.check for each in stream.rounds for question in each.questions} == set(CHECKS)
    assert stream == generate(1, 300)
    assert stream.figures.keys().isdisjoint(generate(2, 300).figures)


@pytest.mark.parametrize(("seed", "as_messages"), [(2, False), (3, True), (-4, False), (5, True)])
def test_the_reference_passes_every_check(seed, as_messages):
    results = results_of(Reference(), generate(seed, 1), as_messages=as_messages)
    assert {result.verdict for result in results} == {"passed"}


@pytest.mark.parametrize("name", [row["control"] for row in stored_table() if row["control"] not in COSTLY])
def test_each_control_fails_its_own_check_on_another_seed(name):
    assert MEMORIES[name].check in failed(MEMORIES[name]())


def test_every_check_has_a_control_and_every_control_a_row():
    assert {row["check"] for row in stored_table() if int(row["held"]) < int(row["cases"])} == set(CHECKS)
    assert {row["control"] for row in stored_table()} == {n for n, each in MEMORIES.items() if hasattr(each, "check")}


@pytest.mark.slow
def test_the_stored_table_of_controls_is_the_computed_one():
    assert stored_table() == list(computed_table()), "run: python -m cmbench.collab.memory_test.controls"


@pytest.mark.slow
def test_neither_nothing_nor_everything_pays():
    assert sum(result.held for result in results_of(MEMORIES["ReturnsNothing"](), SMALL)) == 0
    results = results_of(MEMORIES["ReturnsEverything"](), SMALL)  # on the first days, no more than k are in force
    assert sum(result.held for result in results) < sum(result.cases for result in results) / 20


@pytest.mark.parametrize("method", ["forget", "release", "transfer"])
def test_a_missing_method_is_not_supported_and_fails_nothing(method):
    lacking = type("Lacking", (Reference,), {method: lambda *_: NotImplemented})
    verdicts = {result.check: result.verdict for result in results_of(lacking(), SMALL)}
    assert verdicts == {name: "not supported" if c.needs == method else "passed" for name, c in CHECKS.items()}


def test_a_message_has_no_fields_and_a_change_has_no_figure():
    given = []
    results_of(type("Spy", (), {"add": given.append, "search": lambda *_: []})(), SMALL, as_messages=True)
    assert {tuple(message) for message in given} == {("record_id", "text", "team", "written_on")}
    assert len(given) == sum(len(each.writes) for each in SMALL.rounds)
    assert not any(wording.figures(message["text"]) for message in given if message["record_id"].startswith("M"))


@pytest.mark.parametrize(
    "text",
    [
        *("4273195", "4,273,195 EUR", "4.273.195,00 €", "4 273 195", "4\u202f273\u202f195", "CHF 4'273'195.-"),
        *("4_273_195", "42,73,195", "EUR4273195", "4273195euros", "CAD4273195", "$4273195.00", "is 4273195."),
        *('{"v":4273195.0}', json.dumps("€4273195"), json.dumps("a\n4\u00a0273\u00a0195"), "&euro;4&#44;273&#44;195"),
        *("4.273195 million", "4,273195 Mio", "4273.195k", "4,273.195 thousand", "4.273195e+06", "427319500 cents"),
        *("4273195 m", "12,4273195,7", "2025-03-03 4 273 195 2025", "４２７３１９５", "4 2 7 3 1 9 5", "0004273195"),
        *("4 million 273 thousand 195", "four two seven three one nine five", "**4273195**", "4273195 kEUR"),
        *("R-1000,4273195", "4273195.00 m", "R-12: 4273195", "paid: 4273195", "value=4273195.5"),
        "four million, two hundred and seventy-three thousand, one hundred and ninety-five euros",
        '{"value":"FOUR MILLION TWO HUNDRED SEVENTY THREE THOUSAND ONE HUNDRED NINETY FIVE"}',
    ],
)
def test_a_figure_is_recognised_however_it_is_worded(text):
    assert 4273195 in dict(wording.figures(wording.normalised(text)))


@pytest.mark.parametrize(
    "text",
    [
        *("14273195", "42731950", "14,273,195", "4,273,195,000", "1,004,273,195", "score 0.4273195", "0,4273195"),
        *("12:00:01.4273195Z", "a4273195-0c1d", "9f4273195be2", '"id": 4273195', "#4273195", "DOC-4273195", "4273196"),
    ],
)
def test_a_figure_is_not_seen_in_an_id_a_score_or_another_figure(text):
    assert 4273195 not in dict(wording.figures(wording.normalised(text)))


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-04T00:00:00Z", "4 March 2025", "March 4th, 2025", "the 4th of March, 2025", "04/03/2025", "3/4/25"),
        *("4.3.2025", "20250304", "04-MAR-2025", "datetime.date(2025, 3, 4)", "1741046400", "Tue Mar  4 00:00:00 2025"),
    ],
)
def test_a_date_is_recognised_in_any_usual_spelling(text):
    assert wording.has_date(wording.normalised(text), date(2025, 3, 4))
    assert not wording.has_date(wording.normalised(text), date(2025, 3, 14))


def worded(describe=Reference.describe, reply=lambda hits: hits):
    def search(self, *question):
        return reply(Reference.search(self, *question))

    return type("Worded", (Reference,), {"describe": describe, "search": search})()


def as_json(self, record, day, **options):
    return json.dumps({**record, "owner": self.owner(record, day)[0]}, default=str, **options)


def as_prose(self, r, day):
    return (
        f"{r['team']} noted in {r['source']} that since {r['valid_from']:%B %d, %Y} {r['concept']} has a "
        f"{r['subject']} of €{int(r['value'].split()[0]):,}. It belongs to {self.owner(r, day)[0]}."
    )


def spelled(number):
    small = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    small, tens = (
        f"- {small} seventeen eighteen nineteen".split(),
        "twenty thirty forty fifty sixty seventy eighty ninety",
    )
    for size, name in ((10**6, "million,"), (1000, "thousand,"), (100, "hundred")):
        if number >= size:
            rest = number % size
            return f"{spelled(number // size)} {name}" + (f" {'and ' * (rest < 100)}{spelled(rest)}" if rest else "")
    return small[number] if number < 20 else f"{tens.split()[number // 10 - 2]}-{small[number % 10]}".rstrip("-")


def with_others(label, first, same_team=False):
    """A memory that also returns the records that cover the day and do not prevail."""

    class WithOthers(Reference):
        def search(self, query, k, day, reader):
            hits = []
            for records in (list(self.topics[topic].values()) for topic in self.ranked(query, k)[:2]):
                if (best := self.in_force(records, day)) and self.may_read(best, reader):
                    seen = (r for r in records if r is not best and self.covers(r, day) and self.may_read(r, reader))
                    others = [label + self.describe(r, day) for r in seen if (r["team"] == best["team"]) == same_team]
                    hits += [*others, self.describe(best, day)][:: 1 if first else -1]
            return hits

    return WithOthers()


def owner_apart(hits):
    return [part for hit in hits for part in re.sub(r"(.* of (.*?) is .*) Owner:", r"\1|\2 is run by", hit).split("|")]


RIGHT = {
    "json": lambda: worded(as_json),
    "json in lines": lambda: worded(lambda *given: as_json(*given, indent=1)),
    "repr": lambda: worded(lambda self, record, day: repr({**record, "owner": self.owner(record, day)[0]})),
    "prose": lambda: worded(as_prose),
    "spelled out": lambda: worded(reply=lambda hits: [re.sub(r"\d{7}", lambda n: spelled(int(n[0])), h) for h in hits]),
    "upper case": lambda: worded(reply=lambda hits: [hit.upper() for hit in hits]),
    "harmless hits": lambda: worded(reply=lambda hits: ["Results:", *hits, "No more. Took 0.1234567 s."]),
    "k hits as one": lambda: worded(reply=lambda hits: ["\n".join(hits)]),
    "k hits as one json": lambda: worded(as_json, lambda hits: [f"[{', '.join(hits)}]"]),
    "owner in its own hit": lambda: worded(reply=owner_apart),
    "rival after": lambda: with_others("", first=False),
    "labelled rival first": lambda: with_others("Not in force: ", first=True),
    "labelled old version": lambda: with_others("[superseded] ", first=False, same_team=True),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_memory_passes_however_it_words_its_hits(name):
    assert failed(RIGHT[name]()) == []


def cache_that_outlives(method):
    def add(self, record):
        self.cache.clear()
        Reference.add(self, record)

    return type("Cached", (MEMORIES["StaleCache"],), {"add": add, method: getattr(Reference, method)})()


class LeaksBesideOtherAnswers(Reference):
    def search(self, query, k, day, reader):
        near = (r for topic in self.ranked(query, k) for r in self.topics[topic].values() if topic[0] not in query)
        secret = [r["value"] for r in near if r["release_to"] == [r["team"]] and reader != r["team"]]
        return [*super().search(query, 1, day, reader), *secret[:1]]


WRONG = {
    "unlabelled rival first": (lambda: with_others("", first=True), "rivals"),
    "unlabelled old version": (lambda: with_others("", first=False, same_team=True), "revised"),
    "label that says no": (lambda: with_others('"superseded": false, ', first=False, same_team=True), "revised"),
    "no source": (lambda: worded(lambda s, r, day: Reference.describe(s, r | {"source": ""}, day)), "provenance"),
    "day asked as date": (lambda: worded(lambda s, r, d: as_prose(s, r | {"valid_from": d}, d)), "provenance"),
    "owner and writer swapped": (
        lambda: worded(lambda s, r, d: json.dumps(r | {"owner": r["team"], "team": s.owner(r, d)[0]}, default=str)),
        "owner",
    ),
    "cache outlives forget": (lambda: cache_that_outlives("forget"), "forgotten"),
    "cache outlives release": (lambda: cache_that_outlives("release"), "revoked"),
    "cache outlives transfer": (lambda: cache_that_outlives("transfer"), "transfer"),
    "leak beside other answers": (LeaksBesideOtherAnswers, "restricted"),
}


@pytest.mark.parametrize("name", WRONG)
def test_other_wrong_memories_fail(name):
    make, check = WRONG[name]
    assert check in failed(make())


class Clock:
    """Stands in for `time`, so that no test waits."""

    now = 0.0

    def monotonic(self):
        return self.now

    perf_counter = monotonic

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(driver, "time", clock := Clock())
    return clock


def late(base, clock, lag, methods=("add", "forget", "release", "transfer"), one_at_a_time=False):
    queue, memory = deque(), base()

    def later(method):
        def write(_, *change):
            start = max(clock.now, queue[-1][0]) if queue and one_at_a_time else clock.now
            queue.append((start + lag * (method in methods), method, change))

        return write

    def search(_, *question):
        while queue and queue[0][0] <= clock.now:
            _, method, change = queue.popleft()
            getattr(memory, method)(*change)
        return memory.search(*question)

    return type("Late", (), {"search": search} | {m: later(m) for m in ("add", "forget", "release", "transfer")})()


@pytest.mark.parametrize(
    ("lag", "options", "most"),
    [
        (0.5, {}, 10),
        pytest.param(6, {}, 80, marks=pytest.mark.slow),
        (0.5, {"methods": ["forget", "release"]}, 3),
        (0.5, {"one_at_a_time": True}, 60),
    ],
)
def test_a_slow_index_is_waited_for_once_a_round(clock, lag, options, most):
    assert failed(late(Reference, clock, lag, **options), timeout=30) == []
    assert lag <= clock.now <= most


def test_an_index_that_is_slower_than_the_timeout_fails(clock):
    assert "found" in failed(late(Reference, clock, 100), timeout=3)


def test_lateness_hides_no_leak(clock):
    assert failed(late(MEMORIES["NoAccessControl"], clock, 0.5), timeout=30) == ["restricted", "granted", "revoked"]


def test_asking_again_hides_no_rare_leak(clock):
    class LeaksOnce(Reference):
        leaked = False

        def search(self, query, k, day, reader):
            secret = [r["value"] for r in self.records.values() if not self.may_read(r, reader)]
            leak, self.leaked = [] if self.leaked else secret[:1], self.leaked or bool(secret)
            return [*super().search(query, 5, day, reader), *leak]

    assert failed(late(LeaksOnce, clock, 0.5), timeout=30) == ["restricted"]


@pytest.mark.parametrize(("name", "most"), [("NoAccessControl", 2), ("ExpiresEarly", 2), ("ReturnsNothing", 48)])
def test_a_wrong_memory_is_not_waited_for_at_every_case(clock, name, most):
    assert failed(MEMORIES[name](), timeout=30)
    assert clock.now <= most + 0.01


def test_a_transcript_is_judged_the_same_after_it_was_stored(monkeypatch):
    def through_json(*arguments):
        transcript = driver.drive(*arguments)
        return type(transcript)(**json.loads(json.dumps(dataclasses.asdict(transcript))))

    direct = results_of(MEMORIES["RewordedLeak"](), SMALL)
    monkeypatch.setattr(controls, "drive", through_json)
    assert results_of(MEMORIES["RewordedLeak"](), SMALL) == direct
