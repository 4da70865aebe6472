"""Who commutes across the edge of the data, and so is seen at one end alone.

A level is NaN where the data holds none of its hours. Every comparison with it is then false, so
`~(level >= x)` reads "low, or unknown".
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.anchors.levels import Floats, Levels
from commute.anchors.rules import Rules
from commute.anchors.statuses import has
from commute.anchors.timetable import FREE, SLEEPING, Part
from commute.people import Status

Flags = NDArray[np.bool_]


class Crossing(NamedTuple):
    """Flags for each person."""

    in_by_day: Flags
    in_by_night: Flags
    out: Flags
    passing: Flags  # neither a home nor a job here

    @property
    def commutes(self) -> Flags:
        return self.in_by_day | self.in_by_night | self.out


class Evidence:
    """What the levels say of each person, read strictly (`clear`) or loosely (`probable`)."""

    def __init__(self, people: pd.DataFrame, rules: Rules) -> None:
        self._rules = rules
        self._levels = levels = Levels.measure(people)
        self._work, self._night = levels.level(Part.WORK), levels.level(Part.NIGHT)
        self._rest_day, self._rest_night = (
            levels.level(Part.REST_DAY),
            levels.level(Part.REST_NIGHT),
        )
        self._free, self._sleep = levels.level(*FREE), levels.level(*SLEEPING)
        # Any one of these shows a home, so a phone that is off at night loses nothing.
        self._home = np.fmax(np.fmax(self._free, self._sleep), self._rest_day)
        # Absence by day must show against both the working days' ends and the rest days.
        self._off_work = np.fmin(np.fmax(self._free, self._sleep), self._rest_day)

        commuter, returns = has(people, Status.COMMUTER), people["returns"].to_numpy()
        self._device = has(people, Status.STATIONARY_DEVICE)
        self._floor = self._faintest_home(commuter)
        long_days = people["day_stay_h"].to_numpy() >= rules.job_stay_h * levels.rate[Part.WORK]
        self._day_job = returns & long_days
        self._no_job = has(people, Status.NO_WORKPLACE) | self._device | commuter & ~long_days
        self._nights_only = (
            returns
            & (self._night >= rules.absent_level)
            & (self._work < rules.absent_level * self._night)
        )
        evenings_h = rules.own_home_level * levels.usual_h[Part.BETWEEN]
        self._quiet_commuter = (
            commuter
            & (people["home_between_h"].to_numpy() >= evenings_h)
            & ~(self._sleep > rules.nightless_level)
        )

    def clear(self) -> Crossing:
        """Flag those whom no habit of a phone explains."""
        rules, low = self._rules, self._rules.absent_level
        by_day = self._day_job & ~self._quiet_commuter & (self._home < low * self._work)
        by_day &= self._misses(self._work, *FREE, *SLEEPING)
        by_night = self._nights_only & (self._free < low * self._night)
        by_night &= ~(self._rest_night >= rules.steady_level * self._night)
        by_night &= self._misses(self._night, Part.WORK, *FREE)

        out_by_day = (self._work < low * self._off_work) & self._misses(self._off_work, Part.WORK)
        out_by_night = (self._rest_night >= rules.steady_level) & (
            self._night < low * self._rest_night
        )
        out_by_night &= self._misses(self._rest_night, Part.NIGHT)
        out = self._no_job & (self._free >= self._floor) & (out_by_day | out_by_night)

        nightless = self._sleep < rules.nightless_level * np.fmax(self._work, self._free)
        return Crossing(by_day, by_night, out, self._faint() & nightless & ~self._day_job)

    def probable(self) -> Crossing:
        """Flag also those who look the same, but whom an unusual phone would explain."""
        clear, faint = self.clear(), self._faint()
        by_night = self._nights_only & (self._free < self._floor) & ~self._device
        away = self._work < self._rules.away_level * self._off_work
        return Crossing(
            clear.in_by_day | faint & self._day_job,
            clear.in_by_night | by_night,
            clear.out | self._no_job & ~self._device & (self._home >= self._floor) & away,
            faint & ~self._day_job,
        )

    def _faintest_home(self, commuter: Flags) -> float:
        """Give the level below which a home is not one, as the phones of this data set go."""
        known = self._home[commuter & (self._home >= self._rules.away_level * self._work)]
        faint = np.quantile(known, self._rules.faint_quantile) if len(known) else 1
        return float(self._rules.faint_share * faint)

    def _faint(self) -> Flags:
        return np.asarray((self._home < self._floor) & ~self._quiet_commuter & ~self._device)

    def _misses(self, level: Floats, *parts: Part) -> Flags:
        return self._levels.missing_h(level, *parts) >= self._rules.missing_h
