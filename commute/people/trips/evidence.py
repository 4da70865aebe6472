"""What is kept of each commuter's trips until everybody has been seen."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.table import ANCHOR_COLUMNS
from commute.people.trips.find import Trips, find_trips
from commute.people.trips.habits import find_habits
from commute.people.trips.likelihood import DURATIONS_MIN, weigh_durations
from commute.people.trips.network import Network
from commute.people.trips.rules import RULES, Rules
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.arrays import Floats

MISFIT_STEP = 0.1
EVIDENCE = np.dtype(
    [
        ("user", "u8"),
        ("km", "f4"),
        ("blur", "f4"),  # the relative error that repeats every day, since the towers do
        ("passes_min", "f4"),  # after midnight, when the person usually has made `progress`
        ("progress", "f4"),  # from 0 at home to 1 at work
        ("unsteady_min", "f4"),  # the change of the time between stays from one day to the next
        ("misfit", "u1", len(DURATIONS_MIN)),  # the log-likelihood, in steps below its best
    ]
)

_GROUP = 2048  # commuters whose trips fit the processor's cache
_LEAST_BLUR = 0.04


def gather_evidence(
    tracks: Tracks, people: pd.DataFrame, network: Network, rules: Rules = RULES
) -> NDArray[np.void]:
    """Give a row of `EVIDENCE` for everybody with both anchors. `people` are those of `tracks`."""
    anchors = np.column_stack([people[name] for name in ANCHOR_COLUMNS]) * MICRODEGREES
    commuters = np.flatnonzero(np.isfinite(anchors).all(axis=1))
    evidence = np.zeros(len(commuters), EVIDENCE)
    evidence["user"] = tracks.user[commuters]
    margin_m = max(rules.margin_m, network.spacing_m / 2)
    rules = rules._replace(
        margin_m=margin_m, widest_reach_m=max(rules.widest_reach_m, 4 * margin_m)
    )
    for first in range(0, len(commuters), _GROUP):
        group, kept = commuters[first : first + _GROUP], evidence[first : first + _GROUP]
        found = find_trips(tracks, group, anchors[group], network.timer_min, rules)
        habits = find_habits(found)
        fit = weigh_durations(found, habits, network.min_per_km, rules)
        kept["misfit"] = np.minimum(np.rint(fit / -MISFIT_STEP), 255)
        kept["km"] = found.ways["metres"] / 1000
        kept["blur"] = _blur(found)
        kept["passes_min"] = habits.passes_min + found.ways["arrives_min"]
        kept["progress"] = habits.progress
        kept["unsteady_min"] = _unsteady_min(found)
    return evidence


def _blur(found: Trips) -> Floats:
    """Each end of the open way is off by about half a reach."""
    ways = found.ways
    by_towers = (ways["open_m"] > 0) & ~found.trips["timed"][:, 0]
    error_m = (ways["home_m"] + ways["work_m"]) / np.sqrt(8)
    return np.asarray(np.hypot(_LEAST_BLUR, by_towers * error_m / np.maximum(ways["open_m"], 1)))


def _unsteady_min(found: Trips) -> Floats:
    """Give the change between the first two timed trips, or NaN without them."""
    two = found.trips[:, :2]
    change = np.abs(np.diff(two["work_min"] - two["home_min"]))[:, 0]
    return np.where(two["timed"].all(axis=1), change, np.nan)
