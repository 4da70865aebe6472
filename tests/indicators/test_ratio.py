import numpy as np
import pytest
from scipy.stats import binomtest

from commute.indicators.placing import place_people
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


@pytest.mark.parametrize("size", [1000, 10_000])
@pytest.mark.parametrize("commuters_only", [False, True])
def test_intervals_cover_the_citys_ratios(simulated_people, hangzhou, size, commuters_only):
    people = place_people(simulated_people, hangzhou)
    people = people[people["commutes"]] if commuters_only else people
    home, work = people["home_zone"].to_numpy(), people["work_zone"].to_numpy()
    truth = np.array([(work == zone).sum() / (home == zone).sum() for zone in range(13)])
    covered = []
    for seed in range(200):
        rows = np.random.default_rng(seed).integers(0, len(people), size)
        lives, works = (side[rows, None] == np.arange(13) for side in (home, work))
        low, high = ratio_interval(works.sum(0), lives.sum(0), (lives != works).sum(0))
        covered.append((low <= truth) & (truth <= high))
    assert 0.93 <= np.mean(covered) <= 0.97
