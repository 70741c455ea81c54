"""Okapi BM25 over lower-cased words, with Lucene's inverse document frequency, no stemming and no stop list."""

import re
from collections.abc import Callable, Sequence

import bm25s
import numpy as np

K1, B = 1.5, 0.75


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def bm25(texts: Sequence[str]) -> Callable[[str], list[int]]:
    """Ties keep the order of `texts`."""
    index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
    index.index([_words(text) or ["."] for text in texts], show_progress=False)

    def rank(query: str) -> list[int]:
        scores = index.get_scores(_words(query) or ["?"])
        order: list[int] = np.argsort(-scores.round(9), kind="stable").tolist()
        return order

    return rank
