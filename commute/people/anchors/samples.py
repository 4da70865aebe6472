"""Records to samples, so that time counts and the number of records does not."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.rules import Rules
from commute.people.anchors.timetable import MINUTE_S
from commute.reading.records.rows import Tracks
from commute.support.compiled import compiled


class Samples(NamedTuple):
    """Person ``i`` has samples ``starts[i]:starts[i + 1]``, in rising time."""

    starts: NDArray[np.int64]
    seconds: NDArray[np.uint32]
    lon: NDArray[np.int32]
    lat: NDArray[np.int32]
    weight_s: NDArray[np.int32]  # the time that the sample stands for


def take_samples(tracks: Tracks, rules: Rules) -> Samples:
    """Keep a record when the last one kept is old enough, and weigh it by the time around it."""
    # Numba would compile again for an array that is read-only or strided.
    records = tuple(
        np.require(column, None, ["C", "W"]) for column in (tracks.seconds, tracks.lon, tracks.lat)
    )
    starts, seconds = np.array(tracks.starts, np.int64), np.empty(len(tracks.seconds), np.uint32)
    lon, lat, weight_s = np.empty((3, len(seconds)), np.int32)
    gap_s, reach_s = int(rules.sample_gap_min * MINUTE_S), int(rules.sample_reach_min * MINUTE_S)
    _thin(records, gap_s, reach_s, starts, seconds, lon, lat, weight_s)
    kept = slice(starts[-1])
    return Samples(starts, seconds[kept], lon[kept], lat[kept], weight_s[kept])


@compiled
def _thin(
    records: tuple[NDArray[Any], ...],
    gap_s: int,
    reach_s: int,
    starts: NDArray[np.int64],
    seconds: NDArray[np.uint32],
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    weight_s: NDArray[np.int32],
) -> None:
    """Turn the `starts` of records into those of samples.

    A sample stands for the time halfway to each neighbour, up to its reach.
    """
    record_s, record_lon, record_lat = records
    kept = first = 0
    for person in range(1, len(starts)):
        last_s = -gap_s
        for row in range(np.uint32(first), np.uint32(starts[person])):
            if record_s[row] - last_s >= gap_s:
                before_s = reach_s
                if row > first:
                    before_s = min(reach_s, (record_s[row] - last_s) >> 1)
                    weight_s[np.uint32(kept - 1)] += before_s - reach_s
                sample = np.uint32(kept)
                last_s = seconds[sample] = record_s[row]
                lon[sample], lat[sample] = record_lon[row], record_lat[row]
                weight_s[sample] = before_s + reach_s
                kept += 1
        first, starts[person] = starts[person], kept
