"""Records to samples, so that time counts and the number of records does not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.anchors.kernel import kernel
from commute.anchors.rules import Rules
from commute.anchors.timetable import MINUTE_S
from commute.rows import Tracks


class Samples(NamedTuple):
    """Person ``i`` has samples ``starts[i]:starts[i + 1]``, in rising time."""

    starts: NDArray[np.int64]
    seconds: NDArray[np.int64]
    lon: NDArray[np.int32]
    lat: NDArray[np.int32]
    weight_s: NDArray[np.int32]  # the time that the sample stands for


def take_samples(tracks: Tracks, rules: Rules) -> Samples:
    """Keep a record when the last one kept is old enough, and weigh it by the time around it."""
    starts = np.array(tracks.starts, np.int64)
    seconds = np.require(tracks.seconds, np.uint32, ["C", "W"])
    kept_starts, rows = np.zeros_like(starts), np.empty(len(seconds), np.int64)
    _thin(starts, seconds, int(rules.sample_gap_min * MINUTE_S), kept_starts, rows)
    rows = rows[: kept_starts[-1]]
    kept_s, weight_s = seconds[rows].astype(np.int64), np.empty(len(rows), np.int32)
    _weigh(kept_starts, kept_s, int(rules.sample_reach_min * MINUTE_S), weight_s)
    return Samples(kept_starts, kept_s, tracks.lon[rows], tracks.lat[rows], weight_s)


@kernel
def _thin(
    starts: NDArray[np.int64],
    seconds: NDArray[np.uint32],
    gap_s: int,
    kept_starts: NDArray[np.int64],
    rows: NDArray[np.int64],
) -> None:
    kept = 0
    for person in range(len(starts) - 1):
        due_s = 0
        for row in range(starts[person], starts[person + 1]):
            if seconds[row] >= due_s:
                due_s = seconds[row] + gap_s
                rows[kept] = row
                kept += 1
        kept_starts[person + 1] = kept


@kernel
def _weigh(
    starts: NDArray[np.int64], seconds: NDArray[np.int64], reach_s: int, weight_s: NDArray[np.int32]
) -> None:
    """A sample stands for the time halfway to each neighbour, up to its reach."""
    for person in range(len(starts) - 1):
        before_s, end = reach_s, starts[person + 1]
        for i in range(starts[person], end):
            after_s = min(reach_s, (seconds[i + 1] - seconds[i]) // 2) if i + 1 < end else reach_s
            weight_s[i] = before_s + after_s
            before_s = after_s
