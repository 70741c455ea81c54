"""Confidence intervals and significance tests.

Every function takes one number per item, so replicates are averaged before they get here.
`clusters` names each item's organisation. With several, the organisation is the unit that was sampled.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # which imports scipy.special on first use, so a job that computes nothing here is spared it
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
_TIE = 1e-9
_ASSUMED_CORRELATION, _ASSUMED_WEIGHT = 0.1, 7  # within a cluster, and how many errors' worth of evidence that is
_GRID = 720_720  # makes a whole number of any mean of up to 16 replicates
_ROOT_STEPS = 2**48  # in a unit. Bisecting them is quicker than importing scipy.optimize in every job.
_MOST_STEPS = 200_000  # in the sign-flip test's distribution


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


def proportion(means: Sequence[float], clusters: Sequence[str] | None = None) -> Estimate:
    """Return the mean with its Clopper-Pearson interval.

    The item is the trial, so replicates never narrow the interval, and it keeps its width at 0 and 1.
    With several clusters it is Korn and Graubard's: the same, on the effective number of items.
    """
    groups, items, right = _grouped(means, clusters), len(means), math.fsum(means)
    if not items:
        return Estimate(0)
    mean = right / items
    share = _effective_share(groups, mean, mean * (1 - mean))
    n, right = items * share, right * share
    low = float(scipy.special.betaincinv(right, n - right + 1, ALPHA / 2)) if right > 0 else 0.0
    high = float(scipy.special.betaincinv(right + 1, n - right, 1 - ALPHA / 2)) if right < n else 1.0
    return Estimate(items, mean, low, high)


def paired_difference(differences: Sequence[float], clusters: Sequence[str] | None = None) -> Estimate:
    """Return the mean difference with Tango's score interval.

    An item that differs by a half counts as half a discordant pair, which errs wide.
    With several clusters it is the same, on the effective number of items.
    """
    groups, items = _grouped(differences, clusters), len(differences)
    if not items:
        return Estimate(0)
    gains, losses = math.fsum(d for d in differences if d > 0), math.fsum(-d for d in differences if d < 0)
    mean = (gains - losses) / items
    share = _effective_share(groups, mean, (gains + losses) / items - mean * mean)
    n, gains, losses = items * share, gains * share, losses * share
    return Estimate(items, mean, -_tango_upper(losses, gains, n), _tango_upper(gains, losses, n))


def _grouped(values: Sequence[float], clusters: Sequence[str] | None) -> list[list[float]]:
    if clusters is None:
        return [list(values)]
    groups: dict[str, list[float]] = {}
    for value, cluster in zip(values, clusters, strict=True):
        groups.setdefault(cluster, []).append(value)
    return list(groups.values())


def _effective_share(groups: list[list[float]], mean: float, item_variance: float) -> float:
    """Return the effective number of items over their number, at most 1: a t correction over the design effect."""
    if len(groups) < 2:
        return 1
    items = sum(map(len, groups))
    # Bell and McCaffrey's variance of the total. A large cluster draws the mean to itself, which the divisor undoes.
    variance = math.fsum((math.fsum(group) - mean * len(group)) ** 2 / (1 - len(group) / items) for group in groups)
    independent = items * item_variance  # near 0% or 100%, about the number of rare outcomes
    seen = max(1.0, variance / independent) if item_variance > _TIE else 1.0
    # A few errors cannot show whether errors come in lumps, so until there are more we assume that they do.
    assumed = 1 + (items / len(groups) - 1) * _ASSUMED_CORRELATION
    design_effect = max(seen, (independent * seen + _ASSUMED_WEIGHT * assumed) / (independent + _ASSUMED_WEIGHT))
    freedom = max(1.0, items**2 / sum(len(group) ** 2 for group in groups) - 1)  # unequal clusters count as fewer
    return (
        float(scipy.special.ndtri(1 - ALPHA / 2) / scipy.special.stdtrit(freedom, 1 - ALPHA / 2)) ** 2 / design_effect
    )


def _tango_upper(gains: float, losses: float, n: float) -> float:
    z = float(scipy.special.ndtri(1 - ALPHA / 2))

    def excess(delta: float) -> float:
        b = -gains - losses + (2 * n - gains + losses) * delta
        loss_rate = (math.sqrt(max(0, b * b + 8 * n * losses * delta * (1 - delta))) - b) / (4 * n)
        return n * delta - gains + losses - z * math.sqrt(max(0, n * (2 * loss_rate + delta * (1 - delta))))

    steps = range(math.ceil(((gains - losses) / n + _TIE) * _ROOT_STEPS), _ROOT_STEPS)
    return min(1.0, (steps.start + bisect_left(steps, True, key=lambda k: excess(k / _ROOT_STEPS) >= 0)) / _ROOT_STEPS)


def sign_test(differences: Sequence[float], clusters: Sequence[str] | None = None) -> SignTest:
    """Return the exact two-sided sign test. Ties are left out.

    With several clusters, p is from flipping the signs of whole clusters' sums. The counts are still of items.
    """
    wins, losses = sum(d > _TIE for d in differences), sum(d < -_TIE for d in differences)
    groups = _grouped(differences, clusters)
    p = sign_flip_p(np.array([_whole_sums(groups)]))[0] if len(groups) > 1 else sign_p(wins, losses)
    return SignTest(wins, losses, len(differences) - wins - losses, float(p))


def _whole_sums(groups: list[list[float]]) -> list[int]:
    """Return the clusters' sums as integers, in the largest unit that divides them all.

    Rounding to a coarser unit ignores signs, so the test stays exact.
    """
    sums = [round(math.fsum(group) * _GRID) for group in groups]
    step = max(math.gcd(*sums), sum(map(abs, sums)) / _MOST_STEPS, 1)
    return [round(total / step) for total in sums]


def sign_p(wins: ArrayLike, losses: ArrayLike) -> NDArray[np.float64]:
    """Return the sign test's p, for one study or many."""
    return np.asarray(np.minimum(1.0, 2 * scipy.special.bdtr(np.minimum(wins, losses), np.add(wins, losses), 0.5)))


def sign_flip_p(sums: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the sign-flip test's p for each row of sums: the share of flips that leave a total as far from 0."""
    studies, sizes = np.arange(len(sums)), np.sort(np.abs(sums))
    lesser = (sizes.sum(axis=1) - np.abs(sums.sum(axis=1))) // 2  # what the losing side's clusters add up to
    width = int(lesser.max()) + 1
    margin = min(int(sizes.max()), width)
    # The chance that one side's clusters add up to 0, 1, 2 and so on, after a margin of zeros to shift in.
    padded = np.zeros((len(sums), margin + width))
    chances, shifted = padded[:, margin:], sliding_window_view(padded, width, axis=1)
    chances[:, 0] = 1
    reach = np.minimum(sizes.cumsum(axis=1).max(axis=0) + 1, width)  # the smallest come first, to keep this short
    for size, stop in zip(np.minimum(sizes, margin).T, reach, strict=True):
        if stop > 1 or size.any():
            either = shifted[studies, margin - size, :stop]
            either += chances[:, :stop]
            np.multiply(either, 0.5, out=chances[:, :stop])
    return np.asarray(np.minimum(1.0, 2 * chances.cumsum(axis=1)[studies, lesser]))


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's adjustment, in their own order."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted
