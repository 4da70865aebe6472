"""Time the anchor rules alone, on tracks that are already in memory."""

import time

import numpy as np
import pandas as pd
import polars as pl

from commute.config.model import CalendarSettings
from commute.people.anchors.find import find_anchors, warm_up
from commute.people.anchors.settle import settle
from commute.people.calendar import Calendar, working_days
from commute.people.windows import SLEEP, WORK, day_number
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.simulate.people import make_people
from commute.simulate.records import FIRST_DAY, make_records

_BUCKET_PERSON_DAYS = 30_000  # about as many records as a bucket of the study holds


def time_rules(people: int, days: int, seed: int, repeats: int) -> list[float]:
    """Give the seconds that the rules take on one core, for everybody, in each repeat."""
    first_day = day_number(FIRST_DAY)
    working, _ = working_days(first_day, days, "Asia/Shanghai", CalendarSettings())
    calendar = Calendar(first_day, working, np.ones((days, 24), bool))
    truth, step = make_people(people, seed), _BUCKET_PERSON_DAYS // days
    warm_up()
    seconds, found = [0.0] * repeats, []
    for first in range(0, people, step):
        tracks = _tracks(make_records(truth[first : first + step], days, seed + first), first)
        for repeat in range(repeats):
            start = time.perf_counter()
            anchors = find_anchors(tracks, calendar, WORK, SLEEP)
            seconds[repeat] += time.perf_counter() - start
        found.append(anchors)
    for repeat in range(repeats):
        start = time.perf_counter()
        settle(pd.concat(found), calendar)
        seconds[repeat] += time.perf_counter() - start
    return seconds


def _tracks(records: pl.DataFrame, first_user: int) -> Tracks:
    passive = records.filter(pl.col("trigger") == "passive")
    rows = passive["user_id"].rle().struct.field("len").to_numpy()
    lon, lat = ((passive[axis] * MICRODEGREES).round().cast(pl.Int32) for axis in ("lon", "lat"))
    return Tracks(
        user=np.arange(first_user, first_user + len(rows), dtype=np.uint64),
        starts=np.r_[0, rows.cumsum(dtype=np.int64)],
        seconds=passive["timestamp"].dt.epoch("s").cast(pl.UInt32).to_numpy(writable=True),
        lon=lon.to_numpy(writable=True),
        lat=lat.to_numpy(writable=True),
    )
