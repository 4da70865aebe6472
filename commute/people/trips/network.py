"""What makes this network write a record, learnt from the gaps and not from a trigger column."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from commute.people.trips.rules import RULES, Rules
from commute.people.windows import DAY_S, HOUR_S
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.arrays import Bools, Floats, Ints

METRES_A_MICRODEGREE = 0.111195
TIMER_SLACK = 0.03  # a periodic update comes within this share of the timer

_SAMPLE_RECORDS = 300_000
_TIMERS_MIN = np.geomspace(10, 360, 400)
_TIMER_SHARE = 0.1  # of all gaps
_SPELL_S = 2 * HOUR_S
_STILL_M, _MOVED_M = 1500, 4000
_FEWEST_MOVES = 30
_MAST_M = 100  # positions closer than this are cells of one mast


class Network(NamedTuple):
    """How the records came about."""

    timer_min: float = np.inf  # between periodic updates, if there are any
    min_per_km: float = 0.0  # moving 1 km causes as many records as so many minutes of rest
    silent_share: float = 0.0  # of moves: they restart the timer, and leave no record
    spacing_m: float = 0.0  # from a typical record's position to the next possible one


def add_to_sample(sample: list[Tracks], tracks: Tracks, n_people: int) -> None:
    """Add up to the first `n_people` to the sample for `learn_network`, while it lacks records."""
    if (wanted := _SAMPLE_RECORDS - sum(len(part.seconds) for part in sample)) > 0:
        sample.append(tracks.head(min(n_people, int(np.searchsorted(tracks.starts, wanted)))))


def learn_network(sample: list[Tracks], rules: Rules = RULES) -> Network:
    """Describe the network from every record of some people."""
    # The rows that fill out stays would pass for periodic updates.
    if not any(len(part.seconds) for part in sample) or any(part.filler.any() for part in sample):
        return Network()
    sizes = np.concatenate([np.diff(part.starts) for part in sample])
    seconds, lon, lat = (
        np.concatenate([getattr(part, name) for part in sample])
        for name in ("seconds", "lon", "lat")
    )
    # This clock rises throughout, and leaps by whole days from one person to the next.
    clock_s = np.repeat(np.arange(len(sizes)) * DAY_S * 100_000, sizes) + seconds
    shrink = np.cos(np.radians(np.median(lat) / MICRODEGREES))
    point_m = (lon * shrink + 1j * lat) * METRES_A_MICRODEGREE

    gap_min = np.diff(clock_s) / 60
    timer_min = _timer(gap_min[gap_min < DAY_S / 60])
    beats = np.maximum(np.rint(gap_min / timer_min), 1)
    off_beat = (gap_min / timer_min - beats) ** 2 > TIMER_SLACK**2 * beats
    early, late = off_beat & (gap_min < timer_min), off_beat & (gap_min > timer_min)

    first, after = _spells(clock_s)
    so_far = np.r_[0, np.cumsum(early & (gap_min > rules.burst_min))]
    at_rest, caused, moved_m = _records_of_moving(
        so_far[after - 1] - so_far[first],
        np.abs(point_m[after] - point_m[first]),
        clock_s[first] % DAY_S // HOUR_S,
    )
    heard = gap_min < min(4 * timer_min, DAY_S / 60)
    restarted = _restarted_share(late[heard], np.abs(np.diff(point_m))[heard])
    return Network(
        timer_min,
        min_per_km=caused / (moved_m / 1000) / max(at_rest, 0.01) * _SPELL_S / 60,
        silent_share=max(restarted - caused, 0.0),
        spacing_m=_spacing_m(point_m[::4]),
    )


def _timer(gap_min: Floats) -> float:
    """Find the gap that is far commoner than those a little shorter and longer."""
    gap_min = np.sort(gap_min)

    def near(minutes: Floats) -> Ints:
        low, high = np.searchsorted(gap_min, np.outer([1 - TIMER_SLACK, 1 + TIMER_SLACK], minutes))
        return np.asarray(high - low)

    peak = near(_TIMERS_MIN) - np.maximum(near(_TIMERS_MIN * 0.9), near(_TIMERS_MIN * 1.1))
    if peak.max() <= _TIMER_SHARE * len(gap_min):
        return np.inf
    at_peak = np.abs(gap_min / _TIMERS_MIN[peak.argmax()] - 1) <= 2 * TIMER_SLACK
    return float(np.median(gap_min[at_peak]))


def _spells(clock_s: Ints) -> tuple[Ints, Ints]:
    """Start a spell at the first record of each hour. Give that row, and the first after it."""
    first = np.flatnonzero(np.diff(clock_s // HOUR_S, prepend=-1))
    after = np.minimum(np.searchsorted(clock_s, clock_s[first] + _SPELL_S), len(clock_s) - 1)
    length_s = clock_s[after] - clock_s[first]
    closed = (length_s >= _SPELL_S) & (length_s <= 3 * _SPELL_S)
    return first[closed], after[closed]


def _records_of_moving(records: Ints, moved_m: Floats, hour: Ints) -> tuple[float, float, float]:
    """Compare spells with a move and spells without, at the same hours of the day.

    Give the records of a spell at rest, the further records of one with a move, and its length.
    """
    still, moved = moved_m < _STILL_M, moved_m > _MOVED_M
    if min(still.sum(), moved.sum()) < _FEWEST_MOVES:
        return 0.0, 0.0, np.inf
    spells = np.maximum(np.bincount(hour[still], minlength=24), 1)
    at_rest = float((np.bincount(hour[still], records[still], 24) / spells)[hour[moved]].mean())
    return at_rest, max(float(records[moved].mean()) - at_rest, 0.0), float(moved_m[moved].mean())


def _restarted_share(late: Bools, step_m: Floats) -> float:
    """Give the share of moves whose next record is late, beyond that share at rest."""
    still, moved = late[step_m < _STILL_M], late[step_m > _MOVED_M]
    if min(len(still), len(moved)) < _FEWEST_MOVES:
        return 0.0
    return float((moved.mean() - still.mean()) / max(1 - still.mean(), 0.1))


def _spacing_m(point_m: Floats) -> float:
    masts, records = np.unique(np.round(point_m / _MAST_M), return_counts=True)
    if len(masts) < 2:
        return 0.0
    xy = np.column_stack([masts.real, masts.imag]) * _MAST_M
    next_m = KDTree(xy).query(xy, k=[2])[0][:, 0]
    return float(np.quantile(next_m, 0.5, weights=records, method="inverted_cdf"))
