import numpy as np
import pytest

from commute.people.trips.find import MOST_TRIPS, find_trips
from commute.people.trips.rules import RULES
from commute.reading.records.rows import Tracks

KM = 1e6 / 111.195  # in microdegrees


def find(morning, days=3):
    """Work is 10 km east. The person is at home until 07:00, and at work from 09:00 to 17:00."""
    day = [(60 * hour, 10 * (9 <= hour <= 17), 0) for hour in range(24) if hour != 8]
    rows = np.array(
        sorted((1440 * (100 + d) + m, x, y) for d in range(days) for m, x, y in day + morning)
    )
    lon, lat = np.rint(rows[:, 1:].T * KM).astype(np.int32, order="C")
    tracks = Tracks(
        np.zeros(1, "u8"), np.array([0, len(rows)]), (60 * rows[:, 0]).astype("u4"), lon, lat
    )
    found = find_trips(tracks, np.array([0]), np.array([[0, 0, 10 * KM, 0]]), 60.0, RULES)
    return found.ways[0], found.trips[0]


def test_a_trip_is_bounded_by_four_records():
    way, trips = find([(460, 2, 0), (470, 5, 1), (480, 8, 0)])
    assert way["trips"] == 3
    assert way[["metres", "home_m", "open_m"]].tolist() == pytest.approx((10_000, 244, 9512), abs=1)
    minutes = trips[0][["home_min", "first_min", "last_min", "work_min"]].tolist()
    assert np.add(minutes, way["arrives_min"]).tolist() == [420, 460, 480, 540]
    progress = trips[0][["first_progress", "last_progress"]].tolist()
    assert progress == pytest.approx((1756 / 9512, 7756 / 9512), abs=1e-3)
    flags = trips[0][["sightings", "home_beat", "first_beat", "last_beat", "work_beat"]]
    assert flags.tolist() == (2, True, False, False, True)


@pytest.mark.parametrize(
    ("morning", "sightings"),
    [
        ([(460, 2, 0), (461, 2.2, 0)], 1),  # one burst
        ([(460, 5, 20)], 0),  # far from any route
        ([(330, 3, 0)], 0),  # out, and home again
        ([(330, 10, 0)], 0),  # a false jump to work
    ],
)
def test_only_records_on_the_way_are_sightings(morning, sightings):
    way, trips = find(morning)
    assert trips[0]["sightings"] == sightings
    assert trips[0]["work_min"] + way["arrives_min"] == 540


def test_a_tower_that_serves_the_phone_at_night_is_within_reach_of_home():
    way, trips = find([(90, 1.5, 0), (150, 1.5, 0), (430, 1.5, 0)])
    assert 1500 < way["home_m"] < 1800
    assert (trips[0]["sightings"], trips[0]["home_min"] + way["arrives_min"]) == (0, 430)


def test_a_long_period_gives_no_more_trips_than_the_cap():
    assert find([], days=60)[0]["trips"] == MOST_TRIPS
