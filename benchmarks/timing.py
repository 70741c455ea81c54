"""Timing whole commands, in turn."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLING = 0.05


@dataclass(frozen=True)
class Cost:
    """What a command cost. `mib` is its processes' peak together, `span` from its first request to its last reply."""

    seconds: float
    mib: float
    cpu: float
    printed: str
    span: float = 0


def timed(command: Sequence[object], folder: Path, *, fails: bool = False, **variables: str) -> Cost:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    peak, over = [0], threading.Event()

    def sample() -> None:
        while not over.wait(_SAMPLING):
            with suppress(psutil.Error):
                family = [leader := psutil.Process(process.pid), *leader.children(recursive=True)]
                peak.append(sum(member.memory_info().rss for member in family))

    with tempfile.TemporaryFile() as log:
        start, before = time.perf_counter(), _cpu()
        process = subprocess.Popen(
            [str(word) for word in command], cwd=folder, env=inherited | variables, stdout=log, stderr=subprocess.STDOUT
        )
        threading.Thread(target=sample, daemon=True).start()
        failed = process.wait()
        seconds = time.perf_counter() - start
        over.set()
        log.seek(0)
        printed = log.read().decode()[-3000:]
        if bool(failed) != fails:
            sys.exit(printed)
    return Cost(seconds, max(peak) / 2**20, _cpu() - before, printed)


def _cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def in_turn(repeats: int, *timers: Callable[[], Cost]) -> list[list[Cost]]:
    """Run the timers one after another, `repeats` times over, and return each one's costs."""
    return list(map(list, zip(*([timer() for timer in timers] for _ in range(repeats)), strict=True)))
