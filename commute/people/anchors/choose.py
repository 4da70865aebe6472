"""Which of a person's places is home, and which the workplace.

`hours` is by [part, person, place], and a choice is a place for each person, or ELSEWHERE for
none. A tie goes to the place with the busier site, and then to the one that was seen first.
"""

import numpy as np

from commute.people.anchors.places import ELSEWHERE
from commute.people.anchors.rules import Rules
from commute.people.anchors.timetable import FREE, SLEEPING, Part
from commute.people.anchors.visits import Attendance
from commute.support.arrays import Bools, Floats, Ints


def choose_home(hours: Floats, near: Bools, rules: Rules) -> Ints:
    """Take the most homely neighbourhood, and then the most homely place in it.

    A phone that keeps one tower for a whole night can split its home into places that are `near`.
    """
    around = (near @ hours.transpose(1, 2, 0)).transpose(2, 0, 1)
    centre = _homeliness(around, hours, rules).argmax(axis=1)
    score = _homeliness(hours, hours, rules)
    return np.asarray(np.where(near[np.arange(len(centre)), centre], score, -np.inf).argmax(axis=1))


def _homeliness(hours: Floats, whole: Floats, rules: Rules) -> Floats:
    """Score some of the `whole` of each person's hours, by those that are off work.

    Sleep counts for less than waking hours, since a night shift fills the window. Working hours
    count a little against a place, for a phone that is off at night. A place that is slept in and
    holds the daytime of working days and rest days alike is home, however long the night shifts.
    """
    sleep = hours[SLEEPING].sum(axis=0)
    score = hours[FREE].sum(axis=0) + rules.sleep_weight * sleep
    score -= rules.work_weight * hours[Part.WORK]
    work, rest, night = (
        _share(hours[parts].sum(axis=0), whole[parts].sum(axis=0))
        for parts in ([Part.WORK], [Part.REST_DAY], SLEEPING)
    )
    score[(np.minimum(work, rest) > 1 / 2) & (night >= rules.home_sleep_share)] = np.inf
    # A weekend house is neither the mode of the sleep window nor used on working days.
    mode = (sleep == sleep.max(axis=1, keepdims=True)) & hours.any(axis=0)
    allowed = mode | (hours[Part.WORK] + hours[Part.BETWEEN] > 0)
    return np.where(allowed, score, -np.inf)


def choose_job(
    hours: Floats, by_day: Attendance, routine_h: Floats, home: Ints, rules: Rules
) -> Ints:
    """Take the best attended place by day, or else the one with the firmest routine at any hour.

    A place that holds the hours off work too is a second home, or one of home's towers.
    """
    away = np.arange(hours.shape[2]) != home[:, None]
    off_work_share = np.minimum(_share(hours[SLEEPING].sum(axis=0)), _share(hours[Part.BETWEEN]))
    for_work = _share(hours[Part.WORK]) >= rules.work_contrast * off_work_share
    day_job = best_attended(by_day, hours[Part.WORK], away & for_work)
    routine_h = routine_h * away
    shift = np.where(routine_h.max(axis=1) >= rules.routine_h, routine_h.argmax(axis=1), ELSEWHERE)
    return np.where(day_job != ELSEWHERE, day_job, shift)


def by_night(hours: Floats, job: Ints) -> Bools:
    """Flag the people whose job has most of its hours in the sleep window."""
    there = hours[:, np.arange(len(job)), job]
    return np.asarray((job != ELSEWHERE) & (there[SLEEPING].sum(axis=0) > there.sum(axis=0) / 2))


def best_attended(attendance: Attendance, window_h: Floats, allowed: Bools | bool = True) -> Ints:
    """Among the regular places, take the one with most days, and then most hours in the window."""
    days = attendance.days * (attendance.regular & allowed)
    most = days.max(axis=1, keepdims=True)
    return np.where(most[:, 0] > 0, np.where(days == most, window_h, -1).argmax(axis=1), ELSEWHERE)


def _share(hours: Floats, whole: Floats | None = None) -> Floats:
    total = (hours if whole is None else whole).sum(axis=1, keepdims=True)
    return np.asarray(hours / np.where(total, total, 1))
