import numpy as np
import pytest

from commute.config.model import Windows
from commute.people.calendar import Calendar
from commute.people.observed import PEAK_FRAME
from commute.stream.buckets import Bucket
from commute.stream.reduce import reduce_bucket
from commute.stream.spill import RECORD

MONDAY = 17595  # 5 March 2018


def test_a_commuter_from_outside_is_on_the_peak_map(tmp_path):
    working = np.arange(28) % 7 < 5
    seconds = [
        (MONDAY + day) * 86400 + hour * 3600 + 1800
        for day in np.flatnonzero(working)
        for hour in range(8, 18)
    ]
    np.array([(1, s, 120_100_000, 60_400_000) for s in seconds], RECORD).tofile(tmp_path / "spill")
    bucket = Bucket([str(tmp_path / "spill")], np.array([0]), np.array([len(seconds)]))
    calendar = Calendar(MONDAY, working, np.ones((28, 24), bool))
    presence = reduce_bucket(bucket, calendar, Windows(), daily=False).presence.table()
    peak = presence[presence["frame"] == PEAK_FRAME]
    assert peak["people"].sum() == pytest.approx(1, abs=1e-3)
