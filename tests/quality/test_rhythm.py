import numpy as np
import pandas as pd
import pytest

from commute import InputError
from commute.quality.rhythm import check_rhythm, check_shifts, trips_by_hour
from commute.reading.records.rows import Tracks

# Trips by hour, with two peaks and a still night.
CITY = np.array(
    [2, 1, 1, 1, 1, 3, 10, 30, 40, 15, 10, 12, 14, 12, 10, 10, 15, 35, 35, 18, 14, 12, 8, 4.0]
)


def hourly(*east_km):
    lon = np.array(east_km, np.int32) * 9_000
    seconds = np.arange(len(lon), dtype=np.uint32) * 3_600
    return Tracks(np.ones(1, np.uint64), np.array([0, len(lon)]), seconds, lon, lon * 0)


def test_a_traveller_weighs_one_and_a_bouncing_phone_nothing():
    trips = trips_by_hour(hourly(0, 0, 0, 5, 5, 5, 0, 0))
    assert {hour: trips[hour] for hour in trips.nonzero()[0]} == {2: 0.5, 5: 0.5}
    assert not trips_by_hour(hourly(0, 0, 5, 0, 5, 0, 0, 5, 0, 0)).any()


def stops(trips):
    try:
        check_rhythm(trips, "Asia/Shanghai")
    except InputError:
        return True
    return False


@pytest.mark.parametrize(
    ("hours", "wrong"),
    [(0, False), (1, False), (3, False), (-2, False), (-8, True), (8, True), (5, True)],
)
def test_only_a_clock_that_is_clearly_off_stops_the_run(hours, wrong):
    assert stops(np.roll(CITY, hours)) == wrong


def test_too_few_travellers_prove_nothing():
    assert not stops(np.roll(CITY, -8) / 20)


@pytest.mark.parametrize(("hours", "wrong"), [(0, False), (-8, True), (8, True)])
def test_a_city_whose_working_day_is_as_still_as_its_night(hours, wrong):
    trips = np.zeros(24)
    trips[[7, 8, 17, 18]] = 50
    assert stops(np.roll(trips, hours)) == wrong


def test_a_city_of_night_workers_has_a_wrong_clock():
    def statuses(by_day, by_night):
        return pd.Series(["commuter"] * by_day + ["night_shift"] * by_night)

    check_shifts(statuses(100, 100), "Australia/Sydney")
    check_shifts(statuses(0, 12), "Australia/Sydney")
    with pytest.raises(InputError, match=r"by night.*records\.timezone"):
        check_shifts(statuses(10, 100), "Australia/Sydney")
