"""The parts of the week that the rules compare, laid over the calendar."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.people.calendar import Calendar
from commute.people.windows import DAY_S, HOUR_S, Window, split_windows

MINUTE_S = 60


class Part(IntEnum):
    """Every moment lies in exactly one part."""

    WORK = 0  # the work window of a working day
    BETWEEN = 1  # the rest of its waking hours: the early morning and the evening
    NIGHT = 2  # the sleep window that ends a working day
    REST_DAY = 3  # all the waking hours of a rest day
    REST_NIGHT = 4  # the sleep window that ends a rest day

    def column(self, kind: str) -> str:
        """Name the column that holds this part's hours of some kind, such as `seen_work_h`."""
        return f"{kind}_{self.name.lower()}_h"


SLEEPING = [Part.NIGHT, Part.REST_NIGHT]
FREE = [Part.BETWEEN, Part.REST_DAY]


@dataclass(frozen=True)
class Timetable:
    """Days that run from waking to waking, so that each holds one whole window of either kind.

    Day 0 begins at `start_s`, a day before the calendar does.
    """

    start_s: int
    part: NDArray[np.uint8]  # by [is a working day, minute since waking]
    working: NDArray[np.uint8]  # by day
    held_h: NDArray[np.float64]  # by [part, day]: the hours that the data holds

    @classmethod
    def lay(cls, calendar: Calendar, work: Window, sleep: Window) -> Timetable:
        """Lay the windows over the calendar. A day has the date on which its work begins."""
        clock_s, part = _parts_of_day(work, sleep)
        working = np.pad(calendar.working, 1, mode="edge").astype(np.uint8)

        # A day's minutes fall in the 72 clock hours from the date before it to the date after.
        minutes = np.zeros((2, 72, len(Part)))
        np.add.at(minutes, (np.array([[0], [1]]), clock_s // HOUR_S + 24, part), 1)
        covered = np.pad(calendar.covered, ((2, 2), (0, 0)))
        around = np.hstack([covered[:-2], covered[1:-1], covered[2:]])
        held_h = np.where(working, (around @ minutes[1]).T, (around @ minutes[0]).T) / 60
        return cls((int(calendar.first_day) - 1) * DAY_S + int(clock_s[0]), part, working, held_h)

    def minute(self, seconds: NDArray[np.uint32]) -> NDArray[np.int32]:
        """Count the minutes from the start of day 0 to each time."""
        return (seconds // MINUTE_S).view(np.int32) - self.start_s // MINUTE_S

    def locate(self, seconds: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """Give the day and the part of each time."""
        minute = self.minute(seconds)
        return minute // (DAY_S // MINUTE_S), self.part[self.working].take(minute)

    def days_with(self, part: Part) -> NDArray[np.bool_]:
        """Flag the days for which the data holds at least half of a working day's window."""
        length_h = np.count_nonzero(self.part[1] == part) / 60
        return np.asarray(self.held_h[part] >= length_h / 2)


@lru_cache
def _parts_of_day(work: Window, sleep: Window) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Give the time of each minute since waking, and `Timetable.part`."""
    wake_s = work.start_s - (work.start_s - sleep.start_s - sleep.length_s) % DAY_S
    clock_s = wake_s + np.arange(0, DAY_S, MINUTE_S)
    day = split_windows(pd.DataFrame({"time": clock_s.astype("datetime64[s]")}), work, sleep)
    part = np.repeat(np.array([[Part.REST_DAY], [Part.BETWEEN]], np.uint8), len(clock_s), 1)
    part[:, day.sleep.index] = [[Part.REST_NIGHT], [Part.NIGHT]]
    part[1, day.work.index] = Part.WORK
    return clock_s, part
