"""Levels, areas, the core and centres, in a town along the equator."""

import numpy as np
import pandas as pd
import pytest

from commute import InputError

KM = 111.3195  # in a degree
# Home, work and the number of people. The districts A, B and C end at 0.1, 0.2 and 0.3.
TRIPS = [(0.02, 0.15, 30), (0.07, 0.15, 10), (0.07, 0.03, 20), (0.16, 0.15, 12), (0.25, 0.28, 40)]


@pytest.fixture(scope="module")
def people():
    return pd.DataFrame(TRIPS, columns=["home_lon", "work_lon", "count"]).assign(
        home_lat=0.01, work_lat=0.01
    )


@pytest.fixture(scope="module")
def settings(strips):
    return {
        "levels": {
            "streets": strips(Ash=(0, 0.05), Birch=(0.05, 0.155), Cedar=(0.29, 0.3)),
            "grid": {"grid_m": 5000},
        },
        "areas": strips(Park=(0.14, 0.155), Wide=(0.06, 0.17)),
        "core": ["A", "Park"],
        "stations": {"path": pd.DataFrame({"lon": [0.02, 0.15], "lat": 0.01})},
    }


@pytest.fixture(scope="module")
def town(study_of, people, settings):
    return study_of(people, **settings)


def test_a_level_has_its_own_table_flows_and_parents(town):
    table, _, od = town.levels["streets"]
    assert table[["district", "home_users", "work_users", "parent"]].to_numpy().tolist() == [
        ["Ash", 30, 20, "A"], ["Birch", 30, 52, "B"], ["Cedar", 0, 0, "C"],
    ]  # fmt: skip
    assert od.iloc[:, :3].to_numpy().tolist() == [
        ["Ash", "Birch", 30], ["Birch", "Ash", 20], ["Birch", "Birch", 10],
        ["outside", "Birch", 12], ["outside", "outside", 40],
    ]  # fmt: skip
    assert town.levels["grid"].table["home_users"].sum() == 112


def test_areas_may_overlap_and_each_has_the_full_row(town):
    areas = town.areas.set_index("district")
    assert list(town.areas) == list(town.districts)
    counts = ["home_users", "commuter_jobs", "internal_commuters"]
    assert areas[counts].to_numpy().tolist() == [[0, 52, 0], [42, 52, 22]]
    assert areas.loc["Park", "job_mean_km"] == pytest.approx(4.82 / 52 * KM, rel=1e-4)
    assert areas.loc["Park", "job_catchment_km"] == pytest.approx(0.13 * KM, rel=1e-4)


def test_an_areas_catchment_is_given_at_every_level(town):
    flows = town.area_flows.set_index(["area", "side", "level", "zone"]).sort_index()
    assert flows["commuters"]["Park", "job", "districts"].to_dict() == {"A": 40, "B": 12}
    assert flows["share"]["Wide", "resident", "streets"].to_dict() == {
        "Ash": 20 / 42,
        "Birch": 22 / 42,
    }
    assert flows["share"].groupby(level=[0, 1, 2]).sum().tolist() == pytest.approx([1] * 9)


def test_the_core_is_the_commuters_with_either_end_in_it(town):
    core = town.summary["core"]
    assert list(core) == list(town.summary["city"])
    assert (core["commuters"], core["resident_commuters"], core["commuter_jobs"]) == (72, 60, 72)
    assert core["mean_commute_km"] == pytest.approx(5.62 / 72 * KM, rel=1e-4)
    assert town.districts["core_share"].tolist() == [1, 1, 0]
    # On a line, the ellipse is the stretch around the mean that holds 90% of the ends.
    ends = np.repeat([0.02, 0.07, 0.16, 0.03, 0.15], [30, 30, 12, 20, 52])
    assert core["radius_km"] == pytest.approx(
        np.quantile(abs(ends - ends.mean()), 0.9) * KM, rel=0.01
    )


