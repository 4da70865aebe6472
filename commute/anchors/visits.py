"""How each person uses each of their places: the hours by part of the week, and the days."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.anchors.kernel import kernel
from commute.anchors.rules import Rules
from commute.anchors.samples import Samples
from commute.anchors.timetable import MINUTE_S, Part, Timetable
from commute.windows import DAY_S, HOUR_S


class Visits(NamedTuple):
    """Samples, placed in the timetable. Column ``max_places`` stands for everywhere else."""

    starts: NDArray[np.int64]
    place: NDArray[np.int64]
    weight_s: NDArray[np.int32]
    day: NDArray[np.int32]
    part: NDArray[np.uint8]


def schedule(samples: Samples, place: NDArray[np.int64], timetable: Timetable) -> Visits:
    minute = ((samples.seconds - timetable.start_s) // MINUTE_S).astype(np.int32)
    day = minute // 1440
    part = timetable.part.ravel()[minute + (timetable.working[day] - day) * 1440]
    return Visits(samples.starts, place, samples.weight_s, day, part)


def hours_by_part(visits: Visits, rules: Rules) -> NDArray[np.float64]:
    """Give the hours by [part, person, place]. The last place stands for everywhere else."""
    seconds = np.zeros((len(Part), len(visits.starts) - 1, int(rules.max_places) + 1), np.int32)
    _add_time(visits.starts, visits.place, visits.weight_s, visits.part, seconds)
    return seconds / HOUR_S


def attendance(visits: Visits, part: Part, timetable: Timetable, rules: Rules):
    n_places = int(rules.max_places)
    n = len(visits.starts) - 1
    rank = np.cumsum(timetable.held(part))
    days, best = np.zeros((2, n, n_places), np.int64)
    _attend(
        *visits,
        int(part),
        rank,
        rules.attended_share * 1.0,
        rules.shift_h * HOUR_S * 1.0,
        int(rules.span_days),
        days,
        best,
        np.zeros(n_places + 1, np.int64),
        np.zeros(n_places + 1, np.int64),
        np.zeros((n_places, len(rank)), np.int64),
        np.zeros(n_places, np.int64),
    )
    return days, best


@kernel
def _add_time(starts, place, weight_s, part, seconds):
    for person in range(len(starts) - 1):
        for i in range(starts[person], starts[person + 1]):
            seconds[part[i], person, place[i]] += weight_s[i]


@kernel
def _attend(
    starts,
    place,
    weight_s,
    day,
    part,
    window,
    rank,
    share,
    shift_s,
    span,
    days,
    best,
    inside_s,
    whole_s,
    log,
    oldest,
):
    n_places = days.shape[1]
    for person in range(len(starts) - 1):
        for p in range(n_places):
            oldest[p] = 0
        observed_s, end = 0, starts[person + 1]
        for i in range(starts[person], end):
            whole_s[place[i]] += weight_s[i]
            if part[i] == window:
                inside_s[place[i]] += weight_s[i]
                observed_s += weight_s[i]
            if i + 1 < end and day[i + 1] == day[i]:
                continue
            for p in range(n_places):
                if inside_s[p] > 0 and (inside_s[p] >= share * observed_s or whole_s[p] >= shift_s):
                    log[p, days[person, p]] = rank[day[i]]
                    days[person, p] += 1
                    while log[p, oldest[p]] <= rank[day[i]] - span:
                        oldest[p] += 1
                    best[person, p] = max(best[person, p], days[person, p] - oldest[p])
                inside_s[p] = whole_s[p] = 0
            observed_s = 0
