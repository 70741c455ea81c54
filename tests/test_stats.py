"""Intervals and tests, against known values and by simulation."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, t

from cmbench import stats
from cmbench.report.verdicts import likeness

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
    found = stats.paired_difference(values)
    row = {"items": found.items, "ci_low": found.low, "ci_high": found.high, "p": stats.sign_test(values).p}
    assert likeness(row, 0.1, [{"items": 31, "ci_low": 0.6, "guess": 0.5}])[0] == verdict


def clusters_of(organisations, items=ITEMS):
    return [f"org-{n}" for n in range(organisations) for _ in range(items)]


def clustered_accuracy_coverage(p, correlation, organisations, studies):
    """Each organisation has its own accuracy, from a beta distribution with that correlation between its items."""
    rng, concentration, clusters = np.random.RandomState(3), 1 / correlation - 1, clusters_of(organisations)
    own = rng.beta(p * concentration, (1 - p) * concentration, (studies, organisations, 1))
    scores = (rng.rand(studies, organisations, ITEMS) < own).reshape(studies, -1)
    return sum(e.low <= p <= e.high for e in (stats.proportion(s.tolist(), clusters) for s in scores)) / studies


def clustered_differences(difference, spread, disagreement, organisations, studies):
    """Each organisation has its own true difference, with a standard deviation of `spread`."""
    rng, share = np.random.RandomState(4), (1 + difference / disagreement) / 2
    concentration = share * (1 - share) / (spread / (2 * disagreement)) ** 2 - 1
    own = rng.beta(share * concentration, (1 - share) * concentration, (studies, organisations, 1))
    signs = np.where(rng.rand(studies, organisations, ITEMS) < own, 1, -1)
    return (signs * (rng.rand(*signs.shape) < disagreement)).reshape(studies, -1).tolist()


def clustered_difference_coverage(difference, spread, disagreement, organisations, studies):
    drawn = clustered_differences(difference, spread, disagreement, organisations, studies)
    clusters = clusters_of(organisations)
    return sum(e.low <= difference <= e.high for e in (stats.paired_difference(d, clusters) for d in drawn)) / studies


def false_positives(spread, disagreement, organisations, studies, *, clustered=True):
    drawn = clustered_differences(0, spread, disagreement, organisations, studies)
    clusters = clusters_of(organisations) if clustered else None
    return sum(stats.sign_test(values, clusters).p < stats.ALPHA for values in drawn) / studies


@pytest.mark.parametrize("organisations", [2, 5, 10, 40])
def test_intervals_cover_when_organisations_differ(organisations):
    enough = 0.92  # 95%, less two standard errors of the simulation
    assert clustered_accuracy_coverage(0.77, 0.1, organisations, 200) >= enough
    assert clustered_accuracy_coverage(0.95, 0.1, organisations, 200) >= enough
    assert clustered_difference_coverage(0.15, 0.15, 0.4, organisations, 200) >= enough


def test_when_organisations_differ_only_the_clustered_test_keeps_its_false_positive_rate():
    assert 0.02 < false_positives(0.2, 0.4, 12, 400) < 0.072
    assert false_positives(0.2, 0.4, 12, 400, clustered=False) > 0.2


@given(differences)
def test_one_organisation_changes_no_result(values):
    one, scores = ["only"] * len(values), [abs(d) for d in values]
    assert stats.proportion(scores, one) == stats.proportion(scores)
    assert stats.paired_difference(values, one) == stats.paired_difference(values)
    assert stats.sign_test(values, one) == stats.sign_test(values)


organisations_differences = st.lists(
    st.lists(st.sampled_from([-1, -2 / 3, -0.5, 0, 1 / 3, 0.5, 1]), min_size=1, max_size=8), min_size=2, max_size=8
)


def flattened(groups):
    return [d for group in groups for d in group], [str(n) for n, group in enumerate(groups) for _ in group]


@given(organisations_differences)
def test_the_clustered_p_is_the_share_of_sign_flips_that_are_as_extreme(groups):
    (values, clusters), sums = flattened(groups), [sum(group) for group in groups]
    totals = [abs(sum(flipped)) for flipped in itertools.product(*((s, -s) for s in sums))]
    found, by_item = stats.sign_test(values, clusters), stats.sign_test(values)
    assert found.p == pytest.approx(sum(total > abs(sum(sums)) - 1e-9 for total in totals) / len(totals))
    assert (found.wins, found.losses, found.ties) == (by_item.wins, by_item.losses, by_item.ties)


@given(organisations_differences)
def test_clustering_keeps_the_mean_and_never_narrows_an_interval(groups):
    values, clusters = flattened(groups)
    for estimate, data in ((stats.paired_difference, values), (stats.proportion, [abs(d) for d in values])):
        found, by_item = estimate(data, clusters), estimate(data)
        assert (found.items, found.mean) == (by_item.items, by_item.mean)
        assert -1 <= found.low <= by_item.low and by_item.high <= found.high <= 1
        reordered = estimate(data[::-1], clusters[::-1])
        assert (reordered.low, reordered.high) == pytest.approx((found.low, found.high))


def test_with_many_errors_the_clustered_interval_is_near_the_t_interval_of_organisations_means():
    right = [8, 12, 15, 16, 19, 23, 27, 4] * 5
    found = stats.proportion([n < count for count in right for n in range(ITEMS)], clusters_of(40))
    means = np.array(right) / ITEMS
    expected = t.interval(0.95, 39, means.mean(), means.std(ddof=1) / 40**0.5)
    assert (found.low, found.high) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("organisations", [2, 40])
def test_clustered_intervals_keep_their_width_at_the_ends(organisations):
    clusters = clusters_of(organisations)
    none, every = ([value] * len(clusters) for value in (0, 1))
    assert stats.proportion(none, clusters).high > 0.01 and stats.proportion(every, clusters).low < 0.99
    assert stats.paired_difference(none, clusters).high > 0.01 and stats.paired_difference(every, clusters).low < 0.99


def test_more_errors_never_raise_the_lower_limit():
    clusters = clusters_of(40)
    lows = [
        stats.proportion([n % ITEMS > 0 or n >= errors * ITEMS for n in range(1240)], clusters).low
        for errors in range(12)
    ]
    assert lows == sorted(lows, reverse=True)


@pytest.mark.parametrize("organisations", [5, 6, 200])
def test_winning_everywhere_counts_once_for_each_organisation(organisations):
    clusters = clusters_of(organisations)
    assert stats.sign_test([1] * len(clusters), clusters).p == 2 / 2**organisations


def test_sums_with_no_common_step_still_have_a_p():
    values = [2**0.5, 3**0.5, 5**0.5, -(0.1**0.5)]
    assert stats.sign_test([d / 3 for d in values], list("abcd")).p == 4 / 16


@pytest.mark.parametrize("statistic", [stats.proportion, stats.paired_difference, stats.sign_test])
def test_every_item_needs_its_cluster(statistic):
    assert statistic([], []) == statistic([])
    with pytest.raises(ValueError, match="shorter"):
        statistic([1, 0, 1], ["a", "b"])


if __name__ == "__main__":  # the table in docs/studies/statistics.md
    for measure, *setting in [
        (clustered_accuracy_coverage, 0.77, 0.1),
        (clustered_accuracy_coverage, 0.95, 0.1),
        (clustered_accuracy_coverage, 0.99, 0.1),
        (clustered_accuracy_coverage, 0.95, 0.3),
        (clustered_difference_coverage, 0.03, 0.04, 0.1),
        (clustered_difference_coverage, 0.15, 0.15, 0.4),
        (false_positives, 0.2, 0.4),
    ]:
        print(measure.__name__, *setting, [measure(*setting, n, 1000) for n in (2, 5, 10, 20, 40)])
    print("false_positives by item", [false_positives(0.2, 0.4, n, 1000, clustered=False) for n in (2, 5, 10, 20, 40)])
