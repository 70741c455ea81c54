"""Timing whole commands, in turn."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

import psutil

_SAMPLING = 0.05


@dataclass(frozen=True)
class Cost:
    """`mib` is the peak of all the command's processes together. `span` is from the first request to the last reply."""

    seconds: float
    mib: float
    span: float = 0


def timed(command: Sequence[object], folder: Path, **variables: str) -> Cost:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    peak, over = [0], threading.Event()

    def sample() -> None:
        while not over.wait(_SAMPLING):
            with suppress(psutil.Error):
                family = [leader := psutil.Process(process.pid), *leader.children(recursive=True)]
                peak.append(sum(member.memory_info().rss for member in family))

    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command], cwd=folder, env=inherited | variables, stdout=log, stderr=subprocess.STDOUT
        )
        threading.Thread(target=sample, daemon=True).start()
        failed = process.wait()
        seconds = time.perf_counter() - start
        over.set()
        if failed:
            log.seek(0)
            sys.exit(log.read().decode()[-3000:])
    return Cost(seconds, max(peak) / 2**20)


def in_turn(repeats: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """Each contender's medians."""
    rounds = [[astuple(contender()) for contender in contenders] for _ in range(repeats)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
