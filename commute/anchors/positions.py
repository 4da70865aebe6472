"""Where a place lies among its sites."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.anchors.rules import Rules
from commute.anchors.sites import Sites
from commute.rows import MICRODEGREES


class Position(NamedTuple):
    lon: NDArray[np.float64]
    lat: NDArray[np.float64]
    core_s: NDArray[np.float64]


def locate(
    sites: Sites, place: NDArray[np.int64], chosen: NDArray[np.int64], rules: Rules, extra=None
) -> Position:
    n = len(chosen)
    members = np.flatnonzero((place == chosen[sites.person]) & (place >= 0))
    person = sites.person[members]
    x, y = (metres[members] for metres in sites.metres())
    first = np.searchsorted(person, person)
    gap_m = np.hypot(x - x[first], y - y[first])
    second = np.minimum(first + 1, len(members) - 1)  # a place of one site gets a gap of 0
    core = gap_m <= np.maximum(rules.near_m, rules.core_spread * gap_m[second])
    members, person = members[core], person[core]
    weight = sites.weight_s[members] ** rules.power
    with np.errstate(invalid="ignore"):
        lon, lat = (
            np.rint(np.bincount(person, weight * axis[members], n) / np.bincount(person, weight, n))
            / MICRODEGREES
            for axis in (sites.lon, sites.lat)
        )
    return Position(lon, lat, np.bincount(person, sites.weight_s[members], n))
