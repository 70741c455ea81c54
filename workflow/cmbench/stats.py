"""Intervals and tests. Every function takes one number per item, so replicates are averaged before they get here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.optimize import brentq
from scipy.special import bdtr, betaincinv, ndtri

ALPHA = 0.05
_TIE = 1e-9


@dataclass(frozen=True)
class Estimate:
    """A mean over items with its 95% interval. With no items there is neither."""

    items: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class SignTest:
    wins: int
    losses: int
    ties: int
    p: float


def proportion(means: Sequence[float]) -> Estimate:
    """Clopper-Pearson with the item as the trial, so replicates never narrow it and it keeps its width at 0 and 1."""
    n, right = len(means), math.fsum(means)
    if not n:
        return Estimate(0)
    low = float(betaincinv(right, n - right + 1, ALPHA / 2)) if right > 0 else 0.0
    high = float(betaincinv(right + 1, n - right, 1 - ALPHA / 2)) if right < n else 1.0
    return Estimate(n, right / n, low, high)


def paired_difference(differences: Sequence[float]) -> Estimate:
    """Tango's score interval. An item that differs by a half counts as half a discordant pair, which errs wide."""
    n = len(differences)
    if not n:
        return Estimate(0)
    gains, losses = math.fsum(d for d in differences if d > 0), math.fsum(-d for d in differences if d < 0)
    return Estimate(n, (gains - losses) / n, -_tango_upper(losses, gains, n), _tango_upper(gains, losses, n))


def _tango_upper(gains: float, losses: float, n: int) -> float:
    z = float(ndtri(1 - ALPHA / 2))

    def excess(delta: float) -> float:
        b = -gains - losses + (2 * n - gains + losses) * delta
        loss_rate = (math.sqrt(max(0, b * b + 8 * n * losses * delta * (1 - delta))) - b) / (4 * n)
        return n * delta - gains + losses - z * math.sqrt(max(0, n * (2 * loss_rate + delta * (1 - delta))))

    start = (gains - losses) / n + _TIE
    return float(brentq(excess, start, 1)) if start < 1 else 1.0


def sign_test(differences: Sequence[float]) -> SignTest:
    """Exact and two-sided. Ties are left out."""
    wins, losses = sum(d > _TIE for d in differences), sum(d < -_TIE for d in differences)
    p = min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    return SignTest(wins, losses, len(differences) - wins - losses, p)


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted


def likeness(difference: Estimate, margin: float) -> str:
    """`alike` needs the whole interval inside the margin. Failing to find a difference is only `inconclusive`."""
    if difference.low is None or difference.high is None:
        return "inconclusive"
    if -margin <= difference.low and difference.high <= margin:
        return "alike"
    return "different" if difference.low > 0 or difference.high < 0 else "inconclusive"
