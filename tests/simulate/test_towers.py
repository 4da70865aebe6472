import numpy as np
import pytest
import shapely

from commute.simulate import city
from commute.simulate.people import make_people
from commute.simulate.towers import towers


@pytest.fixture(scope="module")
def served(metres):
    people = make_people(40_000, seed=1)

    def serve(names):
        area = city.districts().set_index("name").loc[names].union_all()
        lon, lat = people[["home_lon", "home_lat"]].to_numpy().T
        inside = shapely.contains_xy(area, lon, lat)
        lon, lat = lon[inside], lat[inside]
        tower = towers().serving(np.random.default_rng(0), city.to_points(lon, lat), 1)[:, 0]
        error_m = metres(lon, lat, towers().lon[tower], towers().lat[tower])
        return error_m, tower == towers().nearest(city.to_points(lon, lat))

    return serve


def test_the_centre_has_the_error_of_real_towers(served):
    error_m, is_nearest = served(["上城区", "拱墅区", "西湖区", "滨江区"])
    assert np.percentile(error_m, [50, 90, 99]) == pytest.approx([258, 497, 967], rel=0.08)
    assert is_nearest.mean() == pytest.approx(0.17, abs=0.02)


def test_the_countryside_is_served_from_farther_away(served):
    error_m, _ = served(["桐庐县", "淳安县", "建德市"])
    assert np.percentile(error_m, 90) > 900


def test_every_tower_has_a_number_that_fits():
    assert (towers().nearest(towers().points) == np.arange(len(towers().points))).all()
