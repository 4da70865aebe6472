"""Notice times that are hours off the city's clock, from when people travel and work."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.errors import InputError
from commute.people.table import Status
from commute.people.windows import HOUR_S
from commute.quality.tracks import apart_m, person_of
from commute.reading.records.rows import Tracks

TRIP_M = 2_000  # beyond the reach of most changes of tower
_TRIP_S = 2 * HOUR_S  # a longer gap does not tell when the trip was
_NIGHT_HOURS = 5  # 00:00-05:00 is the stillest stretch of a city's day
_HOURS_OFF = 4  # western China lives 2 to 3 hours behind its clock
_BUSIER = 3.0  # the clock's night is clearly wrong with this many times the stillest one's trips,
_NIGHT_SHARE = 0.1  # and with this share of all trips
_NIGHT_WORKERS = 2  # for each day worker, which no city has
_FEWEST_TRAVELLERS = 30


def trips_by_hour(tracks: Tracks) -> NDArray[np.float64]:
    """Share each traveller's weight of 1 among the hours of the day in which they move.

    A move counts when the two records after it are both far from the two before it, which a
    phone that bounces between towers does not achieve.
    """
    i = 1 + np.flatnonzero(apart_m(tracks, slice(1, -2), slice(2, -1)) > TRIP_M)
    i = i[tracks.seconds[i + 1] - tracks.seconds[i] <= _TRIP_S]
    for before, after in ((-1, 1), (0, 2), (-1, 2)):
        i = i[apart_m(tracks, i + before, i + after) > TRIP_M]
    person = person_of(tracks, i - 1)
    own = i + 2 < tracks.starts[person + 1]
    i, person = i[own], person[own]
    hour = (tracks.seconds[i].astype(np.int64) + tracks.seconds[i + 1]) // 2 // HOUR_S % 24
    return np.bincount(hour, 1 / np.bincount(person)[person], minlength=24).astype(float)


def check_rhythm(trips: NDArray[np.float64], timezone: str) -> None:
    """Refuse times under which the city travels by night and lies still by day."""
    stretches = sum(np.roll(trips, -hour) for hour in range(_NIGHT_HOURS)) + np.zeros(24)
    stillest = _HOURS_OFF + int(stretches[_HOURS_OFF : 25 - _HOURS_OFF].argmin())
    enough = max(_BUSIER * stretches[stillest], _NIGHT_SHARE * trips.sum())
    if trips.sum() >= _FEWEST_TRAVELLERS and stretches[0] > enough:
        sign = f"people travel at 00:00-{_NIGHT_HOURS:02}:00 and are still from {stillest:02}:00"
        raise _wrong_clock(timezone, sign)


def check_shifts(status: pd.Series, timezone: str) -> None:
    """Refuse times under which the city works by night: the still working day lies at 00-05."""
    by_day, by_night = ((status == kind).sum() for kind in (Status.COMMUTER, Status.NIGHT_SHIFT))
    if by_night >= max(_FEWEST_TRAVELLERS, _NIGHT_WORKERS * by_day):
        raise _wrong_clock(timezone, "most people with a workplace go there by night")


def _wrong_clock(timezone: str, sign: str) -> InputError:
    return InputError(
        f"The times have no offset, and do not look like the clock of {timezone}: {sign}. Set "
        f"records.timezone to the zone of the times as they are stored. That is UTC in many "
        f"exports, and {timezone} if they show the city's clock, also where Spark wrote them."
    )
