"""Cosine similarity on the one sentence embedder, which runs in its own environment."""

import atexit
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from cmbench.memory.worker import Worker

_FOR_THE_DOWNLOAD = ("HOME", "HF_", "XDG_CACHE_HOME", "HTTPS_PROXY", "NO_PROXY")
_TIMEOUT, _AT_ONCE = 1800, 2048  # seconds, which cover the download; texts
_starting = threading.Lock()


class Embedder:
    def __init__(self) -> None:
        inherited = [name for name in os.environ if name.upper().startswith(_FOR_THE_DOWNLOAD)]
        self._worker = Worker("embed", _TIMEOUT, inherited=inherited)
        atexit.register(self._worker.close)
        self.provenance: dict[str, Any] = self._worker.call(0, "start")

    def embed(self, texts: Sequence[str]) -> Any:
        """A unit vector per text."""
        parts = (self._worker.call(0, "embed", texts[at : at + _AT_ONCE]) for at in range(0, len(texts), _AT_ONCE))
        return np.frombuffer(b"".join(parts)).reshape(len(texts), self.provenance["dimensions"])


_started = cache(Embedder)


def embedder() -> Embedder:
    with _starting:
        return _started()


def dense(texts: Sequence[str]) -> Callable[[str], list[int]]:
    vectors = embedder().embed(texts)

    def rank(query: str) -> list[int]:
        order: list[int] = np.argsort(-(vectors @ embedder().embed([query])[0]), kind="stable").tolist()
        return order

    return rank
