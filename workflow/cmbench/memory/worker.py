"""Run an adapter in its own environment and process, and call it under a time limit."""

import os
import socket
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from cmbench.errors import UserError
from cmbench.memory.interface import BackendDown
from cmbench.memory.limits import PRINTED_BYTES
from cmbench.processes.environments import environment
from cmbench.processes.supervisor import start_supervised

# A worker inherits these and no more, so it sees neither the user's keys nor the user's own settings for a product.
_INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
_TICK = 0.1
_CALLED = {"start": "starting", "open": "a new store's __init__"}


class Worker:
    """An adapter's process, in the environment of the adapter's name unless it is given a `python`.

    Calls take turns, so threads may share one. Time does not count against the limit while `waiting_on_us` says so.
    """

    def __init__(
        self,
        adapter: str,
        timeout: float,
        *,
        python: Path | None = None,
        inherited: Iterable[str] = (),
        waiting_on_us: Callable[[], bool] = lambda: False,
    ) -> None:
        self.timeout, self._waiting_on_us, self._mutex = timeout, waiting_on_us, threading.Lock()
        self._down, self._closed = "", threading.Event()
        self._calling: list[str] | None = None  # the call under way, as a new list for each
        try:
            python = python or environment(adapter) / "bin" / "python"
        except UserError as error:
            raise BackendDown(str(error)) from None
        self.folder = Path(tempfile.mkdtemp(prefix="cmbench-"))
        variables = {"HOME": str(self.folder), "TZ": "UTC", "DO_NOT_TRACK": "1"}
        variables |= {"TMPDIR": str(self.folder), "PYTHON_DOTENV_DISABLED": "1"}
        variables |= {name: os.environ[name] for name in (*_INHERITED, *inherited) if name in os.environ}
        variables["PATH"] = f"{python.parent}{os.pathsep}{variables.get('PATH', os.defpath)}"
        ours, theirs = socket.socketpair()
        self._channel, channel = Connection(ours.detach()), str(theirs.fileno())
        printed, printing = os.pipe()
        self._printed, self._reader = b"", threading.Thread(target=self._keep_the_end, args=[printed], daemon=True)
        self._reader.start()
        with theirs, os.fdopen(printing, "wb") as log:
            command = [str(python), "-P", "-m", "cmbench.memory.adapters", adapter, channel]
            self.supervisor = start_supervised(command, self.folder, variables, log, theirs.fileno())
        threading.Thread(target=self._watch, daemon=True).start()

    def call(self, target: int, method: str, *arguments: Any, **options: Any) -> Any:
        """Call a method in the process. `target` is 0 for the adapter, or the number that `open` gave a store."""
        with self._mutex:
            if self._down:
                raise BackendDown(self._down)
            self._calling = [called := _CALLED.get(method, method)]
            try:
                self._channel.send((target, method, arguments, options))
                failure, result = self._channel.recv()
            except (EOFError, OSError):
                self._end()
                self._down = self._down or f"its process ended in {called}{self._last_words()}"
                raise BackendDown(self._down) from None
            finally:
                self._calling = None
        if failure:
            raise BackendDown(failure + (self._last_words() if method == "start" else ""))
        return result

    def close(self) -> None:
        self._closed.set()
        self._end()
        self._down = self._down or "it was closed"
        self._channel.close()

    def _watch(self) -> None:
        """End the process if one call outlasts the timeout. A thread for each call would cost more than most calls."""
        watched, left = None, self.timeout
        while not self._closed.wait(_TICK):
            if (calling := self._calling) is not watched:
                watched, left = calling, self.timeout
            elif calling and (left := left - (0 if self._waiting_on_us() else _TICK)) <= 0:
                self._down = f"{calling[0]} gave no answer in {self.timeout:g} seconds"
                return self._end()

    def _end(self) -> None:
        assert self.supervisor.stdin
        with suppress(OSError):
            self.supervisor.stdin.close()
        self.supervisor.wait()

    def _keep_the_end(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as printed:
            while more := printed.read(1 << 16):
                self._printed = (self._printed + more)[-PRINTED_BYTES:]

    def _last_words(self) -> str:
        self._reader.join(1)  # it ends with the process; after a failed start, this lets it catch up
        lines = self._printed.decode(errors="replace").strip().splitlines()
        return f", last saying: {lines[-1]}" if lines else ""
