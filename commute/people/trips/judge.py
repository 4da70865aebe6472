"""Whether the records can tell how long commutes take."""

import numpy as np
from numpy.typing import NDArray

from commute.errors import Doubt, Gravity
from commute.people.trips.network import Network
from commute.people.trips.prior import Prior, believe, error_min

_MOST_SILENT = 0.3  # of moves
_MOST_UNSTEADY_MIN, _FEWEST_TIMED = 10, 10
_MOST_ERROR_MIN = 2.5  # the standard error of the city's mean
# Shares of the spread of times at one distance that a commuter's own trips leave unexplained.
_MUCH_BORROWED, _MOST_BORROWED = 0.6, 0.75
# No city's typical commuter takes 40 minutes for 2 km, or goes 10 km from door to door in 10.
_SHORT_KM, _SLOWEST_MIN = 2, 40
_LONG_KM, _FASTEST_MIN = 10, 10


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
    if prior.median_min(_SHORT_KM) > _SLOWEST_MIN or prior.median_min(_LONG_KM) < _FASTEST_MIN:
        return [Doubt("times_impossible", Gravity.GRAVE)]
    return [Doubt("times_rough")] if borrowed > _MUCH_BORROWED else []


def _unsteady_min(evidence: NDArray[np.void]) -> float:
    """Give the typical change of a time between stays, for the short trips that change least."""
    timed = evidence[np.isfinite(evidence["unsteady_min"])]
    if len(timed) < _FEWEST_TIMED:
        return 0.0
    return float(np.median(timed["unsteady_min"][timed["km"] <= np.median(timed["km"])]))
