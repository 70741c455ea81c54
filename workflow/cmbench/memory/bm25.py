"""Okapi BM25 over lower-cased words, with Lucene's inverse document frequency, no stemming and no stop list."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

K1, B = 1.5, 0.75
_DIGITS = 9  # scores are rounded, so that the order of a sum cannot break a tie

# Scripts in which a word is not set off by spaces, or in Korean's case from its particle.
_SYLLABIC = "\u3005-\u3007\u3400-\u9fff\ua000-\ua48f\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"  # Han, Yi, Hangul
_UNSPACED = f"{_SYLLABIC}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"  # and Thai, Lao, Burmese, Khmer, kana
_IS_SYLLABLE = re.compile(f"[{_SYLLABIC}]").match
# Arabic's joined forms, and wide or narrow ones. Only these get NFKC, which would change English too: ™ to TM.
_VARIANTS = re.compile("[\ufb50-\ufdff\ufe70-\ufefc\uff00-\uffef]+")
# What writers may leave out: Hebrew's points, Arabic's vowels and elongation, and Arabic's article with its particles.
_OPTIONAL = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
_ARTICLE = re.compile(r"\b(?:[\u0648\u0641]?[\u0628\u0643]?\u0627\u0644|\u0648?\u0644\u0644)(?=\w\w)")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for a word or a run of unspaced script, and for a letter with its marks, which `\\w` does not match."""
    marks = "".join(chr(c) for c in range(0x300, 0x3100) if unicodedata.category(chr(c)) in ("Mn", "Mc"))
    letter, unspaced = f"[^\\W{_UNSPACED}]", f"(?=\\w)[{_UNSPACED}][{marks}]*"
    return re.compile(f"({letter}+(?:[{marks}]+{letter}*)*)|((?:{unspaced})+)"), re.compile(unspaced)


def _words(text: str) -> list[str]:
    """Split a text into search terms. Unspaced script gives each pair of neighbouring letters, as in Lucene."""
    if text.isascii():
        return re.findall(r"\w+", text.lower())
    text = _VARIANTS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _ARTICLE.sub("", _OPTIONAL.sub("", unicodedata.normalize("NFC", text.casefold())))
    (runs, letter), words = _patterns(), list[str]()
    for word, run in runs.findall(text):
        letters = letter.findall(run) or [word]
        words += letters if len(letters) == 1 else [*filter(_IS_SYLLABLE, letters), *map("".join, pairwise(letters))]
    return words


class Index:
    def __init__(self, texts: Sequence[str]) -> None:
        import bm25s  # slow to import, and most jobs that reach this module rank nothing

        self._index = bm25s.BM25(k1=K1, b=B, method="lucene", dtype="float64")
        self._index.index([_words(text) or ["."] for text in texts], show_progress=False)

    def _scores(self, query: str) -> np.ndarray:
        return np.asarray(self._index.get_scores(_words(query) or ["?"]).round(_DIGITS))

    def matches(self, query: str) -> list[int]:
        """The texts that share a word with the query, best first. Ties keep the order of the texts."""
        scores = self._scores(query)
        return list(np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist())

    def rank(self, query: str, position: int) -> int:
        """The last place among its ties, so that no text ranks well by standing early in the corpus."""
        scores = self._scores(query)
        return int(np.count_nonzero(scores >= scores[position]))

    def best_matches(self, queries: Sequence[str], k: int, split: int) -> Iterator[tuple[int, list[int]]]:
        """Each query's number, and its `matches` cut to the best k texts and the best k of the first `split` texts.

        Scoring every text for every query is quadratic. So a query's words are added commonest first, and queries are
        taken in sorted order to share the sums of the words that they start with. A word only raises scores, so the
        best texts after it are among the best before it and the texts that have it.
        """
        matrix = self._index.scores
        starts, texts, weights = matrix["indptr"].tolist(), matrix["indices"].astype(np.intp), matrix["data"]
        terms = [Counter(self._index.get_tokens_ids(_words(query))) for query in queries]
        paths = [sorted((starts[t] - starts[t + 1], t, times) for t, times in own.items()) for own in terms]
        scores, best = np.zeros(matrix["num_docs"]), np.empty(0, np.intp)
        added: list[tuple[tuple[int, int, int], np.ndarray, np.ndarray, np.ndarray]] = []  # with what undoes each
        for number in sorted(range(len(queries)), key=paths.__getitem__):
            path, shared = paths[number], 0
            while shared < min(len(path), len(added)) and path[shared] == added[shared][0]:
                shared += 1
            while len(added) > shared:
                _, having, before, best = added.pop()
                scores[having] = before
            for step in path[shared:]:
                span = slice(starts[step[1]], starts[step[1] + 1])
                having = texts[span]
                added.append((step, having, before := scores[having], best))
                scores[having] = after = before + step[2] * weights[span]
                best = _best(scores, best, having, after, k, split)
            yield number, best.tolist()


def _best(scores: np.ndarray, best: np.ndarray, raised: np.ndarray, to: np.ndarray, k: int, split: int) -> np.ndarray:
    """The best texts in rank order, from the earlier `best` and the texts whose scores were `raised`."""
    if len(raised) > 8 * k and len(first := to[raised < split]) > k:
        raised = raised[to >= np.partition(first, -k)[-k] - 10**-_DIGITS]
    found = np.concatenate((best, raised))
    found = found[np.lexsort((found, -np.rint(scores[found] * 10**_DIGITS)))]
    found = found[np.concatenate(([True], found[1:] != found[:-1]))]
    early = found < split
    kept = early & (early.cumsum() <= k)
    kept[:k] = True
    return np.asarray(found[kept])


def bm25(texts: Sequence[str]) -> Callable[[str], list[int]]:
    return Index(texts).matches
