"""`cmbench stage`: one job of the workflow. The rules call it; it is not for users."""

import gc
import importlib
import json
import sys
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any, TextIO

from cmbench.stages import Files


class _Tee:
    """Standard error, copied to the rule's log."""

    def __init__(self, terminal: TextIO, log: Path) -> None:
        self._terminal, self._log = terminal, log

    def write(self, text: str) -> int:
        # Neither a full disk nor a closed terminal may stop a collection from storing its replies.
        with suppress(OSError), self._log.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(text)
        with suppress(OSError):
            self._terminal.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._terminal, name)


def logged(log: Path) -> "redirect_stderr[Any]":
    with suppress(OSError):
        log.write_bytes(b"")
    tee: Any = _Tee(sys.stderr, log)
    return redirect_stderr(tee)


def run_stage(name: str, arguments: str, out: Path) -> None:
    gc.set_threshold(200_000)  # a stage is short, and at the default it spends a fifth of its time collecting garbage
    write_files(out, importlib.import_module(f"cmbench.stages.{name}").run(**json.loads(arguments)))
    gc.freeze()  # nor need it collect any on the way out


def write_files(out: Path, files: Files) -> None:
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
