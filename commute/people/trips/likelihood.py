"""How well each usual duration explains a commuter's trips.

The sums over the hour of leaving have closed forms. The loops over durations are in single
precision and call no library function, so that the processor runs eight durations at once.
"""

from typing import Any

import numpy as np
from numpy import float32 as f4
from numpy.typing import NDArray

from commute.people.trips.find import Trips
from commute.people.trips.habits import Habits
from commute.people.trips.rules import Rules
from commute.support.compiled import compiled

# The steps are under a minute for the shortest trips, and 7% for the longest.
DURATIONS_MIN = np.geomspace(1 + 10, 240 + 10, 48) - 10
_ONE, _TWO = f4(1), f4(2)

Array = NDArray[Any]


def moving_min(duration_min: Array, metres: Array, rules: Rules) -> Array:
    """Give the part of a door-to-door time in which the person makes even progress."""
    ends = np.minimum(2 * rules.ends_m / metres, 0.9)
    still_min = (rules.ends_min - ends * duration_min) / (1 - ends)
    still_min = np.maximum(still_min, rules.least_still_min)
    return np.asarray(duration_min - np.minimum(still_min, rules.most_still_share * duration_min))


def weigh_durations(
    found: Trips, habits: Habits, min_per_km: float, rules: Rules
) -> NDArray[np.float32]:
    """Give the log-likelihood of each of `DURATIONS_MIN` for each commuter. The best has 0."""
    chance = np.ones((len(found.ways), len(DURATIONS_MIN)))
    durations = DURATIONS_MIN.astype(f4)
    moving = moving_min(durations, np.c_[found.ways["metres"]], rules)
    grid = moving, moving ** f4(-1 / 3), durations ** f4(-1 / 3)
    _weigh(*found, habits, grid, min_per_km / 1000, rules, np.empty_like(durations), chance)
    return np.asarray(np.log(chance / chance.max(axis=1, keepdims=True)), f4)


@compiled
def _weigh(
    ways: Array,
    trips: Array,
    habits: Habits,
    grid: tuple[Array, Array, Array],
    min_per_m: float,
    rules: Rules,
    fit: Array,
    chances: Array,
) -> None:
    for person in range(len(ways)):
        way, chance, moving, roots = ways[person], chances[person], grid[0][person], grid[1][person]
        habit = habits.progress[person], habits.passes_min[person]
        for day in range(way["trips"]):
            trip = trips[person, day]
            if trip["timed"]:
                _fit_timed(trip, grid[2], rules, fit)
            elif not way["open_m"]:
                continue
            else:
                if trip["sightings"]:
                    _fit_seen(way, trip, moving, roots, min_per_m, rules, fit)
                else:
                    _fit_unseen(way, trip, moving, min_per_m, rules, fit)
                _keep_habit(way, trip, moving, habit, rules, fit)
            odd = f4(rules.odd_share * fit.sum() / len(fit) + 1e-9)
            for k in range(len(fit)):
                chance[k] *= fit[k] + odd


@compiled
def _fit_timed(trip: Any, roots: Array, rules: Rules, fit: Array) -> None:
    """Stays give the day's time itself.

    Cube roots make a gamma law normal. Its best fit is the mean, even if the spread is misjudged.
    """
    today_min = max(trip["work_min"] - trip["home_min"], 1.0)
    root, sharpness = f4(today_min ** (1 / 3)), f4(3 / rules.daily_share)
    for k in range(len(fit)):
        fit[k] = _bell((root * roots[k] - _ONE) * sharpness)


@compiled
def _fit_unseen(
    way: Any, trip: Any, moving: Array, min_per_m: float, rules: Rules, fit: Array
) -> None:
    """The open way fits between two records, and the minutes to spare are the ways to fit it.

    Moving may have caused either record, which then marks the very start or end of the trip.
    """
    gap_min, share = trip["work_min"] - trip["home_min"], way["open_m"] / way["metres"]
    leaving, arriving = _caused_at_ends(way, trip, min_per_m)
    spread = f4(np.sqrt(rules.daily_share**2 + 2 * _scatter(way) ** 2))
    for k in range(len(fit)):
        open_min = moving[k] * share
        sd = spread * open_min + _ONE
        z = (gap_min - open_min) / sd
        spare = sd * max(z * _below(z) + _bell(z), f4(0))
        both = _bell(z - (moving[k] - open_min) / _TWO / sd) / sd
        fit[k] = spare + (leaving + arriving) * _below(z) + leaving * arriving * both


