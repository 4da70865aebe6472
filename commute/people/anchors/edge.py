"""Who commutes across the edge of the data, and so is seen at one end alone.

A level is NaN where the data holds none of its hours. Every comparison with it is then false, so
`~(level >= x)` reads "low, or unknown".
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from commute.people.anchors.levels import Levels
from commute.people.anchors.rules import Rules
from commute.people.anchors.sites import METRES_PER_MICRODEGREE
from commute.people.anchors.statuses import has
from commute.people.anchors.timetable import FREE, SLEEPING, Part
from commute.people.table import Status
from commute.reading.records.rows import MICRODEGREES
from commute.support.arrays import Bools, Floats

_ROWS = 1 << 20  # more than a grid has


class Crossing(NamedTuple):
    """Flags for each person."""

    in_by_day: Bools
    in_by_night: Bools
    out: Bools
    passing: Bools  # neither a home nor a job here

    @property
    def commutes(self) -> Bools:
        return self.in_by_day | self.in_by_night | self.out


def seen_at_both_ends(people: pd.DataFrame, rules: Rules) -> Bools:
    """Flag the commuters whose home is surely one. A gym or a station is seen for less time."""
    work_h, *sleep_h = (people[part.column("seen")].to_numpy() for part in (Part.WORK, *SLEEPING))
    enough = people["home_between_h"].to_numpy() + sum(sleep_h) >= rules.own_home_share * work_h
    return np.asarray(has(people, Status.COMMUTER) & enough)


def near_an_edge(people: pd.DataFrame, crosses: Bools, present: Bools, rules: Rules) -> Bools:
    """Flag everybody if many clearly cross an edge, and otherwise those with many such neighbours.

    A district that is missing from the records makes an edge for the districts around it alone.
    Neighbours have their main place in the same square of a grid, or in one of the eight around it.
    """
    if crosses.sum() >= rules.notable_share * present.sum():
        return np.ones(len(people), np.bool_)
    lon, lat = (people[f"home_{axis}"].to_numpy() for axis in ("lon", "lat"))
    size = rules.edge_square_m / METRES_PER_MICRODEGREE / MICRODEGREES
    row = np.floor(lat / size)
    square, squares = pd.factorize(np.floor(lon / size) * _ROWS + row)
    counts = np.array([np.bincount(square, flags) for flags in (crosses, present)])
    counts = np.pad(counts, ((0, 0), (0, 1)))  # for -1, a square that holds nobody
    steps = (east * _ROWS + north for east in (-1, 0, 1) for north in (-1, 0, 1))
    index = pd.Index(squares)
    crossing, everybody = np.sum([counts[:, index.get_indexer(index + s)] for s in steps], axis=0)
    return np.asarray((crossing >= rules.notable_share * (everybody + rules.edge_people))[square])


class Evidence:
    """What the levels say of each person, read strictly (`clear`) or loosely (`probable`).

    `usual` flags the people whose phones are the measure. With None, it is a phone that
    reports all day.
    """

    def __init__(self, people: pd.DataFrame, usual: Bools | None, rules: Rules) -> None:
        self._rules = rules
        self._levels = levels = Levels.measure(people, usual, rules)
        self._work, self._night = levels.level(Part.WORK), levels.level(Part.NIGHT)
        self._free, self._sleep = levels.level(*FREE), levels.level(*SLEEPING)
        self._rest_night, rest_day = levels.level(Part.REST_NIGHT), levels.level(Part.REST_DAY)
        # Any one of these shows a home, so a phone that is off at night loses nothing.
        self._home = np.fmax(np.fmax(self._free, self._sleep), rest_day)
        # Absence by day must show against the rest days, and against the other hours.
        self._off_work = np.fmin(np.fmax(self._free, self._sleep), rest_day)

        commuter, returns = has(people, Status.COMMUTER), people["returns"].to_numpy()
        self._device = has(people, Status.STATIONARY_DEVICE)
        self._day_job = people["day_stay_h"].to_numpy() > rules.job_stay_h * levels.rate[Part.WORK]
        self._no_job = has(people, Status.NO_WORKPLACE) | self._device | (commuter & ~self._day_job)
        self._nights_only = returns & (self._night >= rules.absent_level)
        self._nights_only &= self._work < rules.absent_level * self._night

        self._commuter = commuter
        self._quiet_commuter = seen_at_both_ends(people, rules) & ~(self._sleep > 0)
        self._floor = self._faintest_home(usual)
        self._faint = (self._home < self._floor) & ~self._quiet_commuter & ~self._device

    def clear(self) -> Crossing:
        """Flag those whom no habit of a phone explains."""
        nobody = np.zeros_like(self._faint)
        return Crossing(self._in_by_day(), self._in_by_night(), self._out(), nobody)

    def probable(self) -> Crossing:
        """Flag also those who look much the same, but whom an unusual phone would explain."""
        clear, low = self.clear(), self._rules.away_level
        by_day = self._faint & self._day_job & ~(self._sleep >= low * self._work)
        by_night = self._nights_only & (self._free < self._floor) & ~self._device
        out = ~self._device & ~self._faint & (self._work < low * self._off_work)
        return Crossing(
            clear.in_by_day | by_day,
            clear.in_by_night | by_night,
            clear.out | (out & (self._no_job | self._commuter)),
            self._faint & self._no_job,
        )

    def spends_nights_here(self) -> Bools:
        """Flag those who are here in the evenings and on rest days, and work no nights outside."""
        levels = [self._levels.level(part) for part in FREE]
        at_home = np.fmin(*levels) >= self._rules.absent_level * np.fmax(self._work, self._home)
        return np.asarray(at_home & ~(self._no_job & self._out_by_night()))

    def _in_by_day(self) -> Bools:
        """A day job, and hardly a sight of them by night, in the evenings or on rest days."""
        absent = self._home < self._rules.absent_level * self._work
        enough = self._misses(self._work, *FREE, *SLEEPING)
        return np.asarray(self._day_job & ~self._quiet_commuter & absent & enough)

    def _in_by_night(self) -> Bools:
        """Here on working nights, but neither by day nor on most rest nights."""
        absent = self._free < self._rules.absent_level * self._night
        every_night = self._rest_night >= self._rules.steady_level * self._night
        enough = self._misses(self._night, Part.WORK, *FREE)
        return np.asarray(self._nights_only & absent & ~every_night & enough)

    def _out(self) -> Bools:
        """At home in their free time, but gone for the days, or the nights, of working days."""
        by_day = self._work < self._rules.absent_level * self._off_work
        by_day &= self._misses(self._off_work, Part.WORK)
        by_day &= ~(self._off_work < self._floor)  # or the phone may be quiet on every day
        gone = by_day | self._out_by_night()
        return np.asarray(self._no_job & ~(self._free < self._floor) & gone)

    def _out_by_night(self) -> Bools:
        absent = self._night < self._rules.absent_level * self._rest_night
        steady = self._rest_night >= self._rules.steady_level
        return np.asarray(absent & steady & self._misses(self._rest_night, Part.NIGHT))

    def _faintest_home(self, usual: Bools | None) -> float:
        """Give the level below which a home is not one, as the phones of this data set go."""
        real = self._home >= self._rules.away_level * self._work
        known = self._home[real & (usual is not None and usual)]
        faint = np.quantile(known, self._rules.faint_quantile) if len(known) else 1
        return float(self._rules.faint_share * faint)

    def _misses(self, level: Floats, *parts: Part) -> Bools:
        return self._levels.missing_h(level, *parts) >= self._rules.missing_h
