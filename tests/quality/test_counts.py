import numpy as np

from commute.quality.counts import count
from commute.reading.records.rows import Tracks


def test_each_day_sums_the_keys_of_its_people_once():
    users = np.array([5, 70], np.uint64) << np.uint64(32)
    hours = np.array([1, 2, 30, 26, 27, 50], np.uint32)
    nowhere = np.zeros(6, np.int32)
    counts = count(Tracks(users, np.array([0, 3, 6]), hours * 3600, nowhere, nowhere), range(3))
    assert counts.people_by_day.tolist() == [1, 2, 1]
    assert counts.keys_by_day.tolist() == [5, 75, 70]
