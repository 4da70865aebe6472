"""How each person uses each of their places: the hours by part of the week, and the days."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from commute.people.anchors.places import Places
from commute.people.anchors.rules import Rules
from commute.people.anchors.samples import Samples
from commute.people.anchors.sites import Sites
from commute.people.anchors.timetable import Part, Timetable
from commute.people.windows import HOUR_S
from commute.support.arrays import Floats, Ints
from commute.support.compiled import compiled

# The rows of the table of one person's places, as the days go by.
_INSIDE_S, _WHOLE_S, _OLDEST = range(3)


class Visits(NamedTuple):
    """Samples, each with its place and with its day and part in the timetable."""

    starts: Ints
    place: Places
    weight_s: NDArray[np.int32]
    day: NDArray[np.int32]
    part: NDArray[np.uint8]


class Attendance(NamedTuple):
    """By [person, place]: the days attended, and whether that is regular."""

    days: Ints
    regular: NDArray[np.bool_]


def hours_by_part(visits: Visits, rules: Rules) -> tuple[Floats, Floats]:
    """Give the hours seen by [part, person], and the hours at places by [part, person, place]."""
    # The spare last place takes ELSEWHERE, which is -1.
    seconds = np.zeros((len(Part), len(visits.starts) - 1, int(rules.max_places) + 1), np.int32)
    _add_time(visits.starts, visits.place, visits.weight_s, visits.part, seconds)
    return seconds.sum(axis=2) / HOUR_S, seconds[:, :, :-1] / HOUR_S


def hours_stayed(visits: Visits, samples: Samples, place: Ints) -> Floats:
    """Give the hours that each person stayed at one place in the work window.

    However seldom a phone reports, one that is seen at a place twice running in a day has stayed
    there. A stay counts only if both ends lie in the window, unlike a drive there and back.
    """
    seconds = np.zeros(len(place), np.int64)
    at_work = visits.part == int(Part.WORK)
    _add_stays(visits.starts, visits.place, visits.day, samples.seconds, at_work, place, seconds)
    return seconds / HOUR_S


def hours_held(visits: Visits, timetable: Timetable) -> Floats:
    """Give the hours that the data holds by [part, person], from their first day to their last."""
    before_h = np.pad(timetable.held_h.cumsum(axis=1), ((0, 0), (1, 0)))
    first, last = visits.day[visits.starts[:-1]], visits.day[visits.starts[1:] - 1]
    return np.asarray(before_h[:, last + 1] - before_h[:, first])


def count_nights(visits: Visits, sites: Sites) -> Ints:
    """Count the nights on which each site was seen."""
    asleep = (visits.part == int(Part.NIGHT)) | (visits.part == int(Part.REST_NIGHT))
    nights, last_day = np.zeros(len(sites.person), np.int64), np.full(len(sites.person), -1)
    _count_days(sites.of_sample, visits.day, np.flatnonzero(asleep), last_day, nights)
    return nights


def attendance(visits: Visits, timetable: Timetable, rules: Rules) -> Attendance:
    """Count the working days on which a place held the work window, in all and in its best span."""
    working_day = timetable.days_with(Part.WORK).cumsum(dtype=np.int64)
    n_places = int(rules.max_places)
    days, most = np.zeros((2, len(visits.starts) - 1, n_places), np.int64)
    table = np.zeros((3, n_places + 1), np.int64)
    log = np.zeros((n_places, len(working_day)), np.int64)
    limits = (float(rules.attended_share), float(rules.shift_h * HOUR_S), float(rules.span_days))
    _attend(*visits, int(Part.WORK), working_day, limits, table, log, days, most)
    return Attendance(days, most >= regular_days(int(working_day[-1]), rules))


def regular_days(working_days: int, rules: Rules) -> int:
    """Give the days on which a workplace is attended within one span, at the least.

    Never over half of them, rounded up, since anybody may be off for a day.

    >>> [regular_days(working_days, Rules()) for working_days in (1, 2, 3, 5, 10, 20, 250)]
    [1, 1, 2, 2, 3, 4, 4]
    """
    possible = min(int(rules.span_days), max(1, working_days))
    return math.ceil(min(possible / 2, 1 + rules.regular_share * possible))


@compiled
def _add_time(
    starts: Ints,
    place: Places,
    weight_s: NDArray[np.int32],
    part: NDArray[np.uint8],
    seconds: NDArray[np.int32],
) -> None:
    for person in range(len(starts) - 1):
        for i in range(np.uint32(starts[person]), np.uint32(starts[person + 1])):
            seconds[part[i], person, place[i]] += weight_s[i]


@compiled
def _add_stays(
    starts: Ints,
    place: Places,
    day: NDArray[np.int32],
    seconds: NDArray[np.uint32],
    at_work: NDArray[np.bool_],
    chosen: Ints,
    stayed_s: Ints,
) -> None:
    for person in range(len(starts) - 1):
        own, total_s = slice(starts[person], starts[person + 1]), 0
        at, on, time_s, inside = place[own], day[own], seconds[own], at_work[own]
        for i in range(len(at) - 1):
            stays = (at[i] == chosen[person]) & (at[i + 1] == at[i]) & (on[i + 1] == on[i])
            total_s += (stays & inside[i] & inside[i + 1]) * np.int64(time_s[i + 1] - time_s[i])
        stayed_s[person] = total_s


@compiled
def _count_days(
    site: NDArray[np.int32], day: NDArray[np.int32], rows: Ints, last_day: Ints, days: Ints
) -> None:
    for k in range(len(rows)):
        i = rows[k]
        days[site[i]] += day[i] != last_day[site[i]]
        last_day[site[i]] = day[i]


@compiled
def _attend(
    starts: Ints,
    place: Places,
    weight_s: NDArray[np.int32],
    day: NDArray[np.int32],
    part: NDArray[np.uint8],
    window: int,
    working_day: Ints,
    limits: tuple[float, float, float],
    table: Ints,
    log: Ints,
    days: Ints,
    most: Ints,
) -> None:
    """`log` lists each place's attended days, of which those from _OLDEST on lie in the span."""
    share, shift_s, span = limits
    for person in range(len(starts) - 1):
        for p in range(len(log)):
            table[_OLDEST, p] = 0
        observed_s, n_seen, own = 0, 0, slice(starts[person], starts[person + 1])
        at, on, own_s, own_part = place[own], day[own], weight_s[own], part[own]
        for i in range(len(at)):
            here, sample_s = at[i], own_s[i]
            window_s = sample_s * (own_part[i] == window)
            n_seen = max(n_seen, here + 1)
            table[_WHOLE_S, here] += sample_s
            table[_INSIDE_S, here] += window_s
            observed_s += window_s
            if i + 1 < len(at) and on[i + 1] == on[i]:
                continue
            for p in range(n_seen):
                inside_s, whole_s = table[_INSIDE_S, p], table[_WHOLE_S, p]
                table[_INSIDE_S, p] = table[_WHOLE_S, p] = 0
                if inside_s > 0 and (inside_s >= share * observed_s or whole_s >= shift_s):
                    log[p, days[person, p]] = working_day[on[i]]
                    days[person, p] += 1
                    while log[p, table[_OLDEST, p]] <= working_day[on[i]] - span:
                        table[_OLDEST, p] += 1
                    most[person, p] = max(most[person, p], days[person, p] - table[_OLDEST, p])
            observed_s = n_seen = 0
