"""When each commuter is usually under way."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.trips.find import MOST_TRIPS, Trips

_SIGHTING_MIN = 15  # about how far the hour of a trip moves from day to day
_ODD_HOUR_MIN = 60


class Habits(NamedTuple):
    """A point that each commuter usually passes, and when. Both are NaN without a trip."""

    progress: NDArray[np.float32]  # from 0 at home to 1 at work
    passes_min: NDArray[np.float32]  # from the way's `arrives_min`


def find_habits(found: Trips) -> Habits:
    """Average each day's first sighting, or else the middle of its gap, playing down odd hours."""
    ways, trips = found.ways[:, None], found.trips
    seen, timed = trips["sightings"] > 0, trips["timed"]
    gap_min = trips["work_min"] - trips["home_min"]
    minute = np.where(seen, trips["first_min"], trips["home_min"] + gap_min / 2)
    metres = ways["home_m"] + np.where(seen, trips["first_progress"], 0.5) * ways["open_m"]
    progress = np.where(timed, 0.5, metres / ways["metres"])
    made = np.arange(MOST_TRIPS) < ways["trips"]
    sure = made / (_SIGHTING_MIN**2 + ~(seen | timed) * gap_min**2 / 12)
    usual = np.zeros((len(trips), 1), np.float32)
    with np.errstate(invalid="ignore"):
        for _ in range(3):
            weight = sure / (1 + ((minute - usual) / _ODD_HOUR_MIN) ** 2) ** 2
            weight /= weight.sum(axis=1, keepdims=True)
            usual = (weight * minute).sum(axis=1, keepdims=True)
    return Habits((weight * progress).sum(axis=1), usual[:, 0])
