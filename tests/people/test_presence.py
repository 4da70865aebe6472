import numpy as np
import pandas as pd
import pytest

from commute.people import presence
from commute.people.observed import PEAK_FRAME
from commute.people.table import Status
from commute.people.windows import PEAK, SLEEP
from commute.reading.records.rows import Tracks

WORKING = np.array([True, True, False])


def statuses(*names):
    return pd.Categorical(names, [status.value for status in Status])


def find(status, *sightings, peak_days=WORKING, key=0, night=np.nan):
    """One person, seen at each (day, hour, degrees east)."""
    day, hour, east = np.array(sightings).T
    seconds = (day * 86_400 + hour * 3_600).astype(np.uint32)
    lon = (east * 1e6).astype(np.int32)
    tracks = Tracks(
        np.array([key << 32], np.uint64), np.array([0, len(lon)]), seconds, lon, lon * 0
    )
    people = pd.DataFrame({"status": statuses(status), "night_lon": night, "night_lat": 0})
    return presence.find_presence(tracks, people, 0, WORKING, SLEEP, PEAK, peak_days)


def weights(found):
    table = found.table()
    return {(f, round(x)): round(n, 4) for f, x, n in table[["frame", "lon", "people"]].to_numpy()}


def test_each_working_day_has_an_equal_part():
    found = find("commuter", (0, 8.1, 1), (0, 8.5, -2), (0, 14, 3), (1, 8.2, 1), (2, 8, 9))
    morning = {1: 0.75, -2: 0.25}
    expected = {(frame, x): n for frame in (8, PEAK_FRAME) for x, n in morning.items()}
    assert weights(found) == expected | {(14, 3): 1}


def test_the_peak_holds_commuters_alone_and_visitors_are_nowhere():
    assert weights(find("no_workplace", (0, 8.5, 1))) == {(8, 1): 1}
    assert weights(find("visitor", (0, 8.5, 1))) == {}


def test_the_peak_of_one_date():
    found = find("commuter", (0, 8.5, 1), (2, 8.5, 2), peak_days=np.array([False, False, True]))
    assert weights(found) == {(8, 1): 1, (PEAK_FRAME, 2): 1}


def test_an_inbound_commuter_is_away_when_unseen():
    found = find("inbound", (0, 10, 1), (1, 10, 1), (1, 20, 1))
    assert weights(found) == {(10, 1): 1, (20, 1): 0.5}


@pytest.mark.parametrize(("status", "by_day"), [("commuter", 1), ("outbound", 0.5)])
def test_a_phone_that_is_quiet_at_night_is_at_home(status, by_day):
    found = find(status, (0, 2, 1), (1, 20, 1), night=5, key=7)
    at_home = {(hour, 5): 1 for hour in (0, 1, 3, 4, 5, 23)}
    assert weights(found) == at_home | {(2, 1): 1, (20, 1): by_day}
    assert set(found.table()["key"]) == {7}


def test_bins_grow_alike_in_any_order_and_keep_their_weight(monkeypatch):
    monkeypatch.setattr(presence, "MOST_BINS", 8)
    rng = np.random.default_rng(0)
    lives = [[(0, h / 2, rng.uniform(0, 0.1)) for h in range(12)] for _ in range(9)]
    parts = [find("commuter", *life, key=1000 + i) for i, life in enumerate(lives)]
    one, other = (sum(order[1:], order[0]) for order in (parts, parts[::-1]))
    pd.testing.assert_frame_equal(one.table(), other.table())
    assert len(one.bins) <= 8
    assert one.table()["people"].sum() == pytest.approx(54)


def test_a_bin_holds_the_key_of_each_of_its_people_once():
    thrice = find("commuter", (0, 10.1, 1), (0, 10.5, 1), (1, 10, 1), (1, 11, 1), key=4000)
    table = (thrice + find("commuter", (0, 10, 1), (0, 11, 2), key=100)).table().round()
    keys = {(frame, x): key for frame, x, key in table[["frame", "lon", "key"]].to_numpy()}
    assert keys == {(10, 1): 4, (11, 1): 4000, (11, 2): 100}


def test_people_of_one_bucket_each_add_their_key():
    seconds, zero = np.array([10, 34] * 3, np.uint32) * 3600, np.zeros(6, np.int32)
    users = np.array([1, 20, 300], np.uint64) << np.uint64(32)
    tracks = Tracks(users, np.array([0, 2, 4, 6]), seconds, zero, zero)
    status = statuses("commuter", "visitor", "no_workplace")
    people = pd.DataFrame({"status": status, "night_lon": np.nan, "night_lat": np.nan})
    found = presence.find_presence(tracks, people, 0, WORKING, SLEEP, PEAK, WORKING)
    assert found.table()["key"].tolist() == [301]
