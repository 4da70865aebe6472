"""Which of a person's places is home, and which the workplace.

`hours` is by [part, person, place], and a choice is a place for each person, or ELSEWHERE for
none. A tie goes to the place with the busier site, and then to the one that was seen first.
"""

import numpy as np

from commute.people.anchors.places import ELSEWHERE
from commute.people.anchors.rules import Rules
from commute.people.anchors.timetable import SLEEPING, Part
from commute.people.anchors.visits import Attendance
from commute.support.arrays import Bools, Floats, Ints


def choose_home(
    hours: Floats, between_h: Floats, days_off: Ints, held_h: Floats, rules: Rules
) -> Ints:
    """Among the places that may be home, take the one with most hours off work.

    For a phone that is off at night, working hours count a little against a place, and whole
    `days_off` there count for it. A place that is slept in and holds the daytime of working days
    and rest days alike is home outright, however long the night shifts.
    """
    sleep = hours[SLEEPING].sum(axis=0)
    rest_h = hours[Part.REST_DAY] * (1 + _share(days_off))
    score = between_h + rest_h + rules.sleep_weight * sleep - rules.work_weight * hours[Part.WORK]
    by_day = np.minimum(_share(hours[Part.WORK]), _share(hours[Part.REST_DAY])) > 1 / 2
    score[by_day & (_share(sleep) >= rules.home_sleep_share)] = np.inf
    allowed = _may_be_home(hours, between_h, held_h, rules)
    return np.asarray(np.where(allowed, score, -np.inf).argmax(axis=1))


def _may_be_home(hours: Floats, between_h: Floats, held_h: Floats, rules: Rules) -> Bools:
    """Flag the mode of the sleep window, and any place that looks like a night worker's home.

    That holds their working days, which a weekend house does not. It also holds their nights off,
    or most of their mornings and evenings.
    """
    sleep = hours[SLEEPING].sum(axis=0)
    mode = (sleep == sleep.max(axis=1, keepdims=True)) & hours.any(axis=0)
    short = held_h[Part.REST_NIGHT] < rules.home_sleep_share * held_h[SLEEPING].sum(axis=0)
    short |= held_h[Part.REST_DAY] == 0
    share = np.where(short, rules.home_between_short_share, rules.home_between_share)
    lived_in = _share(sleep) >= rules.home_sleep_share
    lived_in |= between_h > (share * held_h[Part.BETWEEN])[:, None]
    awake_in = _share(hours[Part.WORK] + hours[Part.BETWEEN]) >= rules.home_waking_share
    return np.asarray(mode | (lived_in & awake_in))


def choose_day_job(hours: Floats, by_day: Attendance, home: Ints, rules: Rules) -> Ints:
    """Take the best attended place away from home that is not a second home."""
    sleep = hours[SLEEPING].sum(axis=0)
    slept_in = sleep > rules.second_home_share * hours.sum(axis=0)
    off_work_share = np.minimum(_share(sleep), _share(hours[Part.BETWEEN]))
    for_work = _share(hours[Part.WORK]) >= rules.work_contrast * off_work_share
    return best_attended(by_day, hours[Part.WORK], _away(hours, home) & ~slept_in & for_work)


def choose_night_job(hours: Floats, by_night: Attendance, home: Ints, rules: Rules) -> Ints:
    """Take the place away from home that holds the working nights, and is hardly used by day."""
    nights = hours[Part.NIGHT]
    by_day = hours[Part.WORK] + hours[Part.REST_DAY] / 2  # a rest day is two windows long
    lived_in = by_day > rules.second_home_share * hours.sum(axis=0)
    return best_attended(by_night, nights, _away(hours, home) & _by_night(hours, rules) & ~lived_in)


def choose_evening_job(
    hours: Floats, between_h: Floats, held_h: Floats, home: Ints, rules: Rules
) -> Ints:
    """Take the place away from home that holds the evening of nearly every working day."""
    long = between_h > rules.evening_share * held_h[Part.BETWEEN][:, None]
    slept_in = _by_night(hours, rules) & (hours[Part.NIGHT] > rules.second_home_share * between_h)
    allowed = _away(hours, home) & long & ~slept_in
    return np.where(allowed.any(axis=1), (between_h * allowed).argmax(axis=1), ELSEWHERE)


def best_attended(attendance: Attendance, window_h: Floats, allowed: Bools | bool = True) -> Ints:
    """Among the regular places, take the one with most days, and then most hours in the window."""
    days = attendance.days * (attendance.regular & allowed)
    most = days.max(axis=1, keepdims=True)
    return np.where(most[:, 0] > 0, np.where(days == most, window_h, -1).argmax(axis=1), ELSEWHERE)


def _by_night(hours: Floats, rules: Rules) -> Bools:
    nights = hours[Part.NIGHT]
    return np.asarray(nights >= rules.night_shift_share * nights.max(axis=1, keepdims=True))


def _away(hours: Floats, home: Ints) -> Bools:
    return np.asarray(np.arange(hours.shape[2]) != home[:, None])


def _share(hours: Floats | Ints) -> Floats:
    total = hours.sum(axis=1, keepdims=True)
    return np.asarray(hours / np.where(total, total, 1))
