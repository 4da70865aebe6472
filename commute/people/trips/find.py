"""Find each day's trip from home to work, and keep the four records that bound it.

Positions are measured along the straight line from home to work. The reach of an anchor is the
part of that line in which the phone is seen while it rests there. The open way is the rest.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.trips.network import METRES_A_MICRODEGREE, TIMER_SLACK
from commute.people.trips.rules import Rules
from commute.reading.records.rows import Kind, Tracks
from commute.support.arrays import Floats, Ints
from commute.support.compiled import compiled

WAY = np.dtype(
    [
        ("metres", "f4"),
        ("home_m", "f4"),  # the reach of home
        ("open_m", "f4"),
        ("work_m", "f4"),
        ("arrives_min", "i4"),  # the usual arrival after midnight, to half an hour
        ("trips", "i4"),
    ]
)
# Times are minutes from `arrives_min`, and progress runs from 0 to 1 over the open way.
TRIP = np.dtype(
    [
        ("home_min", "f4"),  # the last record at home, or the start of the search
        ("first_min", "f4"),  # the first record on the open way
        ("last_min", "f4"),  # the last one
        ("work_min", "f4"),  # the first record at work
        ("first_progress", "f4"),
        ("last_progress", "f4"),
        ("sightings", "u1"),  # on the open way: none, one burst, or 2 for more
        ("home_beat", "?"),  # the timer caused this record, so moving did not
        ("first_beat", "?"),
        ("last_beat", "?"),
        ("work_beat", "?"),
        ("timed", "?"),  # a stay at home ends at `home_min`, and one at work starts at `work_min`
    ],
    align=True,
)
MOST_TRIPS = 24

_DAY_S, _SLOT_S, _SLOTS = 86_400, 1800, 48
# Phones rest at home from 9 to 3 hours before the usual arrival, and at work from 1 to 4 after it.
_HOME_SLOTS, _WORK_SLOTS = (-18, -6), (2, 8)
_BINS = 32
_HOME, _WORK = -1, 1

Array = NDArray[Any]


class Trips(NamedTuple):
    """The trips of some commuters."""

    ways: NDArray[np.void]  # by commuter
    trips: NDArray[np.void]  # by [commuter, trip], as far as the way's count of `trips`


def find_trips(
    tracks: Tracks, commuters: Ints, anchors: Floats, timer_min: float, rules: Rules
) -> Trips:
    """Find the trips of some people of `tracks`, given their anchor columns in microdegrees."""
    found = Trips(np.zeros(len(commuters), WAY), np.zeros((len(commuters), MOST_TRIPS), TRIP))
    first, end = tracks.starts[commuters], tracks.starts[commuters + 1]
    longest = (end - first).max(initial=0)
    kind = np.zeros(len(tracks.seconds), np.uint8) if tracks.kind is None else tracks.kind
    _find(
        (tracks.seconds, tracks.lon, tracks.lat, kind),
        (first, end, np.ascontiguousarray(anchors)),
        (60 * timer_min, TIMER_SLACK, METRES_A_MICRODEGREE, Kind.STAY_START + 0, Kind.STAY_END + 0),
        rules,
        (*np.empty((2, longest), np.float32), *np.empty((2, longest), np.int8)),
        np.empty((2, _SLOTS), np.int32),
        *found,
    )
    return found


@compiled
def _find(
    records: tuple[Array, Array, Array, Array],
    people: tuple[Ints, Ints, Floats],
    constants: tuple[float, float, float, int, int],
    rules: Rules,
    scratch: tuple[Array, ...],
    counts: Array,
    ways: Array,
    trips: Array,
) -> None:
    first, end, anchors = people
    timer_s, slack, metres, stay_start, stay_end = constants
    for person in range(len(first)):
        rows, n = slice(first[person], end[person]), end[person] - first[person]
        seconds, kind, way = records[0][rows], records[3][rows], ways[person]
        along, aside, side, slot = scratch[0][:n], scratch[1][:n], scratch[2][:n], scratch[3][:n]
        _project(records[1][rows], records[2][rows], anchors[person], metres, way, along, aside)
        _survey_way(seconds, along, aside, rules, side, slot, counts, way)

        start = 0
        for day in range(np.int64(seconds[0]) // _DAY_S - 1, np.int64(seconds[-1]) // _DAY_S + 2):
            zero_s = day * _DAY_S + way["arrives_min"] * 60
            while start < n and seconds[start] < zero_s - rules.before_min * 60:
                start += 1
            work = _arrival(seconds, side, start, zero_s + rules.after_min * 60)
            if work < 0 or way["trips"] == MOST_TRIPS:
                continue
            home = work - 1
            while home >= start and side[home] != _HOME:
                home -= 1
            left = home >= start
            timed = kind[work] == stay_start
            if timed and not (left and kind[home] == stay_end):
                continue
            trip = trips[person, way["trips"]]
            way["trips"] += 1
            trip["timed"] = timed
            trip["home_min"] = (seconds[home] - zero_s) / 60 if left else -rules.before_min
            trip["home_beat"] = not left or _on_beat(seconds, home, timer_s, slack)
            trip["work_min"] = (seconds[work] - zero_s) / 60
            trip["work_beat"] = _on_beat(seconds, work, timer_s, slack)
            for row in range(home + 1, work):
                progress = (along[row] - way["home_m"]) / way["open_m"]
                near = aside[row] < max(rules.widest_reach_m, way["metres"] / 2)
                if timed or not (near and 0 < progress < 1):
                    continue
                minute, beat = (seconds[row] - zero_s) / 60, _on_beat(seconds, row, timer_s, slack)
                if not trip["sightings"]:
                    trip["first_min"], trip["first_progress"] = minute, progress
                    trip["first_beat"] = beat
                trip["last_min"], trip["last_progress"], trip["last_beat"] = minute, progress, beat
                trip["sightings"] = 1 + (minute - trip["first_min"] > rules.burst_min)


@compiled
def _project(
    lon: Array, lat: Array, anchors: Floats, metres: float, way: Any, along: Array, aside: Array
) -> None:
    """Measure the way, and each record's metres along it and aside from it."""
    home_lon, home_lat = np.int32(anchors[0]), np.int32(anchors[1])
    east_m = metres * np.cos(np.radians(home_lat / 1e6))
    to_east, to_north = (anchors[2] - home_lon) * east_m, (anchors[3] - home_lat) * metres
    way["metres"] = max(np.sqrt(to_east**2 + to_north**2), 1.0)
    cos, sin = to_east / way["metres"], to_north / way["metres"]
    a, b = np.float32(east_m * cos), np.float32(metres * sin)
    c, d = np.float32(east_m * sin), np.float32(metres * cos)
    for i in range(len(along)):
        east = np.float32(np.int32(lon[i] - home_lon))
        north = np.float32(np.int32(lat[i] - home_lat))
        along[i], aside[i] = a * east + b * north, abs(c * east - d * north)


