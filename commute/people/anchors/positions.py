"""Where a place lies among its sites."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.places import ELSEWHERE, Places
from commute.people.anchors.rules import Rules
from commute.people.anchors.sites import Sites
from commute.reading.records.rows import MICRODEGREES


class Position(NamedTuple):
    """Degrees for each person, NaN with no place, and the sites behind them all."""

    lon: NDArray[np.float64]
    lat: NDArray[np.float64]
    core: NDArray[np.int64]


def position(
    sites: Sites,
    place: Places,
    chosen: NDArray[np.int64],
    rules: Rules,
    nights: NDArray[np.int64] | None = None,
) -> Position:
    """Locate each person's chosen place: the time-weighted mean of its core sites.

    The core is the sites near the busiest one. The rest are errands and journeys that were pooled.
    Nobody runs errands while asleep, so for a home a site that was seen on enough `nights`,
    beyond a first, is core however far it lies.
    """
    members = np.flatnonzero((place == chosen[sites.person]) & (place != ELSEWHERE))
    person = sites.person[members]
    busiest = members[np.searchsorted(person, person)]
    east_m, north_m = (axis[members] - axis[busiest] for axis in (sites.x_m, sites.y_m))
    gap_m = np.sqrt(east_m**2 + north_m**2)
    major = sites.weight_s[members] >= rules.major_site_share * sites.weight_s[busiest]
    spacing_m = np.zeros(len(chosen))
    np.maximum.at(spacing_m, person[major], gap_m[major])
    in_core = gap_m <= np.maximum(rules.near_m, rules.core_spread * spacing_m)[person]
    if nights is not None:
        in_core |= nights[members] - 1 > rules.night_site_share * nights[busiest]

    core, person = members[in_core], person[in_core]
    weight = sites.weight_s[core] ** float(rules.weight_power)
    total = np.bincount(person, weight, len(chosen))
    lon, lat = (
        np.rint(
            np.bincount(person, weight * axis[core], len(chosen)) / np.where(total, total, np.nan)
        )
        for axis in (sites.lon, sites.lat)
    )
    return Position(lon / MICRODEGREES, lat / MICRODEGREES, core)
