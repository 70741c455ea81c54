"""Data that a page loads only when it is wanted. Each part is a script, since a page on disk may fetch nothing else."""

import json
from typing import Any

_encode = json.JSONEncoder(separators=(",", ":")).encode


class Parts:
    """Entries in the order given, in files of about `size` bytes. templates/load.js reads them."""

    def __init__(self, stem: str, size: int) -> None:
        self._stem, self._size = stem, size
        self._files, self._waiting, self._bytes = dict[str, str](), list[str](), 0

    @property
    def at_a_start(self) -> bool:
        """Whether the next entry begins a file."""
        return not self._waiting

    def add(self, entry: Any) -> tuple[int, int]:
        """The number of its file, and its place there."""
        where = len(self._files), len(self._waiting)
        self._waiting.append(text := _encode(entry))
        self._bytes += len(text)
        if self._bytes >= self._size:
            self._close()
        return where

    def files(self) -> dict[str, str]:
        """At least one, so that the folder which a rule declares exists."""
        if self._waiting or not self._files:
            self._close()
        return self._files

    def _close(self) -> None:
        self._files[f"{self._stem}{len(self._files)}.js"] = f"arrived([{','.join(self._waiting)}]);\n"
        self._waiting, self._bytes = [], 0
