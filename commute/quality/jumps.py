"""Find the jumps that no person makes, which show that a position is false."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.windows import HOUR_S, Window
from commute.quality.tracks import MICRODEGREE_M, apart_m, east_scale, person_of
from commute.reading.records.rows import Tracks
from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

JUMP_M = 8_000  # beyond the reach of a rural tower
NEAR_M = 1_500  # between the towers that serve one place in a town
NIGHT = Window.parse("01:00-05:00")
_QUICK_S = 3 * HOUR_S  # there and back, with two periodic updates at the far end
FAST_KMH = 25  # as the crow flies, with the stay and the silence before and after it included
_SURE_KMH = 200  # no vehicle turns round at this speed
_STEP_SHARE = 0.3  # of its jumps; a misplaced cell may land near a person's way by chance
_STILL, _NEAR, _MIDDLING, _JUMPS = range(4)
_SLOTS = 1 << 16  # of the table of one person's positions; two seldom share one


class Jumps(NamedTuple):
    """The rows that lie far from the same person's row before.

    An end is suspect if that person reaches it by jumps only, while at the other end their phone
    steps between towers that lie near together.
    """

    row: Ints
    from_suspect: Bools
    to_suspect: Bools


class Returns(NamedTuple):
    """Impossible round trips, each made of the jump numbered `out` and the next one."""

    out: Ints
    sure: Bools  # it needs no repeat to be believed


def find_jumps(tracks: Tracks) -> Jumps:
    """Find the jumps in one pass over the rows."""
    rows, suspect = np.empty(len(tracks.lon), np.int64), np.empty((len(tracks.lon), 2), np.bool_)
    shrink, table = east_scale(tracks.lat[tracks.starts[:-1]]), np.zeros((_SLOTS, 4), np.uint32)
    near, far = NEAR_M / MICRODEGREE_M, JUMP_M / MICRODEGREE_M
    moves = np.empty(np.diff(tracks.starts).max(initial=0), np.uint8)
    n = _list_jumps(
        tracks.starts, tracks.lon, tracks.lat, shrink, near, far, moves, table, rows, suspect
    )
    return Jumps(rows[:n], suspect[:n, 0], suspect[:n, 1])


def impossible_returns(tracks: Tracks, jumps: Jumps) -> Returns:
    """Find where a phone jumps far away and soon jumps back.

    Periodic updates are an hour apart, so speed alone shows little. Such a trip is also impossible
    in the dead of night, and when the next one follows straight after it.
    """
    left, back = jumps.row[:-1] - 1, jumps.row[1:]
    left_s = tracks.seconds[left].astype(np.int64)
    taken_s = tracks.seconds[back] - left_s
    [out] = np.nonzero((taken_s > 0) & (taken_s <= _QUICK_S))
    out = out[person_of(tracks, left[out]) == person_of(tracks, back[out])]
    far_m = apart_m(tracks, left[out], left[out] + 1)
    returned = apart_m(tracks, left[out], back[out]) < far_m / 2
    out, far_m = out[returned], far_m[returned]

    kmh = 2 * far_m / taken_s[out] * 3.6
    impossible = (kmh > FAST_KMH) | NIGHT.holds(left_s[out] + taken_s[out] // 2)
    impossible |= np.isin(out + 1, out) | np.isin(out - 1, out)
    return Returns(out[impossible], kmh[impossible] > _SURE_KMH)


@compiled
def _list_jumps(
    starts: Ints,
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    shrink: Floats,
    near: float,
    far: float,
    moves: NDArray[np.uint8],
    table: NDArray[np.uint32],
    rows: Ints,
    suspect: Bools,
) -> int:
    """`table` counts, by the hash of a position, one person's moves to it and from it.

    Only its counts at the ends of their jumps are read, so only those are cleared.
    """

    def slot(x: int, y: int) -> np.uint64:
        return np.uint64(((x << 32) + y) * 0x2545F4914F6CDD1D >> 36 & (len(table) - 1))

    n = 0
    for person in range(len(starts) - 1):
        first, start, scale = n, starts[person], shrink[person]
        x, y = lon[start : starts[person + 1]], lat[start : starts[person + 1]]
        for i in range(len(x) - 1):
            east, north = (x[i + 1] - x[i]) * scale, float(y[i + 1] - y[i])
            squared = east * east + north * north
            moves[i] = (squared > 0) + (squared >= near * near) + (squared > far * far)
        for i in range(len(x) - 1):
            if moves[i] == _JUMPS:
                rows[n] = start + i + 1
                n += 1
                for move in range(table.shape[1]):
                    table[slot(x[i], y[i]), move] = table[slot(x[i + 1], y[i + 1]), move] = 0
        if n == first:
            continue
        here = slot(x[0], y[0])
        for i in range(len(x) - 1):
            before, here = here, slot(x[i + 1], y[i + 1])
            table[before, moves[i]] += 1
            table[here, moves[i]] += 1
        for k in range(first, n):
            for side in range(2):
                a, b = rows[k] - 1 + side, rows[k] - side
                end, other = slot(lon[a], lat[a]), slot(lon[b], lat[b])
                steps = table[end, _NEAR] + table[end, _MIDDLING]
                lone = table[end, _NEAR] == 0 and steps <= _STEP_SHARE * table[end, _JUMPS]
                suspect[k, side] = lone and table[other, _NEAR] > 0
    return n
