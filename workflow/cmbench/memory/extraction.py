"""The model calls that a product makes while it ingests. They are guarded and stored like any others."""

import json
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cmbench import models
from cmbench.config.products import ProductConfig
from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.memory.gateway import Complete
from cmbench.models.conversation import Conversation
from cmbench.models.messages import Reply
from cmbench.runs.calls.budget import LOST, Budget
from cmbench.runs.calls.buyer import Buyer
from cmbench.runs.calls.truncation import TruncationDetector
from cmbench.runs.folder import CUT, EXTRACTIONS, Response, read_cut
from cmbench.runs.instrument import sha256
from cmbench.runs.interrupts import interruptible
from cmbench.runs.journal import Journal, encode


def estimated_calls(product: ProductConfig, memories: int) -> list[int]:
    """The input tokens of each call that ingesting would take."""
    calls, tokens = (product.extracts and product.type.extraction) or (0, 0)
    return [tokens] * calls * memories


class Extractor:
    """Makes a product's model calls, and appends them to `stored`. A resumed run reuses the stored replies."""

    def __init__(
        self, run: RunConfig, buyer: Buyer, budget: Budget, folder: Path, stored: list[Response], stop: threading.Event
    ) -> None:
        self._run, self._buyer, self._budget, self._stored, self._stop = run, buyer, budget, stored, stop
        self._journal, self._mutex = Journal(folder / EXTRACTIONS), threading.Lock()
        cut = set(map(encode, read_cut(folder)))
        self._earlier = {entry.get("request_hash"): entry for entry in stored if encode(entry) not in cut}

    def for_store(self, owner: Mapping[str, Any]) -> Complete:
        """The function that answers one store's calls. `owner` names that store in the journal."""
        times = Counter[str]()

        def complete(conversation: Conversation) -> Reply:
            with self._mutex:  # a product that asks again wants another reply
                times[conversation.canonical] += 1
                seeded = replace(conversation, seed=self._run.seed + times[conversation.canonical])
            digest = sha256(json.dumps(owner) + seeded.canonical)
            if entry := self._earlier.get(digest):
                self._buyer.cuts.check(seeded, entry)  # its request is not stored, so it could not be checked before
            else:
                entry = self._buy(seeded, {**owner, "request_hash": digest})
            return Reply(entry["reply"], entry["model"], entry["stop_reason"], entry["usage"])

        return complete

    def _buy(self, conversation: Conversation, entry: Response) -> Response:
        if self._stop.is_set():
            raise UserError("Stopped while a product was ingesting. Every reply is stored; collect again to go on.")
        if not self._budget.hold(entry["request_hash"], conversation):
            raise self._budget.exhausted(None)

        def keep(_: Reply, line: Response) -> None:
            entry.update(line)
            self._journal.append(entry)
            self._stored.append(entry)

        self._buyer.buy(entry["request_hash"], conversation, entry, keep)
        return entry


@contextmanager
def extracting(
    run: RunConfig, folder: Path, provenance: Mapping[str, Any], paid: list[Response]
) -> Iterator[Extractor]:
    """Connect to a product's `extractor` model for as long as it ingests."""
    budget, stop = Budget(run, paid, folder / f".{run.name}{LOST}"), threading.Event()
    with models.connect(run, provenance) as model, interruptible(lambda _: stop.set()):
        buyer = Buyer(run, model, budget, TruncationDetector(run, folder / CUT), stop, len(paid))
        yield Extractor(run, buyer, budget, folder, paid, stop)
