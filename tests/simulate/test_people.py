import geopandas as gpd
import pytest

from commute.simulate.city import districts
from commute.simulate.people import make_people

CENTRE = ["上城区", "拱墅区", "西湖区", "滨江区"]


@pytest.fixture(scope="module")
def people():
    return make_people(60_000, seed=3)


@pytest.fixture(scope="module")
def counts(people):
    def count(lon, lat):
        points = gpd.GeoDataFrame(geometry=gpd.points_from_xy(lon, lat), crs=4326)
        return districts().sjoin(points, predicate="contains")["name"].value_counts()

    living = people[people["kind"] != "visitor"]
    work = living.fillna({"work_lon": living["home_lon"], "work_lat": living["home_lat"]})
    return count(living.home_lon, living.home_lat), count(work.work_lon, work.work_lat)


def test_the_census_adds_up_to_the_published_total():
    assert len(districts()) == 13
    assert districts()["residents"].sum() == 11_936_010


def test_homes_follow_the_census(counts):
    homes, _ = counts
    census = districts().set_index("name")["residents"]
    assert (homes / homes.sum() - census / census.sum()).abs().max() < 0.005


def test_every_anchor_lies_in_the_city(people, counts):
    assert counts[0].sum() == counts[1].sum() == (people["kind"] != "visitor").sum()


def test_jobs_gather_in_the_centre(counts):
    homes, work = counts
    assert 1.3 < work[CENTRE].sum() / homes[CENTRE].sum() < 1.42
    ratio = work / homes
    assert (ratio > 1.2).sum() >= 3
    assert (ratio < 0.8).sum() >= 3
    assert ratio.between(0.8, 1.2).sum() >= 3


def test_commutes_are_mostly_short_with_a_long_tail(people, metres):
    ends = people[["home_lon", "home_lat", "work_lon", "work_lat"]].dropna().to_numpy().T
    km = metres(*ends) / 1000
    assert 7 < km.mean() < 10
    assert 0.4 < (km < 5).mean() < 0.55
    assert 0.02 < (km > 25).mean() < 0.08


def test_only_commuters_and_night_workers_have_a_workplace(people):
    assert people.groupby("kind")["work_lon"].apply(lambda lon: lon.notna().mean()).to_dict() == {
        "at_home": 0, "commuter": 1, "night_shift": 1, "roving": 0, "visitor": 0,
    }  # fmt: skip


@pytest.mark.parametrize(("speed", "minutes"), [(1, 35), (1.4, 25)])
def test_speed_sets_the_mean_commute_time(speed, minutes):
    assert make_people(20_000, 1, speed=speed)["commute_min"].mean() == pytest.approx(
        minutes, abs=1
    )


def test_modes_suit_the_distance_and_differ_in_speed(people, metres):
    workers = people.dropna()
    assert len(workers) == people["work_lon"].notna().sum()
    km = metres(*workers[["home_lon", "home_lat", "work_lon", "work_lat"]].to_numpy().T) / 1000
    by_mode = workers.assign(km=km, kmh=60 * km / workers["commute_min"]).groupby("mode")
    assert by_mode["km"].median().sort_values().index.tolist()[:2] == ["walk", "bike"]
    assert by_mode["kmh"].median()["walk"] < 4.5
    assert by_mode["kmh"].median()["car"] > 1.7 * by_mode["kmh"].median()["bus"]
    assert (by_mode.size() / len(workers)).min() > 0.05
    assert 0.08 < (km < 1).mean() < 0.15


def test_ids_are_distinct_sorted_hashes(people):
    ids = people["user_id"]
    assert ids.is_unique
    assert ids.is_monotonic_increasing
    assert ids.str.fullmatch("[0-9a-f]{32}").all()


def test_the_seed_decides_the_people():
    assert make_people(50, 1).equals(make_people(50, 1))
    assert make_people(50, 1)["home_lon"].ne(make_people(50, 2)["home_lon"]).all()
