"""The guard that keeps a run under its spend cap."""

import math
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from cmbench.config.runs import RunConfig
from cmbench.errors import UserError
from cmbench.models.failures import CallFailed
from cmbench.models.messages import usage
from cmbench.models.prices import BYTES_PER_TOKEN, cost, price_of, spent
from cmbench.runs import journal
from cmbench.runs.folder import Response

LOST = ".lost"  # hidden, since it holds no reply and is no part of a seal
_ESTIMATE_MARGIN = 1.5


class Priced(Protocol):
    """Any request whose length in bytes is known."""

    @property
    def size(self) -> int: ...


R = TypeVar("R", bound=Priced)
T = TypeVar("T")


@dataclass(frozen=True)
class Part:
    """A shard's part of the cap, and what it has `spent` of it."""

    usd: float
    spent: float


class Budget:
    """Holds back the most that each call in flight could cost. Safe to share between threads.

    `losses` is the journal of what replies that never arrived may have cost, which later collections count too.
    """

    def __init__(self, run: RunConfig, stored: Sequence[Response], losses: Path, part: Part | None = None) -> None:
        self._part, self._cap = part, part.usd if part else run.max_usd
        self._run, self._price, self._mutex = run, price_of(run) or {}, threading.Lock()
        self._held: dict[Hashable, float] = {}
        self._dearest = max((spent([response]) for response in stored), default=0.0)
        self._losses, self.lost = journal.Journal(losses), spent(entry for _, entry in journal.read(losses))
        self.spent = part.spent if part else spent(stored)

    def charge(self, request: Priced, used: Mapping[str, int]) -> float:
        """The dollars that a reply cost. A server that reports no usage is taken to have charged the most."""
        return round(cost(self._price, used) if used else self._most(request), 9)

    def needs(self, request: Priced) -> float:
        """The dollars to hold back for a call: its most by estimate, or the dearest reply so far."""
        return max(self._most(request), self._dearest)

    def hold(self, call: Hashable, request: Priced) -> bool:
        with self._mutex:
            most = self.needs(request)
            if fits := self._fits(most):
                self._held[call] = most
            return fits

    def attempt(self, request: R, send: Callable[[R], T]) -> T:
        """Send a held call once. A reply lost on the way counts as paid for, and is retried only within the cap."""
        try:
            return send(request)
        except CallFailed as failure:
            if failure.perhaps_billed and (most := self._most(request)):
                with self._mutex:
                    failure.transient = self._fits(most)
                    self.lost += most
                self._losses.append({"usd": most})
            raise

    def settle(self, call: Hashable, usd: float) -> None:
        with self._mutex:
            self._held.pop(call, None)
            self.spent += usd
            self._dearest = max(self._dearest, usd)

    def exhausted(self, left: int | None) -> UserError:
        lost = f" (and up to ${self.lost:.4f} for replies that never arrived)" if self.lost else ""
        part, or_divide = ("", "") if self._part is None else ("its part of ", ", or collect again to divide the rest,")
        return UserError(
            f"The run {self._run.name} stopped at ${self.spent:.4f}{lost} with {left or 'more'} calls to go, "
            f"since one more could pass {part}max_usd: {self._run.max_usd:g}. "
            f"Its replies are stored; raise max_usd{or_divide} to go on."
        )

    def _fits(self, usd: float) -> bool:
        return not usd or self.spent + self.lost + sum(self._held.values()) + usd <= self._cap

    def _most(self, request: Priced) -> float:
        tokens, output = math.ceil(request.size / BYTES_PER_TOKEN * _ESTIMATE_MARGIN), self._run.output_limit
        return max(cost(self._price, usage(tokens, output, 0, 0)), cost(self._price, usage(0, output, tokens, 0)))
