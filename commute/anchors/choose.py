"""Which of a person's places is home, and which the workplace.

`hours` is by [part, person, place], and a choice is a place for each person, or ELSEWHERE for
none. A tie goes to the place with the busier site, and then to the one that was seen first.
"""

import numpy as np
from numpy.typing import NDArray

from commute.anchors.places import ELSEWHERE
from commute.anchors.rules import Rules
from commute.anchors.timetable import FREE, SLEEPING, Part
from commute.anchors.visits import Attendance

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def choose_home(hours: Floats, held_h: Floats, rules: Rules) -> Ints:
    """Among the places where a person sleeps, take the one with most hours off work.

    For nearly everyone that is the sleep window's mode. For a night worker it is not, and with no
    night off in the data, their home shows only by holding most of the mornings and evenings.
    Working hours count a little against a place, which decides for a phone off at night.
    """
    sleep = hours[SLEEPING].sum(axis=0)
    lived_in = sleep >= rules.home_sleep_share * sleep.sum(axis=1, keepdims=True)
    short = held_h[Part.REST_NIGHT] < rules.home_sleep_share * held_h[SLEEPING].sum(axis=0)
    share = np.where(short, rules.home_between_short_share, rules.home_between_share)
    lived_in |= hours[Part.BETWEEN] > (share * held_h[Part.BETWEEN])[:, None]
    lived_in |= sleep == sleep.max(axis=1, keepdims=True)
    off_work = hours[FREE].sum(axis=0) + rules.sleep_weight * sleep
    score = off_work - rules.work_weight * hours[Part.WORK]
    return np.asarray(np.where(lived_in, score, -np.inf).argmax(axis=1))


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
    usual = nights >= rules.night_shift_share * nights.max(axis=1, keepdims=True)
    by_day = hours[Part.WORK] + hours[Part.REST_DAY] / 2  # a rest day is two windows long
    lived_in = by_day > rules.second_home_share * hours.sum(axis=0)
    return best_attended(by_night, nights, _away(hours, home) & usual & ~lived_in)


def best_attended(
    attendance: Attendance, window_h: Floats, allowed: NDArray[np.bool_] | bool = True
) -> Ints:
    """Among the regular places, take the one with most days, and then most hours in the window."""
    days = attendance.days * (attendance.regular & allowed)
    most = days.max(axis=1, keepdims=True)
    return np.where(most[:, 0] > 0, np.where(days == most, window_h, -1).argmax(axis=1), ELSEWHERE)


def _away(hours: Floats, home: Ints) -> NDArray[np.bool_]:
    return np.asarray(np.arange(hours.shape[2]) != home[:, None])


def _share(hours: Floats) -> Floats:
    total = hours.sum(axis=1, keepdims=True)
    return np.asarray(hours / np.where(total, total, 1))
