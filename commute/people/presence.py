"""Where people are at each hour of a mean working day, and commuters at the peak."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.observed import PEAK_FRAME
from commute.people.table import COMMUTING, COUNTED, KEYS, Status, keys_of
from commute.people.windows import DAY_S, HOUR_S, Window
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.compiled import compiled

_FINEST_BITS = 10  # bins of 1024 microdegrees, about 100 m
MOST_BINS = 150_000  # beyond which the bins double in size
_PERSON = 1 << 24  # weights are whole numbers, so that the order of a sum cannot matter
_NONE = -1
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
    status, night = people["status"], people[["night_lon", "night_lat"]].to_numpy()
    sleeps_here = ~np.isnan(night[:, 0])
    night = np.rint(night[sleeps_here] * MICRODEGREES).astype(np.int64)
    lon, lat = np.r_[tracks.lon, night[:, 0]], np.r_[tracks.lat, night[:, 1]]
    points = ((lon + _SHIFT) << 32) + (lat + _SHIFT)
    finest_row, finest = _factorize(points, _FINEST_BITS)
    bits, bins, row = _bin(finest, _FINEST_BITS)
    found, keys = _empty(bits, bins), keys_of(tracks.user)
    crossing = status.isin([Status.INBOUND, Status.OUTBOUND]).to_numpy()
    bed = np.full(len(people), _NONE)
    bed[sleeps_here] = finest_row[len(tracks.lon) :]
    night_hours = sleep.holds(np.arange(HOUR_S // 2, DAY_S, HOUR_S))
    for kinds, days, start_s, length_s, first_frame, asleep in (
        (COUNTED, working, 0, HOUR_S, 0, night_hours),
        (COMMUTING, peak_days, peak.start_s, peak.length_s, PEAK_FRAME, np.zeros(1, np.bool_)),
    ):
        _spread(
            tracks.starts, tracks.seconds, finest_row, row, np.flatnonzero(status.isin(kinds)),
            crossing, bed, keys, days, first_day * DAY_S + start_s, length_s, first_frame, asleep,
            np.zeros(len(asleep), np.int64), np.zeros(len(finest), np.int64),
            found.weights, found.keys,
        )  # fmt: skip
    return found


def _empty(bits: int, bins: NDArray[np.int64]) -> Presence:
    shape = len(bins), PEAK_FRAME + 1
    return Presence(bits, bins, np.zeros(shape, np.int64), np.zeros(shape, np.uint16))


def _factorize(points: NDArray[np.int64], bits: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Give each point's row among the bins of one size, and those bins."""
    fine = (1 << bits) - 1
    row, bins = pd.factorize(points & ~(fine << 32 | fine))
    return row, bins


def _bin(points: NDArray[np.int64], bits: int) -> tuple[int, NDArray[np.int64], NDArray[np.int64]]:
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
    rows: NDArray[np.int64],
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
    finest_row: NDArray[np.int64],
    row: NDArray[np.int64],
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
    weights: NDArray[np.int64],
    keys: NDArray[np.uint16],
) -> None:
    """Add weights for `len(days_seen)` frames of `length_s` that follow each other daily.

    A finest bin's mark holds the last person in it, above a bit for each frame that has their key.
    """
    n_frames = len(days_seen)
    for k in range(len(people)):
        first, stop = starts[people[k]], starts[people[k] + 1]
        all_days, last_day, has_bed = 0, -1, bed[people[k]] != _NONE
        for frame in range(n_frames):
            days_seen[frame] = 0
        for sweep in range(2):  # the first counts the days, and the second shares the weight out
            end = first
            while end < stop:
                i, end = end, end + 1
                second = seconds[i] - origin_s
                day = second // DAY_S
                if day < 0 or not days[day]:
                    continue
                all_days += sweep == 0 and day != last_day
                last_day = day
                if second % DAY_S >= n_frames * length_s:
                    continue
                frame = int(second % DAY_S / length_s)
                frame_end_s = origin_s + day * DAY_S + (frame + 1) * length_s
                while end < stop and seconds[end] < frame_end_s:
                    end += 1
                if sweep == 0:
                    days_seen[frame] += 1
                    continue
                may_be_out = crossing[people[k]] and not (has_bed and asleep[frame])
                parts = (all_days if may_be_out else days_seen[frame]) * (end - i)
                for j in range(i, end):
                    finest, cell = finest_row[j], (row[finest_row[j]], first_frame + frame)
                    mark = max(marks[finest], k << 32)
                    weights[cell] += int(_PERSON / parts)
                    keys[cell] += key[people[k]] * (1 - (mark >> frame & 1))
                    marks[finest] = mark | 1 << frame
        for frame in range(n_frames):
            if has_bed and asleep[frame] and days_seen[frame] == 0:
                weights[row[bed[people[k]]], first_frame + frame] += _PERSON
                keys[row[bed[people[k]]], first_frame + frame] += key[people[k]]