@compiled
def _fit_seen(
    way: Any, trip: Any, moving: Array, roots: Array, min_per_m: float, rules: Rules, fit: Array
) -> None:
    """Two sightings give the day's pace, and the ends of the way must fit before and after them.

    A slower trip is sighted more often by the clock or by calls, but not by events of moving.
    """
    before, after = trip["first_progress"], _ONE - trip["last_progress"]
    between, twice = _ONE - before - after, trip["sightings"] == 2
    share, scatter2 = way["open_m"] / way["metres"], _scatter(way) ** 2
    daily2, wobble2 = rules.daily_share**2, 4 * rules.wobble_share**2
    paced_min = gain = 0.0
    if twice and between > 0:
        paced_min = (trip["last_min"] - trip["first_min"]) / between
        error2 = (2 * scatter2 + wobble2 * between * (1 - between)) / between**2
        gain = daily2 / (daily2 + error2)
    root, sharpness = f4((paced_min / share) ** (1 / 3)), f4(3 * np.sqrt(gain / daily2))
    unknown2 = daily2 * (1 - gain)
    head_spread = f4(np.sqrt(unknown2 * before**2 + scatter2 + wobble2 * before * (1 - before)))
    tail_spread = f4(np.sqrt(unknown2 * after**2 + scatter2 + wobble2 * after * (1 - after)))
    head_min, tail_min = trip["first_min"] - trip["home_min"], trip["work_min"] - trip["last_min"]
    home_half, work_half = (
        way["home_m"] / way["open_m"] / _TWO,
        way["work_m"] / way["open_m"] / _TWO,
    )
    leaving, arriving = _caused_at_ends(way, trip, min_per_m)
    first_caused = f4(0 if trip["first_beat"] else min_per_m * way["open_m"])
    last_caused = f4(0 if trip["last_beat"] else min_per_m * way["open_m"])
    for k in range(len(fit)):
        usual = moving[k] * share
        today = usual + f4(gain) * (f4(paced_min) - usual)
        first, last = today + first_caused, today + last_caused
        pace = _bell((root * roots[k] - _ONE) * sharpness) * first * (last if twice else _ONE)
        today += f4(unknown2) * usual * usual * (_ONE / first + f4(twice) / last)
        head = _fits(head_min - before * today, head_spread * usual, leaving, home_half * usual)
        tail = _fits(tail_min - after * today, tail_spread * usual, arriving, work_half * usual)
        fit[k] = pace * head * tail


@compiled
def _keep_habit(
    way: Any, trip: Any, moving: Array, habit: tuple[f4, f4], rules: Rules, fit: Array
) -> None:
    """Weigh by how usual the hours are at which the trip can have been made."""
    seen, sharpness = trip["sightings"] > 0, f4(1 / rules.habit_min)
    gap_min = f4(0) if seen else trip["work_min"] - trip["home_min"]
    minute = trip["first_min"] if seen else trip["home_min"] + gap_min / _TWO
    metres = way["home_m"] + (trip["first_progress"] if seen else f4(0.5)) * way["open_m"]
    late_min, ahead = minute - habit[1], metres / way["metres"] - habit[0]
    share = way["open_m"] / way["metres"]
    odd = f4(rules.odd_hour_share * rules.habit_min / (rules.before_min + rules.after_min))
    for k in range(len(fit)):
        z = (late_min - ahead * moving[k]) * sharpness
        half = max((gap_min - moving[k] * share) * sharpness / _TWO, f4(0.25))
        fit[k] *= (_below(z + half) - _below(z - half)) / (_TWO * half) + odd


@compiled
def _fits(spare_min: f4, sd_min: f4, caused_min: f4, in_reach_min: f4) -> f4:
    """Weigh a record at an anchor: made at rest with time to spare, or caused within the reach."""
    sharpness = _ONE / (sd_min + f4(0.5))
    caused = caused_min * sharpness * _bell((spare_min - in_reach_min) * sharpness)
    return _below(spare_min * sharpness) + caused


@compiled
def _caused_at_ends(way: Any, trip: Any, min_per_m: float) -> tuple[f4, f4]:
    """Give the minutes of rest that make as many records as crossing each reach does."""
    return (
        f4(0 if trip["home_beat"] else min_per_m * way["home_m"]),
        f4(0 if trip["work_beat"] else min_per_m * way["work_m"]),
    )


@compiled
def _scatter(way: Any) -> float:
    """Give a position's error as a share of the open way. A reach is about two errors."""
    return float((way["home_m"] + way["work_m"]) / 4 / way["open_m"])


@compiled
def _bell(z: f4) -> f4:
    """Give nearly the normal density, with longer tails."""
    x = _ONE + z * z * f4(1 / 32)
    x *= x
    x *= x
    x *= x
    return f4(0.3896) / (x * x)


@compiled
def _below(z: f4) -> f4:
    """Give the normal distribution function (Abramowitz and Stegun, 26.2.18)."""
    a = abs(z)
    x = _ONE + a * (f4(0.196854) + a * (f4(0.115194) + a * (f4(0.000344) + a * f4(0.019527))))
    x *= x
    tail = f4(0.5) / (x * x)
    return tail if z < 0 else _ONE - tail
