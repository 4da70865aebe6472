import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from commute.errors import InputError
from commute.indicators.flows import od_table
from commute.indicators.measure import measure
from commute.people.observed import Observed
from commute.wording.words import Words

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


@pytest.fixture(scope="module")
def town(observe):
    def build(rows=TOWN):
        anchors = [(home, home and 0, work, work and 0) for _, home, work in rows]
        return observe([status for status, _, _ in rows], anchors)

    return build


@pytest.fixture(scope="module")
def measured(town, row_of_zones):
    return measure(town(), row_of_zones, residents=np.array([50.0, 60, 7]))


@pytest.mark.parametrize(
    ("column", "expected"),
    {
        "home_users": [5, 3, 0],
        "work_users": [4, 4, 1],
        "ratio": [0.8, 4 / 3, np.nan],
        "ratio_direct": [0.8, 4 / 3, np.nan],
        "balance": ["balanced", "job_rich", "too_few"],
        "resident_commuters": [4, 2, 0],
        "commuter_jobs": [3, 3, 1],
        "commuter_ratio": [0.75, 1.5, np.nan],
        "commuter_balance": ["housing_rich", "job_rich", "too_few"],
        "internal_commuters": [1, 0, 0],
        "inflow": [2, 3, 1],
        "outflow": [3, 2, 0],
        "resident_self_containment": [1 / 4, 0, np.nan],
        "job_self_containment": [1 / 3, 0, 0],
        "resident_mean_km": np.array([0.25 / 3, 0.1, np.nan]) * KM_PER_DEGREE,
        "job_median_km": np.array([0.06, 0.13, 0.1]) * KM_PER_DEGREE,
        "resident_share_within_5km": [1 / 3, 0, np.nan],
        "job_share_within_5km": [1 / 2, 0, 0],
        # People of A weigh 10, those of B 20, and those from outside 110 / 8.
        "sampling_rate": [0.1, 0.05, 0],
        "expanded_home_users": [50, 60, 0],
        "expanded_work_users": [53.75, 53.75, 20],
        "expanded_commuter_ratio": [43.75 / 40, 33.75 / 40, np.nan],
    }.items(),
)
def test_the_towns_table(measured, column, expected):
    assert measured.districts[column].tolist() == pytest.approx(expected, abs=1e-4, nan_ok=True)


def flows_of(measured):
    commuters = measured.people.query("commutes")
    columns = (commuters[name].to_numpy() for name in ("home_zone", "work_zone", "km"))
    return od_table(*columns, measured.districts["district"])


def test_the_towns_flows(measured):
    assert flows_of(measured).iloc[:, :3].to_numpy().tolist() == [
        ["A", "A", 1], ["A", "B", 2], ["A", "outside", 1], ["B", "A", 1], ["B", "C", 1],
        ["outside", "A", 1], ["outside", "B", 1],
    ]  # fmt: skip
    degrees = [0.02, 0.115, np.nan, 0.1, 0.1, np.nan, 0.2]
    assert (flows_of(measured)["mean_km"] / KM_PER_DEGREE).tolist() == pytest.approx(
        degrees, rel=1e-5, nan_ok=True
    )


def test_the_towns_summary(measured):
    people, city = measured.summary["people"], measured.summary["city"]
    assert (people["seen"], people["counted"]) == (12, 10)
    assert people["excluded"] == {"visitor": 1, "stationary_device": 0, "too_little_data": 1}
    assert people["outside"] == {"home": 2, "work": 1}
    assert (city["commuters"], city["commuter_ratio"]) == (8, 7 / 6)
    assert city["resident_self_containment"] == city["share_within_5km"] == 1 / 6
    assert city["mean_commute_km"] == pytest.approx(0.65 / 6 * KM_PER_DEGREE, rel=1e-5)
    # On a line, the best matching pairs homes and jobs in order.
    assert city["min_commute_km"] == pytest.approx(0.25 / 6 * KM_PER_DEGREE, rel=1e-5)
    assert city["excess_commuting"] == pytest.approx(0.4 / 0.65, rel=1e-5)
    assert "no phone has its home" in Words().doubt(measured.doubts[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("person", [("no_workplace", 0.05, None), ("inbound", None, 0.05)])
def test_one_person_and_no_distance(town, row_of_zones, person):
    measured = measure(town([person]), row_of_zones, residents=np.ones(3))
    summary = json.loads(json.dumps(measured.summary, allow_nan=False))
    assert summary["city"]["mean_commute_km"] is summary["city"]["min_commute_km"] is None
    assert measured.districts["work_users"].tolist() == [1, 0, 0]


def test_people_outside_are_kept_until_nearly_all_are(town, row_of_zones):
    away, here = ("commuter", 0.4, 0.5), ("commuter", 0.02, 0.04)
    measured = measure(town([here, *[away] * 9]), row_of_zones)
    assert flows_of(measured).iloc[-1, :3].tolist() == ["outside", "outside", 9]
    assert "neither live nor work" in Words().doubt(measured.doubts[0])
    with pytest.raises(InputError, match="Nearly all"):
        measure(town([here, *[away] * 99]), row_of_zones)


def test_a_code_brings_a_name_column(town, row_of_zones):
    coded = replace(row_of_zones, table=row_of_zones.table.assign(district=["1", "2", "3"]))
    assert measure(town(), coded).districts["name"].tolist() == ["A", "B", "C"]
    assert "name" not in measure(town(), row_of_zones).districts


def test_the_papers_method_reports_its_gap_from_the_direct_count(town, row_of_zones):
    # The paper deletes the lone home in C as an isolated point.
    observed = town([*[("commuter", 0.05, 0.06)] * 4, ("commuter", 0.25, 0.06), TOWN[-2]])
    people = observed.people.fillna({"home_lon": 0.05, "work_lon": 0.06})
    daily = pd.concat(
        pd.DataFrame({"user": people.index, "side": side, "lon": people[f"{side}_lon"]})
        for side in ("home", "work")
    ).assign(lat=0.0, days=3)
    measured = measure(replace(observed, daily_anchors=daily), row_of_zones, method="paper")
    assert measured.districts["home_users"].tolist() == [4, 0, 0]
    assert measured.districts["ratio_direct"].tolist()[::2] == [1.25, 0]
    assert measured.summary["clustering"]["flags_differing"] == 1
    assert "another flag" in Words().doubt(measured.doubts[0])


def test_a_city_adds_up_and_is_the_same_in_any_order(simulated_people, hangzhou):
    people, residents = simulated_people.iloc[:4000], np.arange(13) * 1234.0 + 7777
    first, second = (
        measure(Observed(rows, {}), hangzhou, residents=residents)
        for rows in (people, people.sample(frac=1, random_state=1))
    )
    for table in ("districts", "centres", "distance_bands"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table), rtol=1e-12)
    pd.testing.assert_frame_equal(flows_of(first), flows_of(second), check_exact=True)
    assert first.summary == second.summary

    districts, outside = first.districts, first.summary["people"]["outside"]
    assert districts["home_users"].sum() + outside["home"] == 4000
    assert districts["work_users"].sum() + outside["work"] == 4000
    jobs = flows_of(first).groupby("work_district")["commuters"].sum()
    assert jobs[districts["district"]].tolist() == districts["commuter_jobs"].tolist()
    assert flows_of(first)["commuters"].sum() == first.summary["city"]["commuters"]
    assert districts["ratio"].between(districts["ratio_low"], districts["ratio_high"]).all()
