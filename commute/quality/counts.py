"""Count a bucket's records and people by time. Counts of buckets add up."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S
from commute.reading.records.rows import Tracks
from commute.support.compiled import compiled

GAP_STEP_S = 6
_LONGEST_GAP_S = 2 * DAY_S  # longer gaps count as this long


class Counts(NamedTuple):
    records_by_day: NDArray[np.int64]
    records_by_minute: NDArray[np.int64]  # of the day
    gaps: NDArray[np.int64]  # between a person's records, in steps of GAP_STEP_S
    people_by_day: NDArray[np.int64]
    people_by_hour: NDArray[np.int64]  # of the whole period
    first_seen: NDArray[np.int64]  # people, by day
    last_seen: NDArray[np.int64]
    only_seen: NDArray[np.int64]

    @classmethod
    def zero(cls, n_days: int) -> Counts:
        n_gaps = _LONGEST_GAP_S // GAP_STEP_S + 1
        sizes = (n_days, DAY_S // 60, n_gaps, n_days, n_days * 24, n_days, n_days, n_days)
        return cls(*(np.zeros(size, np.int64) for size in sizes))

    def add(self, other: Counts) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine += theirs


def count(tracks: Tracks, filler: NDArray[np.bool_], days: range) -> Counts:
    """Count tracks that lie within `days`. Filler shows a person, but is not a record."""
    counts = Counts.zero(len(days))
    first, last = (
        tracks.seconds[rows] // DAY_S - days.start
        for rows in (tracks.starts[:-1], tracks.starts[1:] - 1)
    )
    np.add.at(counts.first_seen, first, 1)
    np.add.at(counts.last_seen, last, 1)
    np.add.at(counts.only_seen, first[first == last], 1)
    _count(tracks.starts, tracks.seconds, filler, days.start * DAY_S, *counts[:5])
    return counts


@compiled
def _count(
    starts: NDArray[np.int64],
    seconds: NDArray[np.uint32],
    filler: NDArray[np.bool_],
    origin_s: int,
    records_by_day: NDArray[np.int64],
    records_by_minute: NDArray[np.int64],
    gaps: NDArray[np.int64],
    people_by_day: NDArray[np.int64],
    people_by_hour: NDArray[np.int64],
) -> None:
    for person in range(len(starts) - 1):
        last_day = last_hour = last_s = -1
        for i in range(starts[person], starts[person + 1]):
            second = seconds[i] - origin_s
            day, hour = second // DAY_S, second // HOUR_S
            people_by_day[day] += day != last_day
            people_by_hour[hour] += hour != last_hour
            last_day, last_hour = day, hour
            if not filler[i]:
                records_by_day[day] += 1
                records_by_minute[second % DAY_S // 60] += 1
                if last_s >= 0:
                    gap_s = second - last_s
                    gaps[gap_s // GAP_STEP_S if gap_s < _LONGEST_GAP_S else -1] += 1
                last_s = second
