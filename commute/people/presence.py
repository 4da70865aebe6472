"""Where people are at each hour of a mean working day, and commuters at the peak."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.anchors.statuses import has
from commute.people.observed import PEAK_FRAME
from commute.people.table import COMMUTING, COUNTED, KEYS, Status, keys_of
from commute.people.windows import DAY_S, HOUR_S, Window
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.compiled import compiled
from commute.support.numbering import Numbers, number

_FINEST_BITS = 10  # bins of 1024 microdegrees, about 100 m
MOST_BINS = 150_000  # beyond which the bins double in size
_PERSON = 1 << 24  # weights are whole numbers, so that the order of a sum cannot matter
_NONE = -1
# The columns of the list of one person's rows. A run is the rows of one frame on one day, and its
# number picks the line that holds its size.
_FINEST, _FRAME, _RUN, _RUN_SIZE = range(4)
_SHIFT = 1 << 28  # makes microdegrees positive


@dataclass(frozen=True)
class Presence:
    """`weights[i, frame]` is the weight in the square `bins[i]`, of side `1 << bits`.

    `keys` holds, likewise, the sum of its people's privacy keys. A key is added once for each of
    the finest bins, so the sums do not depend on when the bins grew.
    """

    bits: int
    bins: NDArray[np.int64]
    weights: NDArray[np.int64]
    keys: NDArray[np.uint16]  # these sums wrap around at a multiple of KEYS

    def __add__(self, other: Presence) -> Presence:
        joined = np.concatenate([self.bins, other.bins])
        bits, bins, row = _bin(joined, max(self.bits, other.bits))
        total = _empty(bits, bins)
        for part, rows in ((self, row[: len(self.bins)]), (other, row[len(self.bins) :])):
            _add_rows(total.weights, total.keys, rows, part.weights, part.keys)
        return total

    def table(self) -> pd.DataFrame:
        """Give the table of `Observed.presence`."""
        order = self.bins.argsort()
        bins, weights = self.bins[order], self.weights[order]
        frame, row = weights.T.nonzero()
        middle = (1 << self.bits) // 2 - _SHIFT
        return pd.DataFrame(
            {
                "frame": frame,
                "lon": ((bins[row] >> 32) + middle) / MICRODEGREES,
                "lat": ((bins[row] & 0xFFFFFFFF) + middle) / MICRODEGREES,
                "people": weights[row, frame] / _PERSON,
                "key": self.keys[order[row], frame] % KEYS,
            }
        )


def find_presence(
    tracks: Tracks,
    people: pd.DataFrame,
    first_day: int,
    working: NDArray[np.bool_],
    sleep: Window,
    peak: Window,
    peak_days: NDArray[np.bool_],
) -> Presence:
    """Spread each counted person's weight of 1, frame by frame, over where they were seen.

    Each day on which they were seen in that frame has an equal part. People who cross the edge of
    the data are outside it when unseen, so every day on which they were seen at all has a part.
    But a phone may be quiet all night. So `people` has, beside `status`, the `night_lon` and
    `night_lat` of those who surely spend the night here, and they are there when never seen.
    """
    night = np.column_stack([people[name].to_numpy() for name in ("night_lon", "night_lat")])
    sleeps_here = ~np.isnan(night[:, 0])
    night = np.rint(night[sleeps_here] * MICRODEGREES).astype(np.int32)
    points = np.r_[tracks.lon, night[:, 0]].astype(np.int64)
    points <<= 32
    points += np.r_[tracks.lat, night[:, 1]]
    points += (_SHIFT << 32) + _SHIFT
    finest_row, finest = _factorize(points, _FINEST_BITS)
    bits, bins, row = _bin(finest, _FINEST_BITS)
    found, keys = _empty(bits, bins), keys_of(tracks.user)
    crossing = has(people, Status.INBOUND, Status.OUTBOUND)
    bed = np.full(len(people), _NONE)
    bed[sleeps_here] = finest_row[len(tracks.lon) :]
    night_hours = sleep.holds(np.arange(HOUR_S // 2, DAY_S, HOUR_S))
    listed = np.empty((np.diff(tracks.starts).max(initial=0) + 1, 4), np.uint32)
    for kinds, days, start_s, length_s, first_frame, asleep in (
        (COUNTED, working, 0, HOUR_S, 0, night_hours),
        (COMMUTING, peak_days, peak.start_s, peak.length_s, PEAK_FRAME, np.zeros(1, np.bool_)),
    ):
        _spread(
            tracks.starts, tracks.seconds, finest_row, row, np.flatnonzero(has(people, *kinds)),
            crossing, bed, keys, days, first_day * DAY_S + start_s, length_s, first_frame, asleep,
            np.zeros(len(asleep), np.int64), np.zeros(len(finest), np.int64), listed,
            found.weights, found.keys,
        )  # fmt: skip
    return found


def _empty(bits: int, bins: NDArray[np.int64]) -> Presence:
    shape = len(bins), PEAK_FRAME + 1
    return Presence(bits, bins, np.zeros(shape, np.int64), np.zeros(shape, np.uint16))


def _factorize(points: NDArray[np.int64], bits: int) -> tuple[Numbers, NDArray[np.int64]]:
    """Give each point's row among the bins of one size, and those bins."""
    fine = (1 << bits) - 1
    return number(points & ~(fine << 32 | fine))


