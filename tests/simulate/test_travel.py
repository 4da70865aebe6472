import numpy as np
import pytest

from commute.simulate import city, metro
from commute.simulate.travel import MODES, plan_routes

HOME, WORK = city.HUBS["Xiasha"].point + 300, city.HUBS["Binjiang"].point + 400j


def routes(mode, n=2000):
    modes = np.full(n, list(MODES).index(mode))
    return plan_routes(np.random.default_rng(0), np.full(n, HOME), np.full(n, WORK), modes)


@pytest.mark.parametrize("mode", MODES)
def test_a_route_joins_the_two_doors_and_is_not_straight(mode):
    points = routes(mode).points
    assert (points[:, [0, -1]] == [HOME, WORK]).all()
    assert 1.1 < abs(np.diff(points)).sum(axis=1).mean() / abs(WORK - HOME) < 1.5


def test_a_metro_rider_waits_at_the_nearest_open_station():
    table = metro.stations().query("not planned")
    stations = city.to_points(table["lon"].to_numpy(), table["lat"].to_numpy())
    route = routes("metro", 1)
    assert abs(route.points[0, 2:4] - stations[abs(stations - HOME).argmin()]).max() < 1
    assert route.minutes[0, 2] > 0


def test_days_differ_but_their_mean_is_the_routes_own():
    route = routes("bus", 1).taking(np.array([50.0]))
    days = route[np.zeros(20_000, int)].on_one_day(np.random.default_rng(1)).sum(axis=1)
    assert days.mean() == pytest.approx(50, abs=0.2)
    assert days.std() > 5
