import numpy as np
import pytest
from scipy.stats import binomtest

from commute.indicators.ratio import balance, ratio, ratio_interval


def test_the_limits_are_balanced_at_any_size():
    fives = np.arange(1, 100_000)
    for work, home in ((4 * fives, 5 * fives), (6 * fives, 5 * fives), (0.6 * fives, 0.5 * fives)):
        assert set(balance(work, home)) == {"balanced"}
    assert set(balance(4 * fives - 1, 5 * fives)) == {"housing_rich"}
    assert set(balance(6 * fives + 1, 5 * fives)) == {"job_rich"}


def test_other_limits():
    assert balance([89, 90, 110, 111], 100, (0.9, 1.1)).tolist() == [
        "housing_rich", "balanced", "balanced", "job_rich",
    ]  # fmt: skip


@pytest.mark.filterwarnings("error")
def test_no_residents_give_no_ratio_and_no_interval():
    assert np.isnan([ratio(3, 0), ratio(0, 0), *ratio_interval(3, 0, 3)]).all()


@pytest.mark.parametrize(("work", "home"), [(30, 20), (0, 12), (7, 400)])
def test_with_nobody_on_both_sides_it_is_wilsons_interval_as_odds(work, home):
    share = np.array(binomtest(work, work + home).proportion_ci(method="wilson"))
    assert ratio_interval(work, home, work + home) == pytest.approx(share / (1 - share))


def test_a_sample_with_nobody_crossing_still_leaves_doubt():
    low, high = ratio_interval(20, 20, 0)
    assert 0.8 < low < 0.85 < 1.18 < high < 1.25
