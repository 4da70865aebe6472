"""When a phone crosses from one location area, or one cell, into the next.

The borders are a square grid that lies askew, so that crossings can be worked out exactly.
"""

from __future__ import annotations

import numpy as np

from commute.people.windows import DAY_S
from commute.simulate.city import Points
from commute.simulate.diary import Legs
from commute.support.arrays import Bools, Floats, Ints

# A phone at rest beside a border flips to and fro, although it does not move.
BESIDE_SHARE = 0.03  # of the grid's side
FLIPS_A_DAY = 5

_ASKEW, _SHIFT = np.exp(0.5j), 0.37 + 0.29j


def crossings(rng: np.random.Generator, legs: Legs, side_m: float) -> tuple[Ints, Ints]:
    """Give the person and the second of each of the day's crossings, true or only apparent."""
    is_last = np.diff(legs.person, append=-1) != 0
    start_s = legs.start_s.clip(0, DAY_S)
    length_s = np.where(is_last, DAY_S, np.roll(start_s, -1)) - start_s
    origin = (legs.origin + legs.velocity * (start_s - legs.start_s)) * (_ASKEW / side_m) + _SHIFT
    step = legs.velocity * length_s * (_ASKEW / side_m)

    still = np.flatnonzero(step == 0)
    still = still[_beside_border(origin[still])]
    flips = np.repeat(still, rng.poisson(FLIPS_A_DAY / DAY_S * length_s[still]))
    found = [
        (flips, rng.random(len(flips))),
        _whole_numbers(origin.real, step.real),
        _whole_numbers(origin.imag, step.imag),
    ]
    leg, share = map(np.concatenate, zip(*found, strict=True))
    second = (start_s[leg] + share * length_s[leg]).astype(np.int64)
    return legs.person[leg], second.clip(max=DAY_S - 1)


def _beside_border(points: Points) -> Bools:
    off = points - points.round()
    return np.asarray(np.minimum(abs(off.real), abs(off.imag)) < BESIDE_SHARE)


def _whole_numbers(start: Floats, step: Floats) -> tuple[Ints, Floats]:
    """Find each whole number that a step passes: which step, and after what share of it."""
    before, after = np.floor(start), np.floor(start + step)
    row, rank = spread(abs(after - before).astype(np.int64))
    passed = np.minimum(before[row], after[row]) + 1 + rank
    return row, (passed - start[row]) / step[row]


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Repeat each row's number `counts` times, and number the repeats from zero.

    >>> [part.tolist() for part in spread(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - (counts.cumsum() - counts)[row]
