import numpy as np
import pandas as pd
import pytest

import commute
from commute.people.table import TIME_COLUMNS
from commute.people.trips.estimate import add_times
from commute.people.trips.evidence import EVIDENCE, gather_evidence
from commute.simulate.people import make_people
from commute.simulate.records import make_records


@pytest.mark.parametrize("min_per_km", [2, 4.5])
@pytest.mark.parametrize("network", ["beat", "restarted", "calls", "gps"])
def test_times_follow_the_records_in_a_fast_town_and_a_slow_one(commuters, network, min_per_km):
    town = commuters(min_per_km=min_per_km, days=5 if network == "gps" else 20)
    tracks = town.records(getattr(town, network), error_m=10 if network == "gps" else 150)
    people, doubts = town.measure(tracks)
    assert not doubts
    error_min = people["commute_min"] - town.true_min
    assert abs(error_min.mean()) < 3
    assert error_min.abs().median() < (8 if network == "calls" else 4)
    assert people["p_within_45min"].mean() == pytest.approx((town.true_min <= 45).mean(), abs=0.08)
    assert people["p_over_60min"].mean() == pytest.approx((town.true_min > 60).mean(), abs=0.08)
    assert abs(np.median(people["leaves_min"] - town.true_leaves)) < 3


def test_stays_are_taken_from_door_to_door(commuters):
    town = commuters()
    people, doubts = town.measure(town.stays())
    assert not doubts
    np.testing.assert_allclose(people["commute_min"], town.true_min, rtol=0.07)
    np.testing.assert_allclose(people["leaves_min"], town.true_leaves, atol=3)


@pytest.mark.parametrize("n", [3, 300])
@pytest.mark.parametrize("minutes", [20, 50, 100])
def test_everybody_may_take_the_same_time(commuters, n, minutes):
    town = commuters(n=n)
    town.minutes[:] = minutes
    people, doubts = town.measure(town.stays())
    assert not doubts or (n, minutes, doubts) == (3, 100, ["times_unseen"])
    np.testing.assert_allclose(people["commute_min"].dropna(), minutes, rtol=0.04)


def test_a_trip_may_cross_midnight(commuters):
    town = commuters(leaves_h=23.7)
    people, _ = town.measure(town.records(town.restarted))
    assert abs((people["commute_min"] - town.true_min).mean()) < 3
    assert people["leaves_min"].between(0, 1440, inclusive="left").all()
    late_min = (people["leaves_min"] - town.true_leaves + 720) % 1440 - 720
    assert late_min.abs().quantile(0.9) < 10


def test_a_few_days_with_a_long_errand_do_not_lengthen_the_usual_time(commuters):
    town = commuters()
    town.minutes[:, [3, 11]] += 120
    people, _ = town.measure(town.records(town.restarted))
    assert abs((people["commute_min"] - town.true_min).mean()) < 3


def test_coarse_towers_do_not_shorten_the_trips(commuters):
    town = commuters()
    tracks = town.records(town.beat, error_m=0, towers_m=2000)
    people, _ = town.measure(tracks, town.anchors(towers_m=2000))
    assert abs((people["commute_min"] - town.true_min).mean()) < 4


def test_a_commuter_with_no_trip_gets_the_time_of_others_who_go_as_far(commuters):
    town = commuters()
    people, _ = town.measure(town.records(lambda i: town.beat(i)[: None if i else 2]))
    as_far = np.abs(town.metres - town.metres[0]) < 1500
    assert people["commute_min"].iloc[0] == pytest.approx(town.true_min[as_far].mean(), rel=0.15)
    assert 0.05 < people["p_within_45min"].iloc[0] < 0.95
    assert np.isnan(people["leaves_min"].iloc[0])


def test_only_those_with_both_anchors_in_the_end_have_times(commuters):
    town = commuters(n=100)
    tracks, anchors = town.records(town.restarted), town.anchors()
    anchors.loc[:9, "work_lon"] = np.nan
    network = town.network(tracks)
    evidence = gather_evidence(tracks, anchors, network)
    anchors.loc[10:19, "home_lon"] = np.nan  # settled as inbound
    people, _ = add_times(anchors, evidence, network)
    assert people[list(TIME_COLUMNS)].notna().sum(axis=1).tolist() == [0] * 20 + [4] * 80


def test_a_commuter_costs_under_100_bytes():
    assert EVIDENCE.itemsize + 4 * len(TIME_COLUMNS) < 100


def locate(records):
    config = {"timezone": "Asia/Shanghai", "records": {"path": records, "datum": "wgs84"}}
    return commute.locate_people(config).set_index("user_id")


@pytest.mark.parametrize(("speed", "near_min"), [(1, 35), (1.4, 25)])
def test_the_simulated_mean_is_found_within_two_minutes(speed, near_min):
    truth = make_people(2000, 1, speed=speed)
    found = locate(make_records(truth, 14, 1))["commute_min"].dropna()
    true_min = truth.set_index("user_id")["commute_min"].reindex(found.index)
    assert true_min.mean() == pytest.approx(near_min, abs=2)
    assert abs((found - true_min).mean()) < 2


def test_times_do_not_depend_on_the_order_of_rows_or_on_buckets(monkeypatch):
    records = make_records(make_people(400, 1), 7, 1)
    expected = locate(records)
    assert expected["commute_min"].count() > 150
    monkeypatch.setattr("commute.stream.buckets.BUCKET_ROWS", (5000, 5000))
    found = locate(records.sample(fraction=1, shuffle=True, seed=1))
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
