"""Whether the records can tell how long commutes take."""

import numpy as np
from numpy.typing import NDArray

from commute.errors import Doubt, Gravity
from commute.people.trips.network import Network
from commute.people.trips.prior import Prior, believe, error_min
from commute.support.arrays import Floats

_FEWEST = 10  # commuters whose median says something
_MOST_SILENT = 0.3  # of moves
_MOST_UNSTEADY_MIN = 10
_MOST_ERROR_MIN = 2.5  # the standard error of the city's mean
# Shares of the spread of times at one distance that a commuter's own trips leave unexplained.
_MUCH_BORROWED, _MOST_BORROWED = 0.6, 0.75
# In no city do most commutes under 3 km take 40 minutes, or most commutes go at 60 km/h.
_SHORT_KM, _SLOWEST_MIN, _FASTEST_KMH = 3, 40, 60


def judge(evidence: NDArray[np.void], prior: Prior, network: Network) -> list[Doubt]:
    """Give the first reason to doubt the times of these commuters. A grave one withholds them."""
    belief = believe(evidence, prior.lines)
    borrowed = np.average(belief.borrowed, weights=belief.minutes)
    if network.silent_share > _MOST_SILENT:
        return [Doubt("times_silent", Gravity.GRAVE, {"timer": round(network.timer_min)})]
    if _unsteady_min(evidence) > _MOST_UNSTEADY_MIN:
        return [Doubt("times_loose_stays", Gravity.GRAVE)]
    if borrowed > _MOST_BORROWED or error_min(evidence, prior, belief) > _MOST_ERROR_MIN:
        return [Doubt("times_unseen", Gravity.GRAVE)]
    if _impossible(evidence["km"], belief.minutes):
        return [Doubt("times_impossible", Gravity.GRAVE)]
    return [Doubt("times_rough")] if borrowed > _MUCH_BORROWED else []


def _unsteady_min(evidence: NDArray[np.void]) -> float:
    """Give the typical change of a time between stays, for the short trips that change least."""
    timed = evidence[np.isfinite(evidence["unsteady_min"])]
    if len(timed) < _FEWEST:
        return 0.0
    return float(np.median(timed["unsteady_min"][timed["km"] <= np.median(timed["km"])]))


def _impossible(km: Floats, minutes: Floats) -> bool:
    short_min = minutes[km < _SHORT_KM]
    too_slow = len(short_min) >= _FEWEST and np.median(short_min) > _SLOWEST_MIN
    return bool(too_slow or np.median(60 * km / minutes) > _FASTEST_KMH)
