"""Run a command, and leave no process of its behind: `python -m cmbench.processes.supervisor FOLDER FDS COMMAND...`.

All ends when the command does or standard input closes, which it also does when the parent is killed. FOLDER is then
removed. FDS, joined by commas, are handed on to the command.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from cmbench.bundle import PACKAGE

_SET_CHILD_SUBREAPER = 36
_GRACE = 3  # seconds, in which a database releases its shared memory


def start_supervised(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str], log: IO[bytes], *handed_on: int
) -> "subprocess.Popen[bytes]":
    """Start a command under a supervisor. To end it, close the supervisor's standard input and wait."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, folder, ",".join(map(str, handed_on)), *command],
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        env={**variables, "PYTHONPATH": str(PACKAGE.parent)},
        pass_fds=handed_on,
        start_new_session=True,  # Ctrl-C lets the calls in flight finish
    )


def last_lines(log: IO[bytes]) -> list[str]:
    end = os.pread(log.fileno(), 2000, max(0, os.fstat(log.fileno()).st_size - 2000))
    return end.decode(errors="replace").strip().splitlines()


def _end_descendants() -> None:
    number = signal.SIGTERM
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.send_signal(number)
        psutil.wait_procs(descendants, _GRACE if number == signal.SIGTERM else 0.1)
        number = signal.SIGKILL


def main(folder: str, descriptors: str, *command: str) -> None:
    if sys.platform == "linux":  # a server that detaches itself becomes our child, and not init's
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    try:
        handed_on = [int(descriptor) for descriptor in descriptors.split(",") if descriptor]
        child = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, pass_fds=handed_on)
        for descriptor in handed_on:
            os.close(descriptor)

        def until_it_ends() -> None:
            child.wait()
            over.set()

        def until_the_parent_lets_go() -> None:
            os.read(0, 1)
            over.set()

        for watch in (until_it_ends, until_the_parent_lets_go):
            threading.Thread(target=watch, daemon=True).start()
        over.wait()
    finally:
        _end_descendants()
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
