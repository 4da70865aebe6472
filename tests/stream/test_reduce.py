from types import SimpleNamespace

import numpy as np
import pytest

from commute.config.model import Period, Windows
from commute.people.calendar import Calendar
from commute.people.observed import PEAK_FRAME
from commute.reading.records.rows import Rows
from commute.reading.records.tally import Tally
from commute.stream.buckets import plan_buckets
from commute.stream.reduce import Flaws, reduce_bucket
from commute.stream.spill import RECORD, SpillPlan, spill_piece
from commute.stream.survey import survey

MONDAY = 17595  # 5 March 2018


def test_a_commuter_from_outside_is_on_the_peak_map(tmp_path):
    working = np.arange(28) % 7 < 5
    seconds = [
        (MONDAY + day) * 86400 + hour * 3600 + 1800
        for day in np.flatnonzero(working)
        for hour in range(8, 18)
    ]
    columns = np.array([(1, s, 120_100_000, 30_200_000) for s in seconds], RECORD)
    rows = Rows(*(columns[name] for name in RECORD.names))
    piece = SimpleNamespace(batches=lambda: [SimpleNamespace(rows=rows, tally=Tally(), ids=None)])
    [bucket] = plan_buckets(spill_piece(piece, SpillPlan(tmp_path, 8, 1000, Period(), 1), None))
    calendar = Calendar(MONDAY, working, np.ones((28, 24), bool))
    surveyed = survey([bucket], range(MONDAY, MONDAY + 28))
    flaws = Flaws(surveyed.default_positions, [], surveyed.probes, surveyed.network)
    presence = reduce_bucket(bucket, calendar, flaws, Windows(), daily=False).presence.table()
    peak = presence[presence["frame"] == PEAK_FRAME]
    assert peak["people"].sum() == pytest.approx(1, abs=1e-3)
