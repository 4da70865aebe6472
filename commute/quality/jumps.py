"""Find the round trips that no person makes, which show that a position is false."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S
from commute.quality.tracks import MICRODEGREE_M, apart_m, east_scale, person_of
from commute.reading.records.rows import Tracks
from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

JUMP_M = 8_000  # beyond the reach of a rural tower
_QUICK_S = 3 * HOUR_S  # there and back, with two periodic updates at the far end
_FAST_KMH = 25  # as the crow flies, with the stay and the silence before and after it included
_SURE_KMH = 200  # no vehicle turns round at this speed
_NIGHT_S = (1 * HOUR_S, 5 * HOUR_S)


class Returns(NamedTuple):
    """Impossible round trips. The phone is far away from row `away` to the row before `back`."""

    away: Ints
    back: Ints
    sure: Bools  # it needs no repeat to be believed


def _jumps(tracks: Tracks) -> Ints:
    """Give the rows that lie far from the same person's row before."""
    jumped = np.zeros(len(tracks.seconds), np.bool_)
    shrink = east_scale(tracks.lat[tracks.starts[:-1]])
    _flag_jumps(tracks.starts, tracks.lon, tracks.lat, shrink, JUMP_M / MICRODEGREE_M, jumped)
    return np.flatnonzero(jumped)


def impossible_returns(tracks: Tracks) -> Returns:
    """Find where a phone jumps far away and soon jumps back, with no record on either way.

    Periodic updates are an hour apart, so speed alone shows little. Such a trip is also impossible
    in the dead of night, and when the next one follows straight after it.
    """
    jumps = _jumps(tracks)
    away, back = jumps[:-1], jumps[1:]
    left_s = tracks.seconds[away - 1].astype(np.int64)
    taken_s = tracks.seconds[back] - left_s
    [quick] = np.nonzero((taken_s > 0) & (taken_s <= _QUICK_S))
    quick = quick[person_of(tracks, away[quick]) == person_of(tracks, back[quick])]
    far_m = apart_m(tracks, away[quick] - 1, away[quick])
    returned = apart_m(tracks, away[quick] - 1, back[quick]) < far_m / 2
    quick, far_m = quick[returned], far_m[returned]

    kmh = 2 * far_m / taken_s[quick] * 3.6
    clock_s = (left_s[quick] + taken_s[quick] // 2) % DAY_S
    impossible = (kmh > _FAST_KMH) | ((_NIGHT_S[0] <= clock_s) & (clock_s < _NIGHT_S[1]))
    impossible |= np.isin(quick + 1, quick) | np.isin(quick - 1, quick)
    return Returns(away[quick][impossible], back[quick][impossible], kmh[impossible] > _SURE_KMH)


@compiled
def _flag_jumps(
    starts: Ints,
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    shrink: Floats,
    far: float,
    jumped: Bools,
) -> None:
    for person in range(len(starts) - 1):
        for i in range(starts[person] + 1, starts[person + 1]):
            east, north = (lon[i] - lon[i - 1]) * shrink[person], float(lat[i] - lat[i - 1])
            jumped[i] = east * east + north * north > far * far
