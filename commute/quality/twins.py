"""Estimate how many people carry two SIMs, and so count twice.

Two ids of a large city are hardly ever in one sample. So a few hundred people of the sample are
probes, and everybody is compared with them. A twin is with the probe at each of its places, the
odd ones too, which a neighbour or a colleague is not. A couple may be, so nobody is merged.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.errors import Doubt, Gravity
from commute.quality.tracks import MICRODEGREE_M, east_scale
from commute.reading.records.rows import Tracks
from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

PROBES = (100, 600)  # the most give the share of people with a standard error of 2 points at most
_FEWEST_TWINS = 5  # fewer may be couples
_MOST_STOPS = 12  # of a probe, each at another place
_TOGETHER = 4  # stops; neighbours in a large city share three by chance
_TOGETHER_SHARE = 0.65  # of all the probe's stops, if that is more
_APART_SHARE = 0.2  # of the stops together: a couple with two jobs is apart more often
_STOP_S = (50 * 60, 2 * 3600)  # a periodic update falls into the shorter
_MARGIN_S = 15 * 60  # two SIMs are heard at different moments
_SAME_M = 1_500  # two SIMs may use different towers
_OTHER_PLACE_M = 2_000
_APART_M = 4_000  # what looks like a stop may be the two ends of an errand
_MIDDLE_M = 2_500  # between the mean positions of twins; it spares nearly all comparisons
_SAID_SHARE = 0.05


class Probes(NamedTuple):
    user: NDArray[np.uint64]
    middle: Floats  # by [probe, (lon, lat)]
    stops: Ints  # by [probe, stop, (first second, last second, lon, lat)]; 0 where unused


def choose_probes(tracks: Tracks) -> Probes:
    """Make a probe of each person who stops at enough places."""
    stops = np.zeros((len(tracks.user), _MOST_STOPS, 4), np.int64)
    limits = (*_STOP_S, int(_SAME_M / MICRODEGREE_M), int(_OTHER_PLACE_M / MICRODEGREE_M))
    _find_stops(*_columns(tracks), limits, stops)
    stops[stops[:, :, 0] > 0] += (-_MARGIN_S, _MARGIN_S, 0, 0)
    enough = stops[:, _TOGETHER - 1, 0] > 0
    return Probes(tracks.user[enough], _middles(tracks)[enough], stops[enough])


def join_probes(parts: list[Probes]) -> Probes:
    """Keep the probes with most stops, whose twins show even if some stops have no record."""
    user, middle, stops = (np.concatenate(column) for column in zip(*parts, strict=True))
    n_stops = np.count_nonzero(stops[:, :, 0], axis=1)
    best = np.argsort(-n_stops, kind="stable")[: np.clip((n_stops > _TOGETHER).sum(), *PROBES)]
    return Probes(user[best], middle[best], stops[best])


def find_twins(tracks: Tracks, probes: Probes) -> Bools:
    """Flag the probes that have a twin among these people."""
    found = np.zeros(len(probes.user), np.bool_)
    near, same, far = (metres / MICRODEGREE_M for metres in (_MIDDLE_M, _SAME_M, _APART_M))
    limits = (near, same, far, _APART_SHARE)
    least = np.maximum(_TOGETHER, _TOGETHER_SHARE * np.count_nonzero(probes.stops[:, :, 0], axis=1))
    _match(*_columns(tracks), tracks.user, _middles(tracks), *probes, least, limits, found)
    return found


def twin_doubts(found: Bools) -> list[Doubt]:
    """Say what share of the people have two ids, if it is more than couples explain."""
    if found.sum() < _FEWEST_TWINS:
        return []
    share = found.mean() / (2 - found.mean())  # a person with two ids is twice as often a probe
    if share < _SAID_SHARE:
        return []
    return [Doubt("twin_sims", Gravity.CAUTION, {"share": round(float(share), 2)})]


def _columns(
    tracks: Tracks,
) -> tuple[Ints, NDArray[np.uint32], NDArray[np.int32], NDArray[np.int32], Floats]:
    shrink = east_scale(tracks.lat[tracks.starts[:-1]])
    return tracks.starts, tracks.seconds, tracks.lon, tracks.lat, shrink


def _middles(tracks: Tracks) -> Floats:
    first = tracks.starts[:-1]
    sums = [np.add.reduceat(axis, first, dtype=np.int64) for axis in (tracks.lon, tracks.lat)]
    return np.asarray(np.column_stack(sums) / np.diff(tracks.starts)[:, None])


@compiled
def _find_stops(
    starts: Ints,
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    shrink: Floats,
    limits: tuple[int, int, int, int],
    stops: Ints,
) -> None:
    """A stop is a row and the first one long enough after it, with no move in between."""
    shortest_s, longest_s, same, other = limits
    for person in range(len(starts) - 1):
        n, first = 0, starts[person]
        for i in range(first + 1, starts[person + 1]):
            east, north = (lon[i] - lon[first]) * shrink[person], float(lat[i] - lat[first])
            taken_s = seconds[i] - seconds[first]
            stayed = east * east + north * north < same * same and taken_s <= longest_s
            if stayed and taken_s < shortest_s:
                continue
            x, y = (lon[i] + lon[first]) >> 1, (lat[i] + lat[first]) >> 1
            for k in range(n):
                east, north = (x - stops[person, k, 2]) * shrink[person], y - stops[person, k, 3]
                stayed = stayed and east * east + north * north > other * other
            if stayed and n < stops.shape[1]:
                stops[person, n, 0], stops[person, n, 1] = seconds[first], seconds[i]
                stops[person, n, 2], stops[person, n, 3] = x, y
                n += 1
            first = i


@compiled
def _match(
    starts: Ints,
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    shrink: Floats,
    user: NDArray[np.uint64],
    middle: Floats,
    probe_user: NDArray[np.uint64],
    probe_middle: Floats,
    stops: Ints,
    least: Floats,
    limits: tuple[float, float, float, float],
    found: Bools,
) -> None:
    """A stop in which the person has no record is neither together nor apart."""
    near, same, far, apart_share = limits
    for person in range(len(user)):
        for probe in range(len(probe_user)):
            east = (middle[person, 0] - probe_middle[probe, 0]) * shrink[person]
            north = middle[person, 1] - probe_middle[probe, 1]
            if east * east + north * north > near * near or user[person] == probe_user[probe]:
                continue
            together = apart = 0
            i, end = starts[person], starts[person + 1]
            for k in range(stops.shape[1]):
                if stops[probe, k, 0] == 0 or apart > apart_share * stops.shape[1]:
                    break
                high = end
                while i < high:
                    half = (i + high) >> 1
                    i, high = (half + 1, high) if seconds[half] < stops[probe, k, 0] else (i, half)
                closest = np.inf
                for j in range(i, end):
                    if seconds[j] > stops[probe, k, 1]:
                        break
                    east = (lon[j] - stops[probe, k, 2]) * shrink[person]
                    north = float(lat[j] - stops[probe, k, 3])
                    closest = min(closest, east * east + north * north)
                together += closest < same * same
                apart += far * far < closest < np.inf
            found[probe] |= together >= least[probe] and apart <= apart_share * together
