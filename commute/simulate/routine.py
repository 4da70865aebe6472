"""What simulated people do all day: their habits, and the outings that follow from them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from commute.simulate import city
from commute.simulate.city import Points
from commute.support.arrays import Bools, Floats

PART_TIME_SHARE = 0.08
REST_DAY_WORKER_SHARE = 0.15
HAUNTS_KM = (0.8, 2.0, 5.0)  # median distances from home of the places that a person returns to
ROVING_M, SIGHTSEEING_M = 4000, 2500
MEAN_VISIT_DAYS = 2.5
# Chances for one person on one day.
ERRAND_ON_WORKING_DAY, ERRAND_ON_REST_DAY = 0.55, 0.7
EVENING_OUT = 0.25
NIGHT_AWAY = 0.03
NEW_PLACE = 0.35  # that an outing goes to none of the haunts


@dataclass(frozen=True)
class Habits:
    """What stays the same for each person through the period."""

    home: Points
    base: Points  # the workplace, or the middle of the area that the person roams
    roam_m: Floats
    has_workplace: Bools
    nocturnal: Bools
    haunts: Points  # one row a person
    start_h: Floats
    length_h: Floats
    on_working_day: Floats  # the chance of going to the base
    on_rest_day: Floats
    first_day: NDArray[np.int64]
    last_day: NDArray[np.int64]


@dataclass(frozen=True)
class Outing:
    """One trip from home and back for each person, in hours from midnight. NaN is no trip."""

    leave_h: Floats
    back_h: Floats
    travel_h: Floats
    place: Points
    roam_m: Floats
    to_work: Bools

    def a_day_later(self) -> Outing:
        """Give the same trip on the next day's clock, where a night shift ends."""
        return replace(self, leave_h=self.leave_h - 24, back_h=self.back_h - 24)


def draw_habits(rng: np.random.Generator, people: pd.DataFrame, days: int) -> Habits:
    """Give habits to people of `make_people`."""
    n = len(people)
    nocturnal, roving, visitor, at_home = (
        (people["kind"] == kind).to_numpy()
        for kind in ("night_shift", "roving", "visitor", "at_home")
    )
    home = city.to_points(people["home_lon"].to_numpy(), people["home_lat"].to_numpy())
    work = city.to_points(people["work_lon"].to_numpy(), people["work_lat"].to_numpy())
    has_workplace = ~np.isnan(work)
    part_time = rng.random(n) < PART_TIME_SHARE
    on_rest_day = np.where(roving | (rng.random(n) < REST_DAY_WORKER_SHARE), 0.5, 0.03)
    arrival = rng.integers(0, days, n)
    return Habits(
        home=home,
        base=np.where(has_workplace, work, home),
        roam_m=np.select([roving, visitor], [ROVING_M, SIGHTSEEING_M], 0.0),
        has_workplace=has_workplace,
        nocturnal=nocturnal,
        haunts=np.stack([home + _offsets(rng, n, km) for km in HAUNTS_KM], axis=1),
        start_h=np.where(nocturnal, 21.0, 8.6) + rng.normal(0, 0.7, n),
        length_h=np.where(part_time, 5.5, 9.3) + rng.normal(0, 0.8, n),
        on_working_day=np.select([at_home, visitor, part_time], [0, 1, 0.6], 0.93),
        on_rest_day=np.select([at_home, visitor], [0, 1], on_rest_day),
        first_day=np.where(visitor, arrival, 0),
        last_day=np.where(visitor, arrival + rng.geometric(1 / MEAN_VISIT_DAYS, n) - 1, days),
    )


def plan_day(rng: np.random.Generator, habits: Habits, working: bool) -> tuple[Outing, Outing]:
    """Plan the main outing of the day, to work or on an errand, and that of the evening."""
    n = len(habits.home)
    to_base = rng.random(n) < (habits.on_working_day if working else habits.on_rest_day)
    errand = rng.random(n) < (ERRAND_ON_WORKING_DAY if working else ERRAND_ON_REST_DAY)
    errand_h = np.where(errand, rng.uniform(8, 16, n) + 3 * habits.nocturnal, np.nan)
    place = np.where(to_base, habits.base, _leisure(rng, habits))
    arrive_h = np.where(to_base, habits.start_h + rng.normal(0, 0.25, n), errand_h)
    stay_h = np.where(to_base, habits.length_h + rng.normal(0, 0.6, n), rng.gamma(2, 1.1, n))
    travel_h = _travel_h(habits.home, place)
    main = Outing(
        leave_h=arrive_h - travel_h,
        back_h=arrive_h + stay_h + travel_h,
        travel_h=travel_h,
        place=place,
        roam_m=habits.roam_m * to_base,
        to_work=to_base & habits.has_workplace,
    )
    return main, _plan_evening(rng, habits, main.back_h)


def _plan_evening(rng: np.random.Generator, habits: Habits, free_from_h: Floats) -> Outing:
    n = len(habits.home)
    chance = rng.random(n)
    place = _leisure(rng, habits)
    travel_h = _travel_h(habits.home, place)
    leave_h = np.fmax(free_from_h, rng.uniform(17.5, 20, n))
    leave_h[(chance >= EVENING_OUT) | (leave_h > 22)] = np.nan
    back_h = leave_h + 2 * travel_h + rng.gamma(2, 0.8, n)
    back_h[chance < NIGHT_AWAY] = 24 + 7
    return Outing(leave_h, back_h, travel_h, place, np.zeros(n), np.zeros(n, bool))


def _leisure(rng: np.random.Generator, habits: Habits) -> Points:
    n = len(habits.home)
    haunt = habits.haunts[np.arange(n), rng.integers(0, len(HAUNTS_KM), n)]
    return np.where(rng.random(n) < NEW_PLACE, habits.home + _offsets(rng, n, 3.0), haunt)


def _offsets(rng: np.random.Generator, n: int, median_km: float) -> Points:
    log_offset = rng.normal(0, 0.6, n) + 2j * np.pi * rng.random(n)
    return np.asarray(median_km * 1000 * np.exp(log_offset))


def _travel_h(home: Points, place: Points) -> Floats:
    """Give the time from door to door: 27 minutes for 5 km, and 53 for 20 km."""
    return np.asarray(0.2 * np.sqrt(abs(place - home) / 1000 + 0.1))
