import numpy as np
import pyproj
import pytest
from scipy.optimize import linear_sum_assignment

from commute.geo.projection import Projection
from commute.indicators import minimum
from commute.indicators.minimum import min_commute

UTM = Projection("EPSG:32651")


def best_matching_km(homes, jobs):
    n = len(homes)
    ends = np.hstack([homes.repeat(n, axis=0), np.tile(jobs, (n, 1))])
    km = pyproj.Geod(ellps="WGS84").inv(*ends.T)[2].reshape(n, n) / 1000
    return km[linear_sum_assignment(km)].mean()


@pytest.mark.parametrize("seed", range(5))
def test_equals_the_best_matching_when_people_share_towers(seed):
    rng = np.random.default_rng(seed)
    towers = rng.normal((121, 30), 0.1, (40, 2))
    homes, jobs = towers[rng.integers(0, 30, 150)], towers[rng.integers(15, 40, 150)]
    least = min_commute(homes, jobs, UTM)
    assert least.grid_m is None
    assert least.km == pytest.approx(best_matching_km(homes, jobs), rel=1e-5)


def test_a_grid_comes_close_whatever_the_order(monkeypatch):
    monkeypatch.setattr(minimum, "MOST_POSITIONS", 300)
    rng = np.random.default_rng(0)
    homes, jobs = (rng.normal((121, 30), spread, (600, 2)) for spread in (0.1, 0.04))
    least = min_commute(homes, jobs, UTM)
    assert least.km == pytest.approx(best_matching_km(homes, jobs), rel=0.02)
    assert least == min_commute(homes[::-1], rng.permutation(jobs), UTM)

    xy = UTM.forward(*np.vstack([homes, jobs]).T)
    cells, finer = (len(np.unique(xy // (least.grid_m * f), axis=0)) for f in (1, 0.9))
    assert cells <= 300 < finer
