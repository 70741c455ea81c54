"""Simulate statistical power: how often the study's tests would find a given difference between two arms."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cmbench.report.tables import Row
from cmbench.stats import ALPHA, sign_flip_p, sign_p

ITEMS = 31  # answerable, in each organisation
DISAGREEMENT = 0.1  # the share of items on which one arm is right and the other wrong
ORGANISATIONS = (1, 5, 10, 20, 40, 80)
DIFFERENCES = (0.0, 0.02, 0.03, 0.05)
VARIATIONS = (0.0, 0.02, 0.04)  # the standard deviation of organisations' true differences
STUDIES = 1000
_LONE_STUDIES = 10  # times as many
COLUMNS = ("variation", "difference", "organisations", "items", "studies", "power", "standard_error", "power_by_item")

Counts = NDArray[np.int64]


def simulate(
    difference: float,
    variation: float,
    studies: int,
    organisations: int,
    seed: int,
    items: int = ITEMS,
    disagreement: float = DISAGREEMENT,
) -> tuple[Counts, Counts]:
    """Return simulated counts of items won and lost, with a row for each study and a column for each organisation."""
    random = np.random.RandomState(seed)  # NumPy freezes this generator's stream, and not the newer one's
    share, shape = (1 + difference / disagreement) / 2, (studies, organisations)
    disagreed = random.binomial(items, disagreement, shape)
    shares = np.full(shape, share)  # of the disagreements, those that the first arm wins
    if variation:
        concentration = share * (1 - share) / (variation / (2 * disagreement)) ** 2 - 1
        shares = random.beta(share * concentration, (1 - share) * concentration, shape)
    wins = random.binomial(disagreed, shares)
    return wins, disagreed - wins


def p_values(wins: Counts, losses: Counts) -> NDArray[np.float64]:
    """Return each study's p, as `stats.sign_test` gives it with organisations as clusters."""
    return sign_flip_p(wins - losses) if wins.shape[1] > 1 else sign_p(wins[:, 0], losses[:, 0])


def power_of(organisations: int, items: int, difference: float, disagreement: float) -> float:
    """Return the power of one contrast, with `items` in each of several organisations that are alike."""
    return _share_significant(p_values(*simulate(difference, 0, 4 * STUDIES, organisations, 1, items, disagreement)))


def power_rows(studies: int = STUDIES, seed: int = 1) -> Iterator[Row]:
    """Yield the rows of power.csv.

    `power_by_item` is that of the sign test on the pooled items, which is valid only with no variation.
    """
    for variation in VARIATIONS:
        for difference in DIFFERENCES:
            all_wins, all_losses = simulate(difference, variation, studies, max(ORGANISATIONS), seed)
            for organisations in ORGANISATIONS:
                # One organisation's power is so small that it takes more studies to measure.
                columns = _LONE_STUDIES if organisations == 1 else organisations
                wins, losses = (counts[:, :columns].reshape(-1, organisations) for counts in (all_wins, all_losses))
                power = _share_significant(p_values(wins, losses))
                yield {
                    "variation": variation,
                    "difference": difference,
                    "organisations": organisations,
                    "items": organisations * ITEMS,
                    "studies": len(wins),
                    "power": power,
                    "standard_error": math.sqrt(power * (1 - power) / len(wins)),
                    "power_by_item": _share_significant(sign_p(wins.sum(axis=1), losses.sum(axis=1))),
                }


def _share_significant(p: NDArray[np.float64]) -> float:
    return int(np.count_nonzero(p < ALPHA)) / len(p)
