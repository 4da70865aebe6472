"""A town that can be worked out on paper."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from commute.errors import InputError

KM_PER_DEGREE = 111.3195  # along the equator
# Status, and the longitudes of home and work. A is 0-0.1, B is 0.1-0.2 and C is 0.2-0.3.
TOWN = [
    ("commuter", 0.02, 0.04),
    ("commuter", 0.02, 0.15),
    ("night_shift", 0.05, 0.15),
    ("no_workplace", 0.05, None),
    ("outbound", 0.05, None),
    ("commuter", 0.15, 0.05),
    ("commuter", 0.15, 0.25),
    ("no_workplace", 0.15, None),
    ("inbound", None, 0.05),
    ("commuter", 0.35, 0.15),
    ("visitor", None, None),
    ("too_little_data", None, None),
]


def table_of(rows=TOWN, **columns):
    people = pd.DataFrame(rows, columns=["status", "home_lon", "work_lon"])
    people = people.astype({"home_lon": float, "work_lon": float})
    return people.assign(
        home_lat=people["home_lon"] * 0, work_lat=people["work_lon"] * 0, **columns
    )


def doubts(study):
    return [doubt.key for doubt in study.published.doubts]


@pytest.fixture(scope="module")
def town(study_of):
    return study_of(table_of())


@pytest.mark.parametrize(
    ("column", "expected"),
    {
        "home_users": [5, 3, 0],
        "work_users": [4, 4, 1],
        "ratio": [0.8, 4 / 3, np.nan],
        "ratio_direct": [0.8, 4 / 3, np.nan],
        "balance": ["balanced", "job_rich", "job_rich"],
        "resident_commuters": [4, 2, 0],
        "commuter_jobs": [3, 3, 1],
        "commuter_ratio": [0.75, 1.5, np.nan],
        "commuter_balance": ["housing_rich", "job_rich", "job_rich"],
        "internal_commuters": [1, 0, 0],
        "inflow": [2, 3, 1],
        "outflow": [3, 2, 0],
        "resident_self_containment": [1 / 4, 0, np.nan],
        "job_self_containment": [1 / 3, 0, 0],
        "resident_mean_km": np.array([0.25 / 3, 0.1, np.nan]) * KM_PER_DEGREE,
        "job_median_km": np.array([0.06, 0.13, 0.1]) * KM_PER_DEGREE,
        "resident_share_within_5km": [1 / 3, 0, np.nan],
        "job_share_within_5km": [1 / 2, 0, 0],
    }.items(),
)
def test_the_towns_table(town, column, expected):
    assert town.districts[column].tolist() == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_the_towns_flows(town):
    assert town.od.iloc[:, :3].to_numpy().tolist() == [
        ["A", "A", 1], ["A", "B", 2], ["A", "outside", 1], ["B", "A", 1], ["B", "C", 1],
        ["outside", "A", 1], ["outside", "B", 1],
    ]  # fmt: skip
    degrees = [0.02, 0.115, np.nan, 0.1, 0.1, np.nan, 0.2]
    found = (town.od["mean_km"] / KM_PER_DEGREE).tolist()
    assert found == pytest.approx(degrees, rel=1e-5, nan_ok=True)


def test_the_towns_summary(town):
    people, city = town.summary["people"], town.summary["city"]
    assert (people["seen"], people["counted"]) == (12, 10)
    assert people["excluded"] == {"visitor": 1, "stationary_device": 0, "too_little_data": 1}
    assert people["outside"] == {"home": 2, "work": 1}
    assert (city["commuters"], city["commuter_ratio"]) == (8, 7 / 6)
    assert city["resident_self_containment"] == city["share_within_5km"] == 1 / 6
    assert city["mean_commute_km"] == pytest.approx(0.65 / 6 * KM_PER_DEGREE, rel=1e-5)
    # On a line, the best matching pairs homes and jobs in order.
    assert city["min_commute_km"] == pytest.approx(0.25 / 6 * KM_PER_DEGREE, rel=1e-5)
    assert city["excess_commuting"] == pytest.approx(0.4 / 0.65, rel=1e-5)
    assert doubts(town) == ["few_people"]


def test_the_towns_distances(town):
    bands = town.published.distance_bands.query("commuters > 0")
    assert bands[["from_km", "commuters"]].to_numpy().tolist() == [[2, 1], [10, 4], [20, 1]]
    assert bands["share"].tolist() == [1 / 6, 4 / 6, 1 / 6]


def test_a_column_that_needs_an_input_is_left_out(town):
    assert not town.districts.filter(regex="_min|rail|cost|road|core|expanded|census").columns.any()
    assert "core" not in town.summary


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("min_count", [1, 10])
@pytest.mark.parametrize("person", [("no_workplace", 0.05, None), ("inbound", None, 0.05)])
def test_one_person_and_no_distance(study_of, person, min_count, tmp_path):
    found = study_of(
        table_of([person]), min_count, levels={"grid": {"grid_m": 1000}} if min_count == 1 else {}
    )
    found.write(tmp_path)
    city = json.loads((tmp_path / "summary.json").read_bytes())["city"]
    assert city["mean_commute_km"] is city["min_commute_km"] is None
    assert found.districts["work_users"].tolist() == [1 if min_count == 1 else pd.NA, 0, 0]


def test_the_city_is_those_with_an_end_in_the_districts(study_of):
    away, here = ("commuter", 0.4, 0.5), ("commuter", 0.02, 0.04)
    found = study_of(table_of([here, *[away] * 9]))
    assert found.od.iloc[-1, :3].tolist() == ["outside", "outside", 9]
    assert found.summary["city"]["commuters"] == 1
    assert found.summary["city"]["mean_commute_km"] == pytest.approx(0.02 * KM_PER_DEGREE, rel=1e-5)
    assert "beyond_districts" in doubts(found)
    with pytest.raises(InputError, match="Nearly all"):
        study_of(table_of([here, *[away] * 99]))


def test_a_code_brings_names_to_the_table_and_the_flows(study_of, strips):
    districts = strips(A=(0, 0.1), B=(0.1, 0.2))
    districts["path"]["code"] = ["01", "02"]
    coded = study_of(table_of(), districts=districts | {"code": "code", "name": "name"})
    assert coded.districts["name"].tolist() == ["A", "B"]
    ends = ["home_district", "work_district", "home_name", "work_name"]
    assert coded.od.loc[1, ends].tolist() == ["01", "02", "A", "B"]


def test_times_detours_and_cost(study_of):
    people = table_of([("commuter", 0.02, 0.04), ("commuter", 0.02, 0.12)], minutes=[30, 90])
    found = study_of(people, roads={"detour": 1.5}, cost={"per_km": 2, "per_hour": 10})
    city, road_km = found.summary["city"], 1.5 * 0.06 * KM_PER_DEGREE
    assert (city["mean_commute_min"], city["share_within_45min"], city["share_over_60min"]) == (
        60,
        0.5,
        0.5,
    )
    assert city["mean_road_km"] == pytest.approx(road_km, rel=1e-5)
    assert city["mean_commute_cost"] == pytest.approx(2 * road_km + 10, rel=1e-5)
    assert found.districts["job_mean_min"].tolist()[:2] == [30, 90]
    assert found.od["mean_min"].tolist() == [30, 90]


def test_roads_give_distances_and_say_what_could_not_be_routed(study_of):
    def roads(east):
        way = np.array([(0.02, 0), (0.02, 0.03), (0.06, 0.03), (0.06, 0)]) + np.array([east, 0])
        return {"path": gpd.GeoDataFrame(geometry=[shapely.LineString(way)], crs=4326)}

    people = table_of([("commuter", 0.02, 0.06)] * 3 + [("commuter", 0.02, 0.25)])
    found = study_of(people, roads=roads(0), cost={"per_km": 1})
    city = found.summary["city"]
    assert city["mean_road_km"] == pytest.approx(0.1 * KM_PER_DEGREE, rel=0.01)
    assert city["mean_commute_cost"] == pytest.approx(0.53 / 4 * KM_PER_DEGREE, rel=0.01)
    assert city["unrouted_share"] == 0.25
    assert "unrouted" in doubts(found)
    with pytest.raises(InputError, match="roads: "):
        study_of(people, roads=roads(1))


def test_an_hours_price_with_no_times_gives_no_cost_and_says_why(study_of):
    found = study_of(table_of(), cost={"per_km": 2, "per_hour": 10})
    assert found.summary["city"]["mean_commute_cost"] is None
    assert "cost_needs_times" in doubts(found)


@pytest.mark.parametrize("seed", range(3))
def test_a_counted_table_gives_the_figures_of_its_people_one_by_one(study_of, seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.uniform(0, 0.32, (60, 2)).round(4), columns=["home_lon", "work_lon"])
    rows = rows.assign(
        home_lat=rng.uniform(0, 0.04, 60).round(4), work_lat=0.01, minutes=rng.integers(5, 90, 60)
    )
    count = rng.integers(1, 9, 60)
    counted, listed = (
        study_of(rows.assign(count=count)),
        study_of(rows.loc[rows.index.repeat(count)]),
    )
    for name in ("districts", "od", "centres", "distance_bands", "time_bands", "grid"):
        tables = (getattr(each.published, name) for each in (counted, listed))
        pd.testing.assert_frame_equal(
            *(t.drop(columns="geometry", errors="ignore") for t in tables)
        )
    for section in ("city", "clustering"):
        assert pd.json_normalize(counted.summary[section]).iloc[0].to_dict() == pytest.approx(
            pd.json_normalize(listed.summary[section]).iloc[0].to_dict()
        )
    assert counted.summary["people"] == listed.summary["people"]


@pytest.mark.parametrize("min_count", [1, 10])
def test_a_city_is_the_same_in_any_order(study_of, population, hangzhou, min_count):
    people = population.drop(columns=["home", "work"]).head(3000)
    census = pd.DataFrame(
        {"district": hangzhou["path"]["name"], "residents": np.arange(13) * 1234 + 7777}
    )
    first, second = (
        study_of(rows, min_count, districts=hangzhou, census=census)
        for rows in (people, people.sample(frac=1, random_state=1))
    )
    for name in ("districts", "od", "centres"):
        tables = (
            getattr(each, name).drop(columns="geometry", errors="ignore")
            for each in (first, second)
        )
        pd.testing.assert_frame_equal(*tables, rtol=1e-12, check_exact=min_count > 1)
    assert first.summary["city"] == pytest.approx(second.summary["city"])


def test_exact_figures_add_up(study_of, population, hangzhou):
    found = study_of(population.drop(columns=["home", "work"]).head(3000), districts=hangzhou)
    districts, outside = found.districts, found.summary["people"]["outside"]
    for side in ("home", "work"):
        expected = population[side].head(3000).value_counts()[districts["district"]]
        assert districts[f"{side}_users"].tolist() == expected.tolist()
        assert expected.sum() + outside[side] == 3000
    jobs = found.od.groupby("work_district")["commuters"].sum()
    assert jobs[districts["district"]].tolist() == districts["commuter_jobs"].tolist()


@pytest.mark.parametrize(("jobs_in_b", "doubted"), [(150, False), (30, True)])
def test_a_small_study_is_doubted_only_if_some_district_is_unsure(study_of, jobs_in_b, doubted):
    people = pd.DataFrame(
        {"home_lon": [0.05, 0.15], "work_lon": [0.15, 0.05], "count": [jobs_in_b, 25]}
    ).assign(home_lat=0.01, work_lat=0.01)
    assert ("few_people" in [doubt.key for doubt in study_of(people).published.doubts]) == doubted