def _bin(points: NDArray[np.int64], bits: int) -> tuple[int, NDArray[np.int64], Numbers]:
    """Give the finest size that needs few enough bins, those bins, and each point's row."""
    row, bins = _factorize(points, bits)
    if len(bins) <= MOST_BINS:
        return bits, bins, row
    bits, bins, parent = _bin(bins, bits + 1)
    return bits, bins, parent[row]


@compiled
def _add_rows(
    weights: NDArray[np.int64],
    keys: NDArray[np.uint16],
    rows: Numbers,
    more_weights: NDArray[np.int64],
    more_keys: NDArray[np.uint16],
) -> None:
    for i in range(len(rows)):
        for frame in range(weights.shape[1]):
            weights[rows[i], frame] += more_weights[i, frame]
            keys[rows[i], frame] += more_keys[i, frame]


@compiled
def _spread(
    starts: NDArray[np.int64],
    seconds: NDArray[np.uint32],
    finest_row: Numbers,
    row: Numbers,
    people: NDArray[np.int64],
    crossing: NDArray[np.bool_],
    bed: NDArray[np.int64],
    key: NDArray[np.uint16],
    days: NDArray[np.bool_],
    origin_s: int,
    length_s: int,
    first_frame: int,
    asleep: NDArray[np.bool_],
    days_seen: NDArray[np.int64],
    marks: NDArray[np.int64],
    listed: NDArray[np.uint32],
    weights: NDArray[np.int64],
    keys: NDArray[np.uint16],
) -> None:
    """Add weights for `len(days_seen)` frames of `length_s` that follow each other daily.

    A finest bin's mark holds the last person in it, above a bit for each frame that has their key.
    """
    n_frames = len(days_seen)
    for k in range(len(people)):
        own = slice(starts[people[k]], starts[people[k] + 1])
        own_s, own_finest, own_key = seconds[own], finest_row[own], key[people[k]]
        has_bed = bed[people[k]] != _NONE
        n = n_runs = all_days = 0
        last_day = last_run = -1
        for i in range(len(own_s)):
            second = own_s[i] - origin_s
            day: Any = np.uint32(second) // DAY_S
            if second < 0 or not days[day]:
                continue
            all_days += day != last_day
            last_day, of_day = day, second - day * DAY_S
            if of_day < n_frames * length_s:
                frame = int(of_day / length_s)
                is_new, last_run = day * n_frames + frame != last_run, day * n_frames + frame
                n_runs += is_new
                days_seen[frame] += is_new
                listed[n, _FINEST], listed[n, _FRAME], listed[n, _RUN] = (
                    own_finest[i],
                    frame,
                    n_runs,
                )
                listed[n_runs, _RUN_SIZE] = listed[n_runs, _RUN_SIZE] * (not is_new) + 1
                n += 1
        for j in range(n):
            finest, frame = listed[j, _FINEST], listed[j, _FRAME]
            may_be_out = crossing[people[k]] and not (has_bed and asleep[frame])
            n_days = all_days if may_be_out else days_seen[frame]
            cell, mark = (row[finest], first_frame + frame), max(marks[finest], k << 32)
            weights[cell] += int(_PERSON / (n_days * listed[listed[j, _RUN], _RUN_SIZE]))
            keys[cell] += own_key * (1 - (mark >> frame & 1))
            marks[finest] = mark | 1 << frame
        for frame in range(n_frames):
            if has_bed and asleep[frame] and days_seen[frame] == 0:
                weights[row[bed[people[k]]], first_frame + frame] += _PERSON
                keys[row[bed[people[k]]], first_frame + frame] += own_key
            days_seen[frame] = 0
