"""Where a place lies among its sites."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.anchors.places import ELSEWHERE
from commute.anchors.rules import Rules
from commute.anchors.sites import Sites
from commute.rows import MICRODEGREES


class Position(NamedTuple):
    """For each person: degrees, NaN with no place, and the number of sites behind them."""

    lon: NDArray[np.float64]
    lat: NDArray[np.float64]
    n_sites: NDArray[np.int64]


def position(
    sites: Sites, place: NDArray[np.int64], chosen: NDArray[np.int64], rules: Rules
) -> Position:
    """Locate each person's chosen place: the time-weighted mean of its core sites.

    The core is the sites near the busiest one. The rest are errands and journeys that were pooled.
    """
    members = np.flatnonzero((place == chosen[sites.person]) & (place != ELSEWHERE))
    person, x_m, y_m = sites.person[members], sites.x_m[members], sites.y_m[members]
    busiest = np.searchsorted(person, person)
    gap_m = np.hypot(x_m - x_m[busiest], y_m - y_m[busiest])
    second = np.minimum(busiest + 1, len(members) - 1)  # with one site, any radius will do
    in_core = gap_m <= np.maximum(rules.near_m, rules.core_spread * gap_m[second])

    core, person = members[in_core], person[in_core]
    weight = sites.weight_s[core] ** float(rules.weight_power)
    total = np.bincount(person, weight, len(chosen))
    lon, lat = (
        np.rint(
            np.bincount(person, weight * axis[core], len(chosen)) / np.where(total, total, np.nan)
        )
        for axis in (sites.lon, sites.lat)
    )
    n_sites = np.bincount(person, minlength=len(chosen))
    return Position(lon / MICRODEGREES, lat / MICRODEGREES, n_sites)
