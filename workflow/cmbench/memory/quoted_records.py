"""Find the records that a returned text quotes. A memory that returns bare text gives no other clue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cmbench.memory.interface import Hit, Memo

_TELLING = ("record_id", "subject", "team", "source", "valid_from")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+|[%<>≤≥]")
_LONG, _PHRASE = 12, 6  # words: a long value is known by any phrase that no other has


def words(text: object) -> str:
    """The text in lower case, spaced so that `in` finds whole words: 30 days is not in 130 days or 1.30 days."""
    found = _WORD.findall(str(text).casefold())
    return f" {' '.join(found) or str(text).strip()} "


def _phrases(parts: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(parts[n:] for n in range(_PHRASE)), strict=False)


class Tracer:
    def __init__(self, memos: Iterable[Memo] = ()) -> None:
        self._by_value, self._known = defaultdict[str, list[Memo]](list), dict[tuple[str, str], list[str]]()
        self._memos, self._phrases = dict[str, Memo](), dict[tuple[str, ...], str]()
        self.learn(memos)

    def learn(self, memos: Iterable[Memo]) -> None:
        self._known.clear()
        for memo in memos:
            self._by_value[value := words(memo.columns["value"])].append(memo)
            self._memos[memo.id] = memo
            for phrase in _phrases(parts) if len(parts := value.split()) >= _LONG else ():
                self._phrases[phrase] = value if self._phrases.get(phrase, value) == value else ""

    def quoted(self, text: str, origin: str = "") -> list[str]:
        """The memos whose value it holds word for word. `origin` is the one that the product says it came from."""
        if (text, origin) not in self._known:
            self._known[text, origin] = self._find(words(text), origin)
        return self._known[text, origin]

    def places(self, text: str) -> list[tuple[int, list[str]]]:
        """Where each value that a text holds begins, in order, with the memos that it may be from."""
        found = list(_WORD.finditer(text))
        parts = [word[0].casefold() for word in found]
        spaced, names = f" {' '.join(parts)} ", defaultdict[str, list[str]](list)
        for name in self.quoted(text):
            names[words(self._memos[name].columns["value"])].append(name)
        starts = []
        for value, own in names.items() if found else ():  # a value that several memos share is there for each
            every = [match.start() for match in re.finditer(f"(?={re.escape(value)})", spaced)]
            starts += [(spaced.count(" ", 0, at), value) for at in every[:: len(every) // len(own) or 1][: len(own)]]
        for at, phrase in enumerate(_phrases(parts)) if self._phrases else ():
            like = self._phrases.get(phrase)
            if like and like not in names and not any(" ".join(phrase) in other for other in names):
                names[like] = [memo.id for memo in self._by_value[like]]
                starts.append((at, like))
        starts.sort()
        beside = ({near for _, near in starts[max(0, n - 2) : n + 3]} for n in range(len(starts)))
        return [
            (found[at].start(), names[value])
            for (at, value), others in zip(starts, beside, strict=True)
            if not any(self._is_field(value, names[other][0]) for other in others - {value})
        ]

    def _is_field(self, value: str, name: str) -> bool:
        """Whether a value is also another field of a memo, as a team's name or a year may be."""
        columns = self._memos[name].columns
        return any(value in words(columns[field]) for field in (*_TELLING, "concept", "valid_to", "owner", "role"))

    def first_records(self, hits: Iterable[Hit], k: int) -> list[Hit]:
        """The hits, cut where they go past `k` records. One hit that holds many counts as many."""
        kept = []
        for hit in hits:
            if len(places := self.places(hit.text)) > 1:
                end = places[k][0] if len(places) > k else None
                kept.append(replace(hit, id=places[0][1][0], text=hit.text[:end], inferred=True))
            else:
                kept.append(hit)
            if (k := k - max(1, len(places))) <= 0:
                break
        return kept

    def _find(self, text: str, origin: str) -> list[str]:
        held = [(value, memo) for value, memos in self._by_value.items() if value in text for memo in memos]
        if own := [memo.id for _, memo in held if memo.id == origin]:
            return own
        held = [(value, memo) for value, memo in held if words(memo.columns["concept"]) in text] or held
        values, found = dict.fromkeys(value for value, _ in held), []
        for value in values:
            if text.count(value) <= sum(text.count(longer) for longer in values if value in longer != value):
                continue  # it is only part of a longer one
            # Records can share a value, and then their other fields decide.
            fits = {m.id: sum(words(m.columns[name]) in text for name in _TELLING) for v, m in held if v == value}
            found += [name for name, fit in fits.items() if fit == max(fits.values())]
        return found
