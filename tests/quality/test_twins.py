import numpy as np
import pytest

from commute.quality.twins import choose_probes, find_twins, twin_doubts
from commute.reading.records.rows import Tracks


def tracks(*places_km):
    """Each person spends three hours at each place in turn, and has a timer of their own."""
    seconds = [np.arange(3 * len(km)) * 3600 + 600 * (i + 2) for i, km in enumerate(places_km)]
    lon = np.concatenate([np.repeat(km, 3) * 9_000 for km in places_km]).astype(np.int32)
    users, starts = np.arange(len(seconds), dtype=np.uint64), np.cumsum([0, *map(len, seconds)])
    return Tracks(users, starts, np.concatenate(seconds).astype(np.uint32), lon, lon * 0)


@pytest.mark.parametrize(
    ("other", "is_twin"),
    [
        ([0.4, 10.4, 19.6, 30, 40.5], True),
        ([0, 19, 20, 30, 40], False),  # a partner with another job
        ([0, 10, 30, 20, 40], False),  # the same places, at other times
    ],
)
def test_a_twin_is_at_all_the_same_places_at_the_same_times(other, is_twin):
    both = tracks([0, 10, 20, 30, 40], other)
    assert find_twins(both, choose_probes(both.head(1))).tolist() == [is_twin]


def test_colleagues_from_one_dormitory_are_no_probes():
    assert not len(choose_probes(tracks([0, 10] * 9, [0, 10] * 9)).user)


def test_the_share_is_of_people_and_not_of_ids():
    # Of 100 people, 25 have two ids: 50 of the 125 ids have a twin.
    [doubt] = twin_doubts(np.arange(125) < 50)
    assert doubt.values == {"share": 0.25}
    assert not twin_doubts(np.arange(500) < 20)