@compiled
def _survey_way(
    seconds: Array,
    along: Array,
    aside: Array,
    rules: Rules,
    side: Array,
    slot: Array,
    counts: Array,
    way: Any,
) -> None:
    """Find the usual arrival and the two reaches, and put each record on its side."""
    widest_m = min(rules.widest_reach_m, way["metres"] / 2)
    way["home_m"] = way["work_m"] = widest_m
    _take_sides(along, aside, way, rules.widest_reach_m, side)
    arrives = _usual_arrival(seconds, side, slot, counts)
    way["arrives_min"] = arrives * _SLOT_S // 60

    counts[:] = 0
    bins_a_metre = _BINS / widest_m
    for i in range(len(side)):
        since = slot[i] - arrives + _SLOTS * (slot[i] < arrives)
        if side[i] == _HOME and _HOME_SLOTS[0] <= since - _SLOTS < _HOME_SLOTS[1]:
            counts[0, int(max(along[i], 0) * bins_a_metre)] += 1
        elif side[i] == _WORK and _WORK_SLOTS[0] <= since < _WORK_SLOTS[1]:
            counts[1, int(max(way["metres"] - along[i], 0) * bins_a_metre)] += 1
    home_m = _top_bin(counts[0], rules.stray_share) / bins_a_metre + rules.margin_m
    work_m = _top_bin(counts[1], rules.stray_share) / bins_a_metre + rules.margin_m
    open_m = way["metres"] - home_m - work_m
    if open_m < rules.least_open * (home_m + work_m):
        home_m *= way["metres"] / (home_m + work_m)
        work_m, open_m = way["metres"] - home_m, 0.0
    way["home_m"], way["open_m"], way["work_m"] = home_m, open_m, work_m
    _take_sides(along, aside, way, rules.widest_reach_m, side)


@compiled
def _take_sides(along: Array, aside: Array, way: Any, widest_m: float, side: Array) -> None:
    home_m, work_m, near_m = way["home_m"], way["metres"] - way["work_m"], np.float32(widest_m)
    beyond_m = way["metres"] + near_m
    for i in range(len(side)):
        near = (aside[i] < near_m) & (along[i] > -near_m) & (along[i] < beyond_m)
        side[i] = np.int8(near & (along[i] >= work_m)) - np.int8(near & (along[i] <= home_m))


@compiled
def _usual_arrival(seconds: Array, side: Array, slot: Array, counts: Array) -> int:
    """Give the half hour from which the person is at work more often than on average."""
    counts[:] = 0
    at_work = 0
    for i in range(len(side)):
        slot[i] = seconds[i] // np.uint32(_SLOT_S) % np.uint32(_SLOTS)
        counts[0, slot[i]] += 1
        counts[1, slot[i]] += side[i] == _WORK
        at_work += side[i] == _WORK
    balance = lowest = arrives = 0
    for k in range(_SLOTS):
        balance += counts[1, k] * len(side) - counts[0, k] * at_work
        if balance <= lowest:
            lowest, arrives = balance, k + 1
    return arrives % _SLOTS


@compiled
def _top_bin(counts: Array, stray_share: float) -> int:
    """Count the bins that hold all but the strays."""
    strays, k = stray_share * counts.sum(), len(counts) - 1
    while k > 0 and counts[k] <= strays:
        strays -= counts[k]
        k -= 1
    return k + 1


@compiled
def _arrival(seconds: Array, side: Array, start: int, until_s: float) -> int:
    """Give the row that starts the stretch in which work most outnumbers home, or -1."""
    best, most, first, lead = -1, 0, start, 0
    for i in range(start, len(side)):
        if seconds[i] >= until_s:
            break
        if lead <= 0:
            first, lead = i, 0
        lead += side[i]
        if lead > most:
            best, most = first, lead
    return best


@compiled
def _on_beat(seconds: Array, row: int, timer_s: float, slack: float) -> bool:
    timers = (seconds[row] - seconds[max(row - 1, 0)]) / timer_s
    beats = max(np.rint(timers), 1.0)
    return bool((timers - beats) ** 2 <= slack**2 * beats)