@pytest.mark.parametrize("min_count", [1, 10])
def test_a_level_an_area_or_stations_change_no_districts_figure(
    study_of, people, settings, min_count
):
    plain, full = study_of(people, min_count), study_of(people, min_count, **settings)
    for name in ("districts", "od"):
        table = getattr(plain, name)
        pd.testing.assert_frame_equal(getattr(full, name)[list(table)], table, check_exact=True)
    assert plain.summary["city"].items() <= full.summary["city"].items()


def test_every_table_is_written(town, tmp_path):
    written = {path.relative_to(tmp_path).as_posix() for path in town.write(tmp_path)}
    assert {
        "levels/streets/district_ratios.csv",
        "levels/grid/od.csv",
        "areas.csv",
        "area_flows.csv",
    } < written


def test_a_core_name_that_matches_nothing_is_refused(study_of, people, settings):
    with pytest.raises(InputError, match=r'core: "Parc" .* Did you mean "Park"'):
        study_of(people, **settings | {"core": ["Parc"]})


def test_polygons_of_another_city_are_refused(study_of, people, strips):
    with pytest.raises(InputError, match=r"levels\.far: these polygons lie far"):
        study_of(people, levels={"far": strips(X=(5, 6))})


@pytest.mark.parametrize("name", ["../up", "city", "NUL"])
def test_a_levels_name_must_suit_a_folder(study_of, people, name):
    with pytest.raises(InputError, match="levels: "):
        study_of(people, levels={name: {"grid_m": 1000}})


def test_centres_are_the_known_ones_and_employment_centres_hold_jobs(study_of):
    """Two towns work in one park, and a dormitory village of as many people does not work."""
    rng = np.random.default_rng(0)
    homes = np.repeat([(0.02, 0.01), (0.08, -0.02), (0.25, 0.02)], [300, 200, 500], axis=0)
    jobs = np.where(np.arange(1000)[:, None] < 500, (0.15, 0.0), np.nan)
    anchors = np.hstack([homes, jobs]) + rng.normal(0, 0.002, (1000, 4))
    found = study_of(
        pd.DataFrame(anchors, columns=["home_lon", "home_lat", "work_lon", "work_lat"])
    )
    centres = found.centres
    assert centres[["kind", "name"]].to_numpy().tolist() == [
        ["residential", "C"], ["residential", "A 1"], ["residential", "A 2"], ["employment", "B"],
    ]  # fmt: skip
    expected = [(0.25, 0.02), (0.02, 0.01), (0.08, -0.02), (0.15, 0)]
    assert centres[["lon", "lat"]].to_numpy() == pytest.approx(np.array(expected), abs=0.0005)
    assert centres["people"].tolist() == pytest.approx([500, 300, 200, 500], rel=0.05)
    mean_km = (0.6 * np.hypot(0.13, 0.01) + 0.4 * np.hypot(0.07, 0.02)) * KM
    assert centres["job_mean_km"][3] == pytest.approx(mean_km, rel=0.02)
    assert found.published.centre_flows[["area", "zone", "share"]].to_numpy().tolist() == [
        ["B", "A", 1]
    ]
    assert found.published.grid.groupby("layer")["people"].sum().to_dict() == {
        "home": 1000,
        "work": 1000,
        "jobs": 500,
    }


def test_a_square_is_a_zone_by_its_people_and_not_by_their_anchors(study_of):
    """Each square has 13 residents who work far away, or 6 who also work in it."""
    homes = np.arange(20) / 50 + 0.005
    far = pd.DataFrame({"home_lon": homes, "home_lat": 0.004, "work_lon": 0.005, "count": 13})
    near = pd.DataFrame({"home_lon": homes, "home_lat": 0.022, "work_lon": homes, "count": 6})
    people = pd.concat([far.assign(work_lat=0.04), near.assign(work_lat=0.023)])
    table = study_of(people, 10, levels={"grid": {"grid_m": 1000}}).levels["grid"].table
    assert len(table) == 21
    assert (table["home_users"] >= 10).sum() == 20
