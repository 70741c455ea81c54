"""Okapi BM25 over lower-cased words, with Lucene's inverse document frequency, no stemming and no stop list."""

import re
from collections.abc import Callable, Sequence

import bm25s
import numpy as np

K1, B = 1.5, 0.75


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


class Index:
    def __init__(self, texts: Sequence[str]) -> None:
        self._index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
        self._index.index([_words(text) or ["."] for text in texts], show_progress=False)

    def _scores(self, query: str) -> np.ndarray:
        return np.asarray(self._index.get_scores(_words(query) or ["?"]).round(9))

    def matches(self, query: str) -> list[int]:
        """The texts that share a word with the query, best first. Ties keep the order of the texts."""
        scores = self._scores(query)
        return list(np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist())

    def rank(self, query: str, position: int) -> int:
        """The last place among its ties, so that no text ranks well by standing early in the corpus."""
        scores = self._scores(query)
        return int(np.count_nonzero(scores >= scores[position]))


def bm25(texts: Sequence[str]) -> Callable[[str], list[int]]:
    return Index(texts).matches
