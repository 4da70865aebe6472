"""The parts of the week that the rules compare, laid over the calendar."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from commute.anchors.calendar import Calendar
from commute.windows import DAY_S, HOUR_S, Window

MINUTE_S = 60


class Part(IntEnum):
    """Every moment lies in exactly one part."""

    WORK = 0  # the work window of a working day
    NIGHT = 1  # the sleep window that ends a working day
    REST_DAY = 2  # the work window of a rest day
    REST_NIGHT = 3  # the sleep window that ends a rest day
    EVENING = 4  # the last hours before the sleep window
    FRINGE = 5  # the hours left, on either side of the work window


@dataclass(frozen=True)
class Timetable:
    """Days that run from waking to waking, so that each holds one whole window of either kind.

    Day 0 begins at `start_s`, a day before the calendar does.
    """

    start_s: int
    part: NDArray[np.uint8]  # by [is a working day, minute since waking]
    working: NDArray[np.uint8]  # by day
    covered_h: NDArray[np.float64]  # by [day, part]: the hours that the data holds

    @classmethod
    def lay(cls, calendar: Calendar, work: Window, sleep: Window, evening_h: float) -> Timetable:
        """Lay the windows over the calendar. A day has the date on which its work begins."""
        wake_s = work.start_s - (work.start_s - sleep.start_s - sleep.length_s) % DAY_S
        clock_s = wake_s + np.arange(0, DAY_S, MINUTE_S)
        evening = (sleep.start_s - clock_s) % DAY_S <= evening_h * HOUR_S
        windows = [work.holds(clock_s), sleep.holds(clock_s), evening]
        on_rest_day = np.select(
            windows, [Part.REST_DAY, Part.REST_NIGHT, Part.EVENING], Part.FRINGE
        )
        on_working_day = np.select(windows, [Part.WORK, Part.NIGHT, Part.EVENING], Part.FRINGE)
        part = np.array([on_rest_day, on_working_day], np.uint8)
        working = np.pad(calendar.working, 1, mode="edge").astype(np.uint8)

        # Minutes by [is a working day, hour since the midnight before the day's date, part].
        minutes = np.zeros((2, 72, len(Part)))
        np.add.at(minutes, ([[0], [1]], clock_s // HOUR_S + 24, part), 1)
        covered = np.pad(calendar.covered, ((2, 2), (0, 0)))
        around = np.hstack([covered[:-2], covered[1:-1], covered[2:]])
        covered_h = np.einsum("dh,dhp->dp", around, minutes[working]) / 60
        return cls((int(calendar.first_day) - 1) * DAY_S + wake_s, part, working, covered_h)

    def held(self, part: Part) -> NDArray[np.bool_]:
        """Flag the days for which the data holds most of that part."""
        length_h = (self.part == part).sum(axis=1).max() / 60
        return (self.covered_h[:, part] > 0) & (self.covered_h[:, part] >= length_h / 2)
