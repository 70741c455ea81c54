"""A run collected by several jobs at once, perhaps on several machines.

What is left of the spend cap is divided before they start, so they need no word from one another to stay within it.
Each appends to a file of its own, and those files are moved into responses.jsonl once none is being written.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.runs import journal, money
from cmbench.runs.instrument import Cell
from cmbench.runs.store import RESPONSES, SHARDS, Run, locked, write_durably

_CAPS = f"{SHARDS}/.caps.json"


def cells_of(run: Run, number: int, count: int) -> tuple[Cell, ...]:
    """Dealt out in turn, so that every shard keeps the shuffled order and gets every arm."""
    return run.instrument.cells[number - 1 :: count]


def gather(run: Run) -> None:
    """Hold the run's lock. Until the shards' files are gone, a reply may be in both places, and is read once."""
    if not (run.folder / SHARDS).exists():
        return
    responses = journal.Journal(run.folder / RESPONSES)
    responses.mend()
    stored, moved = run.responses(), {Cell.of(entry) for _, entry in journal.read(run.folder / RESPONSES)}
    responses.append(*(stored[cell] for cell in run.instrument.cells if cell in stored and cell not in moved))
    shutil.rmtree(run.folder / SHARDS)


def divide(run: Run, config: RunConfig) -> None:
    """Hold the run's lock. Each shard's part of the cap follows its part of the estimate."""
    stored = run.responses()
    lacking = (
        [cell for cell in cells_of(run, n + 1, config.shards) if cell not in stored] for n in range(config.shards)
    )
    needs = [money.estimate(replace(config, shards=1), run.instrument, cells)["usd_uncached"] or 0 for cells in lacking]
    left = max(0.0, config.max_usd - money.spent(stored.values()))
    write_durably(run.folder / _CAPS, json.dumps([need and left * need / sum(needs) for need in needs]))


@contextmanager
def as_shard(run: Run, config: RunConfig, number: int) -> Iterator[tuple[journal.Journal, money.Budget]]:
    """Be the only writer of one shard's file. What a killed attempt spent counts against its part."""
    path = run.folder / SHARDS / f"{number}.jsonl"
    with locked(run.folder, shared=True):
        caps = json.loads((run.folder / _CAPS).read_bytes()) if (run.folder / _CAPS).exists() else []
        if len(caps) != config.shards:
            raise UserError(f"{run.folder}: another collection has taken over since this shard was queued")
        with locked(path.parent, path.name):
            paid = [entry for _, entry in journal.read(path)]
            part = replace(config, name=f"{config.name}, in shard {number} of {config.shards},")
            yield journal.Journal(path), money.Budget(part, paid, part=caps[number - 1])
