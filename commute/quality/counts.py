"""Count a bucket's records and people by time. Counts of buckets add up."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.table import keys_of
from commute.people.windows import DAY_S, HOUR_S
from commute.reading.records.rows import Tracks
from commute.support.arrays import Bools, Ints
from commute.support.compiled import compiled

GAP_STEP_S = 6
_MIDNIGHT_S = 2 * HOUR_S  # so near to midnight, a phone's first or last record of a day falls
_LONGEST_GAP_S = 2 * DAY_S  # longer gaps count as this long


class Counts(NamedTuple):
    records_by_day: Ints
    records_by_minute: Ints  # of the day
    gaps: Ints  # between a person's records, in steps of GAP_STEP_S
    people_by_day: Ints
    people_by_hour: Ints  # of the whole period
    keys_by_day: Ints  # the sum of the privacy keys of those people
    first_seen: Ints  # people, by day
    last_seen: Ints
    only_seen: Ints
    midnight_to_midnight: Ints  # people whose id lasts one or two whole days

    @classmethod
    def zero(cls, n_days: int) -> Counts:
        n_gaps = _LONGEST_GAP_S // GAP_STEP_S + 1
        sizes = (n_days, DAY_S // 60, n_gaps, n_days, n_days * 24, *[n_days] * 5)
        return cls(*(np.zeros(size, np.int64) for size in sizes))

    def add(self, other: Counts) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine += theirs


def count(tracks: Tracks, days: range) -> Counts:
    """Count tracks that lie within `days`. Filler shows a person, but is not a record."""
    counts, origin_s = Counts.zero(len(days)), days.start * DAY_S
    (first, first_s), (last, last_s) = (
        np.divmod(tracks.seconds[rows] - origin_s, DAY_S)
        for rows in (tracks.starts[:-1], tracks.starts[1:] - 1)
    )
    np.add.at(counts.first_seen, first, 1)
    np.add.at(counts.last_seen, last, 1)
    np.add.at(counts.only_seen, first[first == last], 1)
    brief = (last - first < 2) & (first_s < _MIDNIGHT_S) & (last_s >= DAY_S - _MIDNIGHT_S)
    np.add.at(counts.midnight_to_midnight, np.append(first[brief], last[brief & (last > first)]), 1)
    keys = keys_of(tracks.user).astype(np.int64)
    _count(tracks.starts, tracks.seconds, tracks.filler, keys, origin_s, *counts[:6])
    return counts


@compiled
def _count(
    starts: Ints,
    seconds: NDArray[np.uint32],
    filler: Bools,
    keys: Ints,
    origin_s: int,
    records_by_day: Ints,
    records_by_minute: Ints,
    gaps: Ints,
    people_by_day: Ints,
    people_by_hour: Ints,
    keys_by_day: Ints,
) -> None:
    for person in range(len(starts) - 1):
        last_day = last_hour = last_s = -1
        own = slice(starts[person], starts[person + 1])
        own_s, own_filler = seconds[own], filler[own]
        for i in range(len(own_s)):
            second: Any = np.int64(np.uint32(own_s[i] - origin_s))  # unsigned, it divides faster
            day, hour = second // DAY_S, second // HOUR_S
            people_by_day[day] += day != last_day
            keys_by_day[day] += keys[person] * (day != last_day)
            people_by_hour[hour] += hour != last_hour
            last_day, last_hour = day, hour
            if not own_filler[i]:
                records_by_day[day] += 1
                records_by_minute[np.uint32(second - day * DAY_S) // 60] += 1
                if last_s >= 0:
                    gaps[np.uint32(min(second - last_s, _LONGEST_GAP_S)) // GAP_STEP_S] += 1
                last_s = second
