"""Where a person is at the same time of the clock, working day after working day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.places import Places
from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.anchors.timetable import Timetable
from commute.people.anchors.visits import Visits
from commute.support.arrays import Floats, Ints
from commute.support.compiled import compiled


def routine_hours(visits: Visits, samples: Samples, timetable: Timetable, rules: Rules) -> Floats:
    """Give, by [person, place], the clock hours that are spent there on both of two working days.

    That is the mean over all pairs of days on which an hour was seen, so it suits thin records too.
    A shift of 4 hours on four days in five gives 4 x 0.8 x 0.8. A haunt of as many hours at varied
    times gives far less. A place that is used around the clock is lived in, and gives 0.
    """
    hour = timetable.minute(samples.seconds) // 60
    routine_h = np.zeros((len(visits.starts) - 1, int(rules.max_places)))
    days = np.zeros((int(rules.max_places) + 1, 24), np.int32)  # the last row takes ELSEWHERE
    _add_pairs(
        visits.starts,
        visits.place,
        hour,
        timetable.working,
        days,
        np.zeros(24, np.int32),
        routine_h,
    )
    return routine_h


@compiled
def _add_pairs(
    starts: Ints,
    place: Places,
    hour: NDArray[np.int32],
    working: NDArray[np.uint8],
    days: NDArray[np.int32],
    all_days: NDArray[np.int32],
    routine_h: Floats,
) -> None:
    """The first sample of each hour says where the person was in it."""
    for person in range(len(starts) - 1):
        last = n_places = -1
        own = slice(starts[person], starts[person + 1])
        at, own_hour = place[own], hour[own]
        for i in range(len(at)):
            now: Any = np.uint32(own_hour[i])
            counts, of_day = working[now // 24] * (now != last), now % 24
            last, n_places = now, max(n_places, at[i] + 1)
            days[at[i], of_day] += counts
            all_days[of_day] += counts
        for p in range(n_places):
            closes = False
            for clock in range(24):
                there, seen, days[p, clock] = days[p, clock], all_days[clock], 0
                if seen > 1:
                    routine_h[person, p] += there * (there - 1) / (seen * (seen - 1))
                    closes |= there == 0
            routine_h[person, p] *= closes
        for clock in range(24):
            all_days[clock] = days[-1, clock] = 0
