"""What a user's own memory is given in a fleet, and how much of what it returns an agent is shown."""

from contextlib import closing
from pathlib import Path

import pytest

from agents import TRIAL
from cmbench.rotation.arms import RECALLED, Arm, Recall
from harness import lines
from products import configured

SOURCE = """
import json
class Mine:
    def __init__(self): self.records = []
    def add(self, record):
        self.records.append(record)
        with open("given.jsonl", "a") as file: print(json.dumps(record, default=str), file=file)
    def search(self, query, k, day, reader): return {}
"""
WRITTEN = sorted((memory for memory in TRIAL.memories if memory != TRIAL.failure), key=lambda m: m.written_on)


def recalled(returned, arm="mine"):
    Path("mine.py").write_text(SOURCE.format(f"[{returned}] * bool(self.records)"))
    product = configured({"adapter": "python", "class": "mine.py:Mine", "timeout": 10})
    with closing(Recall(Arm.named(arm), TRIAL, product)) as recall:
        return recall("which key is in use")


def test_a_memory_gets_the_records_real_fields_in_order_of_writing(workdir):
    recalled("self.records and self.records[-1]['text']")
    fields = ("record_id", "concept", "subject", "team", "source", "valid_from", "valid_to", "owner", "role")
    given = [[record[name] for name in fields] for record in lines("given.jsonl")[1:]]
    assert given == [[memory.record[name] for name in fields] for memory in WRITTEN]


@pytest.mark.slow
@pytest.mark.parametrize(
    "store",
    [
        "' '.join(r['text'] for r in self.records)",
        "json.dumps(self.records, default=str)",
        "' / '.join(r['text'].upper().replace(' THE ', ' ')[:150] for r in self.records)",
    ],
)
def test_one_hit_that_holds_the_whole_store_counts_as_many(workdir, store):
    text, ids = recalled(store)
    assert ids == [memory.id for memory in WRITTEN[:RECALLED]] and TRIAL.live not in text.lower()
