"""How much a memory may print and return. Products import this in their own environments."""

from collections.abc import Iterable, Sequence

from cmbench.memory.interface import BackendDown

PRINTED_BYTES = 2000  # the end of what it prints, which explains a crash; the rest is dropped
MESSAGE_BYTES = 16_000_000  # of any one reply, or request to the gateway, before it is parsed
MESSAGE_TOO_LONG = f"sent more than {MESSAGE_BYTES // 10**6} MB at once, which is the limit"
_SEARCH_CHARACTERS, _FOR_EACH_HIT = 1_000_000, 1000
_STORE_CHARACTERS, _FOR_EACH_SEARCH = 32_000_000, 50_000


def refuse_too_much(what: str, texts: Iterable[str], k: int) -> None:
    """Raise if the hits of one search are longer than the limit, which grows with the `k` that was asked for."""
    if (length := sum(map(len, texts))) > (limit := _SEARCH_CHARACTERS + _FOR_EACH_HIT * k):
        raise BackendDown(f"{what} returned {length:,} characters, and the limit is {limit:,} where k is {k}")


class Allowance:
    """The limit on all the hits that are kept of one store, since many searches may each be just within theirs."""

    def __init__(self) -> None:
        self._kept, self._limit = 0, _STORE_CHARACTERS

    def keep(self, hits: Sequence[str]) -> None:
        """Count one search's hits, and raise if they are too much."""
        self._kept += sum(map(len, hits))
        self._limit += _FOR_EACH_SEARCH
        if self._kept > self._limit:
            raise BackendDown(
                f"its searches returned {self._kept:,} characters, and the limit so far is {self._limit:,}"
            )
