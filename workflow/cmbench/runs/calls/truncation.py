"""Detecting from a server's token counts that it truncated a request, and setting such replies aside."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.conversation import Conversation
from cmbench.models.messages import INPUT_TOKENS, Request
from cmbench.runs.folder import Response, Run, read_cut
from cmbench.runs.instrument import Cell
from cmbench.runs.journal import Journal, encode

Asked = Request | Conversation

# Tokenisers begin a new token at nearly every one of these, so a count far below theirs is not of the whole text.
# A word holds its vowel signs, which `\w` does not. In a script without spaces, three letters stand for one.
_UNSPACED, _SIGNS = r"\u0e00-\u0eff\u3040-\u9fff", r"\u0300-\u036f\u0591-\u0dff\u0f00-\u109f\u1780-\u17ff"
_PIECE = re.compile(rf"[{_UNSPACED}]{{1,3}}|(?:[^\W\d_{_UNSPACED}]|[{_SIGNS}])+|\d{{1,3}}|[^\w\s]+")
_FAR_FEWER = 2 / 3
_NEARBY = 16  # tokens, by which a run's questions differ


class ContextTooSmall(UserError):
    def __init__(self, run: RunConfig, evidence: str) -> None:
        super().__init__(
            f"{run.name}: the server's context is too small. {evidence} The replies to what it cut are set aside, and "
            "not scored. Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH) and collect again. If it "
            "only miscounts, set check_context: false."
        )


class _Length(NamedTuple):
    pieces: int
    size: int


class TruncationDetector:
    """Finds the replies to truncated requests, earlier ones too, and appends them to any `path`.

    Threads may share one.
    """

    def __init__(self, run: RunConfig, path: Path | None) -> None:
        self._run, self._journal, self._mutex = run, path and Journal(path), threading.Lock()
        self.found = list[Response]()
        self._lines = defaultdict[int, list[Response]](list)  # these three are by the count of input tokens
        self._lengths = dict[int, set[_Length]]()
        self._evidence = dict[int, str]()
        self._largest, self._read_whole = 0, set[str]()

    def check(self, asked: Asked, line: Response) -> None:
        """Raise if a new reply is to a cut request."""
        if error := self._see(asked, line, stored=False):
            raise error

    def review(self, stored: Iterable[tuple[Asked, Response]], cut: Iterable[Response] = ()) -> ContextTooSmall | None:
        """Look through stored replies, and return why if any had to be set aside. `cut` are known to be cut."""
        self._evidence |= {_read(line): cut_at(line) for line in cut}
        errors = [error for asked, line in stored if (error := self._see(asked, line, stored=True))]
        self._evidence.clear()  # the server may have been mended since
        return errors[0] if errors else None

    def _see(self, asked: Asked, line: Response, *, stored: bool) -> ContextTooSmall | None:
        if not (self._run.check_context and (read := _read(line))):
            return None
        length = _Length(sum(map(_pieces, asked.texts)), asked.size)
        context, far_fewer = asked.context if isinstance(asked, Request) else "", read < _FAR_FEWER * length.pieces
        with self._mutex:
            # Some servers count only what follows the prefix that they had cached.
            if far_fewer and context and (stored or context in self._read_whole) and _is_of_the_prompt(read, asked):
                return None
            self._lines[read].append(line)
            self._lengths.setdefault(read, set()).add(length)
            self._largest = max(self._largest, read)
            if far_fewer:
                self._evidence[read] = f"It read {read:,} input tokens of a request that has {length.pieces:,} or more."
            elif read not in self._evidence and self._is_a_limit(read):
                sizes = sorted(length.size for length in self._lengths[read])
                self._evidence[read] = (
                    f"It read {read:,} input tokens of requests of different lengths, "
                    f"from {sizes[0]:,} to {sizes[-1]:,} bytes."
                )
            if read not in self._evidence:
                self._read_whole.add(context)
                return None
            del self._lengths[read]
            self.found += (lines := self._lines.pop(read))
            if self._journal:
                self._journal.append(*lines)
            return ContextTooSmall(self._run, self._evidence[read])

    def _is_a_limit(self, read: int) -> bool:
        """Whether requests of different lengths share a count, beyond what chance gives an honest server.

        The fewer they are, the more they must differ. Honest counts also spread over their neighbours.
        """
        pieces, sizes = zip(*(lengths := self._lengths[read]), strict=True)
        if max(sizes) < 1.5 * read:  # hardly any text has that many tokens, so nothing was left out
            return False
        ratio = min(max(pieces) / max(min(pieces), 1), max(sizes) / max(min(sizes), 1))
        if ratio >= 1.2 and read == self._largest:
            return True
        differ = max(pieces) - min(pieces) >= 5 and max(sizes) - min(sizes) >= 20
        nearby = sum(len(self._lengths.get(n, ())) for n in range(read - _NEARBY, read + _NEARBY + 1) if n != read)
        return differ and len(lengths) >= (4 if ratio >= 1.05 else 8) and len(lengths) > 2 * nearby


def stored_replies(run: Run) -> Iterable[tuple[Request, Response]]:
    return ((run.instrument.request(cell), line) for cell, line in run.responses().items())


def cut_cells(run: Run) -> list[Cell]:
    """The cells whose stored replies are to cut requests, and have not been set aside. Nothing is written."""
    (cuts := TruncationDetector(RunConfig(run.folder.name, "", ""), None)).review(stored_replies(run))
    return sorted(map(Cell.of, cuts.found))


def paid_replies(run: Run) -> list[Response]:
    """Every reply to a run's own questions that counts toward its cap, scored or not."""
    cut = {encode(line): line for line in read_cut(run.folder) if "item_id" in line}
    return [*run.responses().values(), *cut.values()]


def cut_at(line: Response) -> str:
    """The evidence to give of a line that was set aside earlier."""
    return f"It read {_read(line):,} input tokens of requests that have more."


def _read(line: Response) -> int:
    return sum((line.get("usage") or {}).get(kind, 0) for kind in INPUT_TOKENS)


def _is_of_the_prompt(read: int, asked: Asked) -> bool:
    return read <= 2 * _pieces(asked.texts[-1])


@lru_cache(maxsize=4096)
def _pieces(text: str) -> int:
    return len(_PIECE.findall(text))
