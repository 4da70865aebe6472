import pandas as pd
import pytest

from commute import InputError

# Home, work and the number of people. 800 m is 0.00719 degrees.
TRIPS = [(0.057, 0.15, 10), (0.0573, 0.15, 20), (0.05, 0.25, 30), (0.02, 0.25, 40)]
STATIONS = [(0.05, "1", False), (0.15, "1", False), (0.25, "2", True), (0.02, "3", True)]


def stations(rows):
    return {"path": pd.DataFrame(rows, columns=["lon", "line", "planned"]).assign(lat=0.01)}


@pytest.fixture(scope="module")
def people():
    return pd.DataFrame(TRIPS, columns=["home_lon", "work_lon", "count"]).assign(
        home_lat=0.01, work_lat=0.01
    )


def test_coverage_at_both_ends_at_each_and_with_planned_lines(study_of, people):
    found = study_of(people, stations=stations(STATIONS))
    keys = ("rail_share", "rail_home_share", "rail_work_share", "rail_share_planned")
    assert [found.summary["city"][key] for key in keys] == [0.1, 0.4, 0.3, 0.8]
    assert found.districts["job_rail_share"].tolist()[1:] == [1 / 3, 0]
    # Line 3 helps nobody until line 2 is built too.
    assert found.published.lines.to_numpy().tolist() == [["2", 1, 30, 0.3], ["3", 1, 0, 0]]
    assert found.published.grid.query("layer == 'unserved'")["people"].sum() == 90


def test_a_city_whose_first_line_is_still_planned(study_of, people):
    city = study_of(people, stations=stations([(0.05, "1", True), (0.15, "1", True)])).summary[
        "city"
    ]
    assert (city["rail_share"], city["rail_share_planned"]) == (0, 0.1)


def test_stations_far_from_the_city_are_refused(study_of, people):
    with pytest.raises(InputError, match="stations: next to nobody"):
        study_of(people, stations=stations([(3.05, "1", False), (3.15, "1", False)]))
