"""Intervals and tests, against known values and by simulation."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from cmbench import stats

ITEMS, STUDIES = 31, 1000
differences = st.lists(st.sampled_from([-1, -0.5, 0, 0.5, 1]), min_size=1, max_size=40)


def item_mean(rng, p, correlated):
    """Two replicates, which are either the same draw or independent ones."""
    first = rng.random() < p
    return (first + (first if correlated else rng.random() < p)) / 2


def accuracy_coverage(p, correlated):
    rng = random.Random(1)
    found = (stats.proportion([item_mean(rng, p, correlated) for _ in range(ITEMS)]) for _ in range(STUDIES))
    return sum(estimate.low <= p <= estimate.high for estimate in found) / STUDIES


def difference_coverage(a, b, correlated):
    rng = random.Random(2)
    studies = (
        [item_mean(rng, a, correlated) - item_mean(rng, b, correlated) for _ in range(ITEMS)] for _ in range(STUDIES)
    )
    return sum(found.low <= a - b <= found.high for found in map(stats.paired_difference, studies)) / STUDIES


ACCURACIES = (0.03, 0.2, 0.5, 0.77, 0.95, 0.99)
PAIRS = ((0.5, 0.5), (0.95, 0.77), (0.95, 0.93), (0.99, 0.2))


@pytest.mark.parametrize("correlated", [True, False])
@pytest.mark.parametrize("p", ACCURACIES)
def test_accuracy_intervals_cover_at_31_items(p, correlated):
    assert accuracy_coverage(p, correlated) >= 0.95


@pytest.mark.parametrize("correlated", [True, False])
@pytest.mark.parametrize(("a", "b"), PAIRS)
def test_difference_intervals_cover_at_31_items(a, b, correlated):
    assert difference_coverage(a, b, correlated) >= 0.935  # 95%, less two standard errors of the simulation


@pytest.mark.parametrize(("right", "items"), [(0, 4), (4, 4), (20, 31), (31, 31)])
def test_intervals_are_the_exact_ones_and_keep_their_width_at_the_ends(right, items):
    found, exact = stats.proportion([1] * right + [0] * (items - right)), binomtest(right, items).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, exact.high))
    assert found.high - found.low > 0.1


def test_arms_that_never_differ_on_31_items_still_have_an_interval():
    found = stats.paired_difference([0] * 31)
    assert (found.low, found.high) == pytest.approx((-3.8415 / 34.8415, 3.8415 / 34.8415), abs=1e-5)


@given(differences)
def test_swapping_the_arms_mirrors_the_interval_and_keeps_p(values):
    forward, back = stats.paired_difference(values), stats.paired_difference([-d for d in values])
    assert -1 <= forward.low <= forward.mean <= forward.high <= 1 and forward.low < forward.high
    assert (forward.low, forward.high) == pytest.approx((-back.high, -back.low))
    test = stats.sign_test(values)
    assert test.p == pytest.approx(binomtest(test.wins, test.wins + test.losses).pvalue if any(values) else 1)


def test_the_sign_test_leaves_out_ties():
    assert stats.sign_test([0.5] * 8 + [-1] + [0] * 22) == stats.SignTest(8, 1, 22, pytest.approx(0.0390625))


def test_holm_steps_down_and_never_decreases():
    assert stats.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([0] * 31, "inconclusive"),
        ([0] * 300 + [1, -1], "alike"),
        ([1] * 12 + [0] * 19, "different"),
        ([], "inconclusive"),
    ],
)
def test_fidelity_is_alike_only_when_the_interval_shows_it(values, verdict):
    assert stats.likeness(stats.paired_difference(values), 0.1) == verdict
