"""Find the cells that are placed far from where they are, in each person's own records.

In a town a phone at rest steps between neighbouring towers. A misplaced cell is lone: the phone
reaches it by jumps only. So is a real workplace with one tower, so the jumps must also be ones that
no person makes. Where both ends of a jump are lone, towers are sparse and either may be right.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S
from commute.quality.jumps import FAST_KMH, NEAR_M, NIGHT, Jumps, find_jumps, impossible_returns
from commute.quality.tracks import MICRODEGREE_M, apart_m, east_scale, person_of, position_of
from commute.reading.records.rows import Kind, Tracks
from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

_EACH_WAY = 2  # impossible jumps to a position, and from it, condemn it
_TOO_FAR_M = 20_000  # beyond a fast journey: 43 km between two periodic updates
_DIRECT_S = 70 * 60  # one periodic update; a longer silence may hide a journey
_SLEPT_SHARE = 0.05  # of the records at a place lie in the NIGHT; a home has about 0.2
_MOST_ROWS = 1_024  # of one person, evenly spread, are enough to tell that
_SCRAMBLE = np.uint64(0x2545F4914F6CDD1D)  # any large odd number


def misplaced_cells(tracks: Tracks) -> tuple[Ints, Ints]:
    """Give the people and the positions, in rising order, that impossible jumps condemn."""
    jumps = find_jumps(tracks)
    suspect = jumps.from_suspect | jumps.to_suspect
    if tracks.kind is not None:  # a stay has one position, and may begin as the last one ends
        suspect &= tracks.kind[jumps.row] != Kind.STAY_START.value
    row, inward = jumps.row[suspect], jumps.to_suspect[suspect]
    lone, other, person = row - ~inward, row - inward, person_of(tracks, row)
    position = position_of(tracks, lone)
    site = pd.factorize(position.view(np.uint64) * _SCRAMBLE + tracks.user[person])[0]

    def condemned(weight: Floats) -> Bools:
        ways = (np.bincount(site, weight * way) for way in (inward, ~inward))
        return np.asarray(np.minimum(*ways)[site] >= _EACH_WAY)

    # A phone that keeps its tower makes few quick round trips. It jumps in the middle of a stay.
    gap_s = tracks.seconds[row] - tracks.seconds[row - 1]
    spare_m = apart_m(tracks, lone, other) - gap_s * (FAST_KMH / 3.6)
    in_stay = (gap_s <= _DIRECT_S) & _rests(tracks, person, other, np.where(inward, -1, 1))
    by_night = in_stay & NIGHT.holds(tracks.seconds[row] - gap_s // 2)
    weight = np.maximum(_round_trips(tracks, jumps)[suspect], by_night | (spare_m > _TOO_FAR_M))

    # Nobody keeps going to and fro between two workplaces, or races between two homes.
    fast = spare_m > 0
    [odd] = np.nonzero((weight == 0) & (in_stay | fast) & condemned(weight + (in_stay | fast)))
    here, there = (_slept_at(tracks, ends[odd]) for ends in (lone, other))
    weight[odd] = (here == there) & np.where(here, fast[odd], in_stay[odd])
    pairs = np.unique(np.column_stack([person, position])[condemned(weight)], axis=0)
    return pairs[:, 0].copy(), pairs[:, 1].copy()


def rows_at(tracks: Tracks, person: Ints, position: Ints) -> Bools:
    """Flag the rows of these people at these positions, given as `misplaced_cells` gives them."""
    flags = np.zeros(len(tracks.seconds), np.bool_)
    bounds = np.searchsorted(person, np.arange(len(tracks.starts)))
    _flag_rows(tracks.starts, tracks.lon, tracks.lat, bounds, position, flags)
    return flags


def _round_trips(tracks: Tracks, jumps: Jumps) -> Floats:
    """Weigh each jump as evidence, by the impossible round trip that it is a part of."""
    out, sure = impossible_returns(tracks, jumps)
    weight = np.zeros(len(jumps.row))
    weight[out] = weight[out + 1] = 1
    out = out[sure & jumps.to_suspect[out]]
    weight[out] = weight[out + 1] = _EACH_WAY
    return weight


def _rests(tracks: Tracks, person: Ints, rows: Ints, step: Ints) -> Bools:
    """Flag the rows at which the phone is also seen a while before, or after, as `step` says."""
    beyond = (rows + step).clip(tracks.starts[person], tracks.starts[person + 1] - 1)
    apart_s = np.abs(tracks.seconds[beyond].astype(np.int64) - tracks.seconds[rows])
    return np.asarray((apart_s > HOUR_S / 2) & (apart_m(tracks, rows, beyond) < NEAR_M))


def _slept_at(tracks: Tracks, rows: Ints) -> Bools:
    """Flag the rows near which their person spends nights."""
    person = person_of(tracks, rows)
    first, end = tracks.starts[person], tracks.starts[person + 1]
    step, shares = 1 + (end - first) // _MOST_ROWS, np.zeros(len(rows))
    by_hour = NIGHT.holds(np.arange(0, DAY_S, HOUR_S))
    columns = tracks.seconds, tracks.lon, tracks.lat
    shrink, near = east_scale(tracks.lat[rows]), NEAR_M / MICRODEGREE_M
    _night_shares(first, end, step, rows, *columns, shrink, near, by_hour, shares)
    return shares >= _SLEPT_SHARE


@compiled
def _night_shares(
    first: Ints,
    end: Ints,
    step: Ints,
    rows: Ints,
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    shrink: Floats,
    near: float,
    by_hour: Bools,
    shares: Floats,
) -> None:
    for k in range(len(rows)):
        there = by_night = 0
        for i in range(first[k], end[k], step[k]):
            east, north = (lon[i] - lon[rows[k]]) * shrink[k], float(lat[i] - lat[rows[k]])
            if east * east + north * north < near * near:
                there += 1
                by_night += by_hour[seconds[i] // 3600 % 24]
        shares[k] = by_night / max(there, 1)


@compiled
def _flag_rows(
    starts: Ints,
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    bounds: Ints,
    positions: Ints,
    flags: Bools,
) -> None:
    """Person `i` has the rising `positions[bounds[i] : bounds[i + 1]]`."""
    for person in range(len(starts) - 1):
        if bounds[person] < bounds[person + 1]:
            for i in range(starts[person], starts[person + 1]):
                position, low, high = (
                    (lon[i] << 32) + lat[i],
                    bounds[person],
                    bounds[person + 1] - 1,
                )
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (
                        (middle + 1, high) if positions[middle] < position else (low, middle)
                    )
                flags[i] = positions[low] == position
