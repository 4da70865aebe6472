"""What simulated people do all day: their habits, and the trips that follow from them."""

from __future__ import annotations

import numpy as np
import pandas as pd

from commute.people.windows import DAY_S, HOUR_S
from commute.simulate import city
from commute.simulate.city import Points
from commute.simulate.diary import Diary, Legs, Place
from commute.simulate.people import SHIFTS
from commute.simulate.travel import MODES, Routes, choose_modes, plan_routes
from commute.support.arrays import Bools, Floats, Ints

REST_DAY_WORKER_SHARE = 0.15
HAUNTS_KM = (0.8, 2.0, 5.0)  # median distances from home of the places that a person returns to
ROVING_M, SIGHTSEEING_M = 4000, 2500
ROVING_STOPS = 5
MEAN_VISIT_DAYS = 2.5
LEAVING_SPREAD_MIN = 10  # from day to day, for the median person
# Chances for one person on one day.
ERRAND_ON_WORKING_DAY, ERRAND_ON_REST_DAY = 0.55, 0.7
OUT_DURING_WORK = 0.12
STOP_AFTER_WORK = 0.15
EVENING_OUT = 0.25
NIGHT_AWAY = 0.03
NEW_PLACE = 0.35  # that an outing goes to none of the haunts


class Routine:
    """The lives of a group of people of `make_people`, one day after another."""

    def __init__(self, rng: np.random.Generator, people: pd.DataFrame, days: int) -> None:
        n, self._rng = len(people), rng
        self.nocturnal, roving, visitor = (
            (people["kind"] == kind).to_numpy() for kind in ("night_shift", "roving", "visitor")
        )
        self.home = city.to_points(people["home_lon"].to_numpy(), people["home_lat"].to_numpy())
        work = city.to_points(people["work_lon"].to_numpy(), people["work_lat"].to_numpy())
        self._has_workplace = ~np.isnan(work)
        self.work: Points = np.where(self._has_workplace, work, self.home)
        self._haunts = np.stack([self.home + _offsets(rng, n, km) for km in HAUNTS_KM], axis=1)
        self._roam_m = np.select([roving, visitor], [ROVING_M, SIGHTSEEING_M], 0.0)

        modes = pd.Index(list(MODES)).get_indexer(people["mode"]).clip(0)
        commute_min = people["commute_min"].to_numpy()
        self._to_work = plan_routes(rng, self.home, self.work, modes).taking(commute_min)
        self._from_work = plan_routes(rng, self.work, self.home, modes).taking(commute_min)
        self._leaves_h = people["leaves_min"].to_numpy() / 60
        self._leaving_spread_h = LEAVING_SPREAD_MIN / 60 * rng.lognormal(0, 0.6, n)
        self._hours_there = people["hours_there"].to_numpy()

        attendance = people["shift"].map({name: s.attendance for name, s in SHIFTS.items()})
        self._on_working_day = np.select([visitor, roving], [1, 0.93], attendance.fillna(0))
        on_rest_day = np.where(roving | (rng.random(n) < REST_DAY_WORKER_SHARE), 0.5, 0.03)
        self._on_rest_day = np.where(visitor, 1, on_rest_day * (self._on_working_day > 0))
        self._first_day = visitor * rng.integers(0, days, n)
        nights = np.where(visitor, rng.geometric(1 / MEAN_VISIT_DAYS, n), days)
        self._last_day = self._first_day + nights - 1
        self._diary = Diary(self.home)

    def in_town(self, day: int) -> Bools:
        """Tell who is in the city on a day of the period."""
        return np.asarray((self._first_day <= day) & (day <= self._last_day))

    def next_day(self, working: bool) -> Legs:
        """Live through one more day, and give everybody's legs."""
        n = len(self.home)
        busy = self._rng.random(n) < (self._on_working_day if working else self._on_rest_day)
        errand = self._rng.random(n) < (ERRAND_ON_WORKING_DAY if working else ERRAND_ON_REST_DAY)
        self._go_to_work(np.flatnonzero(busy & self._has_workplace))
        self._roam(np.flatnonzero(busy & ~self._has_workplace))
        self._run_errand(np.flatnonzero(~busy & errand))
        self._spend_evening()
        return self._diary.turn_page()

    def _go_to_work(self, who: Ints) -> None:
        rng, n = self._rng, len(who)
        # Most days are near the usual time, and a few are far from it.
        leave_h = self._leaves_h[who] + self._leaving_spread_h[who] * rng.laplace(0, 0.7, n)
        self._follow(who, self._to_work[who], leave_h, Place.WORK)
        arrived_h = self._arrived_h(who)
        end_h = arrived_h + self._hours_there[who] * rng.lognormal(0, 0.07, n)

        out = rng.random(n) < OUT_DURING_WORK
        some, middle_h = who[out], (0.6 * arrived_h + 0.4 * end_h)[out]
        self._go(some, self.work[some] + _offsets(rng, len(some), 0.8), middle_h)
        self._go(some, self.work[some], self._after(some, 0.8), Place.WORK)

        stops = rng.random(n) < STOP_AFTER_WORK
        self._follow(who[~stops], self._from_work[who[~stops]], end_h[~stops], Place.HOME)
        some = who[stops]
        self._go(some, self._leisure(some), end_h[stops])
        self._go(some, self.home[some], self._after(some, 0.9), Place.HOME)

    def _roam(self, who: Ints) -> None:
        leave_h = self._rng.normal(8.3, 0.7, len(who))
        for _ in range(ROVING_STOPS):
            offsets = self._roam_m[who] * city.scatter(self._rng, len(who))
            self._go(who, self.home[who] + offsets, leave_h)
            leave_h = self._after(who, 1.2)
        self._go(who, self.home[who], leave_h, Place.HOME)

    def _run_errand(self, who: Ints) -> None:
        leave_h = self._rng.uniform(7.5, 15.5, len(who)) + 3 * self.nocturnal[who]
        self._go(who, self._leisure(who), leave_h)
        self._go(who, self.home[who], self._after(who, 2.2), Place.HOME)

    def _spend_evening(self) -> None:
        rng, n = self._rng, len(self.home)
        chance = rng.random(n)
        leave_h = np.maximum(self._diary.arrived_s / HOUR_S + 0.5, rng.uniform(17.5, 20, n))
        who = np.flatnonzero((chance < EVENING_OUT) & (leave_h < 22))
        self._go(who, self._leisure(who), leave_h[who])
        morning_h = DAY_S / HOUR_S + np.fmin(7, self._leaves_h[who] - 1)
        back_h = np.where(chance[who] < NIGHT_AWAY, morning_h, self._after(who, 1.6))
        self._go(who, self.home[who], back_h, Place.HOME)

    def _go(self, who: Ints, to: Points, leave_h: Floats, place: Place = Place.ELSEWHERE) -> None:
        """Make a trip that is no habit, by whatever mode suits it."""
        origins = self._diary.position[who]
        modes = choose_modes(self._rng, origins, to, by_metro=False)
        self._follow(who, plan_routes(self._rng, origins, to, modes), leave_h, place)

    def _follow(self, who: Ints, routes: Routes, leave_h: Floats, place: Place) -> None:
        seconds = 60 * routes.on_one_day(self._rng)
        self._diary.add_trips(who, leave_h * HOUR_S, routes.points, seconds, place)

    def _arrived_h(self, who: Ints) -> Floats:
        return np.asarray(self._diary.arrived_s[who] / HOUR_S)

    def _after(self, who: Ints, mean_stay_h: float) -> Floats:
        return self._arrived_h(who) + self._rng.gamma(2, mean_stay_h / 2, len(who))

    def _leisure(self, who: Ints) -> Points:
        rng, n = self._rng, len(who)
        haunt = self._haunts[who, rng.integers(0, len(HAUNTS_KM), n)]
        return np.where(rng.random(n) < NEW_PLACE, self.home[who] + _offsets(rng, n, 3.0), haunt)


def _offsets(rng: np.random.Generator, n: int, median_km: float) -> Points:
    log_offset = rng.normal(0, 0.6, n) + 2j * np.pi * rng.random(n)
    return np.asarray(median_km * 1000 * np.exp(log_offset))
