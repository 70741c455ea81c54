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
from cmbench.models import prices
from cmbench.runs import journal
from cmbench.runs.calls import estimates
from cmbench.runs.calls.budget import LOST, Budget, Part
from cmbench.runs.calls.truncation import ContextTooSmall, TruncationDetector, cut_at, paid_replies, stored_replies
from cmbench.runs.folder import CUT, RESPONSES, SHARDS, Response, Run, locked, write_durably
from cmbench.runs.instrument import Cell

_CAPS = f"{SHARDS}/.caps.json"


def cells_of(run: Run, number: int, count: int) -> tuple[Cell, ...]:
    """One shard's cells. They are dealt out in turn, so each shard keeps the shuffled order and gets every arm."""
    return run.instrument.cells[number - 1 :: count]


def gather(run: Run) -> None:
    """Move the shards' replies into the run's files, under the run's lock. One in both places is read once."""
    if not (run.folder / SHARDS).exists():
        return
    responses = journal.Journal(run.folder / RESPONSES)
    responses.mend()
    stored, moved = run.responses(), {Cell.of(entry) for _, entry in journal.read(run.folder / RESPONSES)}
    responses.append(*(stored[cell] for cell in run.instrument.cells if cell in stored and cell not in moved))
    if cut := _cut_in_shards(run):
        journal.Journal(run.folder / CUT).append(*cut)
    if lost := [line for path in run.folder.glob(f"{SHARDS}/.*{LOST}") for _, line in journal.read(path)]:
        journal.Journal(run.folder / LOST).append(*lost)
    shutil.rmtree(run.folder / SHARDS)


def _cut_in_shards(run: Run) -> list[Response]:
    return [line for path in sorted(run.folder.glob(f"{SHARDS}/*.cut")) for _, line in journal.read(path)]


def divide(run: Run, config: RunConfig) -> None:
    """Divide the spend cap, under the run's lock: one call's worth for each shard, and the rest by estimate."""
    stored = run.responses()
    guard = Budget(config, paid_replies(run), run.folder / LOST)
    lacking = [
        [cell for cell in cells_of(run, n + 1, config.shards) if cell not in stored] for n in range(config.shards)
    ]
    least = [max((guard.needs(run.instrument.request(cell)) for cell in cells), default=0.0) for cells in lacking]
    if (spare := config.max_usd - guard.spent - guard.lost - sum(least)) < 0 < sum(least):
        raise UserError(
            f"The run {config.name} has spent ${guard.spent + guard.lost:.4f}, and one call in each shard could cost "
            f"${sum(least):.4f}, which is above max_usd: {config.max_usd:g}. Use fewer shards, or raise max_usd."
        )
    shares = [
        estimates.estimate(replace(config, shards=1), run.instrument, cells)["usd_uncached"] or 0 for cells in lacking
    ]
    parts = [first + (share and spare * share / sum(shares)) for first, share in zip(least, shares, strict=True)]
    write_durably(run.folder / _CAPS, json.dumps(parts))


@contextmanager
def as_shard(run: Run, config: RunConfig, number: int) -> Iterator[tuple[journal.Journal, Budget, TruncationDetector]]:
    """Lock one shard, and yield its journal, budget and cut detector. Earlier attempts count against its budget."""
    path, losses = run.folder / SHARDS / f"{number}.jsonl", run.folder / SHARDS / f".{number}{LOST}"
    with locked(run.folder, shared=True):
        caps = json.loads((run.folder / _CAPS).read_bytes()) if (run.folder / _CAPS).exists() else []
        if len(caps) != config.shards:
            raise UserError(f"{run.folder}: another collection has taken over since this shard was queued")
        with locked(path.parent, path.name):
            part = Part(caps[number - 1], prices.spent(entry for _, entry in journal.read(path)))
            named = replace(config, name=f"{config.name}, in shard {number} of {config.shards},")
            cuts = TruncationDetector(config, path.with_suffix(".cut"))
            _refuse_cuts(run, cuts)
            if cut := _cut_in_shards(run):  # a shard that is started again would pay for more of them
                raise ContextTooSmall(config, cut_at(cut[0]))
            try:
                yield journal.Journal(path), Budget(named, list(run.responses().values()), losses, part), cuts
            finally:  # it may take the replies of several shards to tell a cut
                _refuse_cuts(run, TruncationDetector(config, path.with_suffix(".cut")))


def _refuse_cuts(run: Run, cuts: TruncationDetector) -> None:
    if error := cuts.review(stored_replies(run), _cut_in_shards(run)):
        raise error
