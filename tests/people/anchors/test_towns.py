"""Hand-made towns: exact positions and one regular schedule, where every answer is obvious."""

import datetime as dt
from typing import NamedTuple

import numpy as np
import pytest

from commute.people.anchors.find import find_anchors
from commute.people.anchors.settle import settle
from commute.people.calendar import Calendar
from commute.people.windows import SLEEP, WORK
from commute.quality.coverage import coverage

MONDAY = dt.date(2018, 3, 5)
HOME, SHOP, COTTAGE = (120.1, 30.2), (120.05, 30.2), (119.8, 30.0)
METRES_PER_DEGREE = 111_195


class Town(NamedTuple):
    clock: np.ndarray  # the hours of the day at which everybody has a record
    days: np.ndarray  # with records, counted from a Monday
    office: tuple[float, float]  # the hours at which a day job begins and ends

    @property
    def times(self):
        return (24 * self.days[:, None] + self.clock).ravel()


def by_day(clock):
    return (clock >= 9) & (clock < 17)


def by_night(clock):
    return (clock >= 23) | (clock < 6)


def draw_town(rng):
    """Draw evenly spaced records at any phase, any whole hours, or hours in the windows alone."""
    while True:
        n, kind = rng.choice([2, 2, 3, 3, 4, 5, 6, 8, 12, 24, 48]), rng.integers(4)
        clock = (np.arange(n) + rng.integers(12) / 12) * 24 / n
        if kind % 2 and n < 24:
            clock = np.sort(rng.choice(24, n, replace=False)) + rng.choice([0, 0.5])
        if kind > 1:
            clock = clock[by_day(clock) | by_night(clock)]
        days = rng.choice([0, 0, 0, 2, 4, 5]) + np.arange(
            rng.choice([1, 2, 3, rng.integers(4, 31)])
        )
        days = days[days % 7 < rng.choice([5, 7, 7])]
        office = [(9, 17), (8, 18), (8.5, 17.5)][rng.integers(3)]
        at_home = (clock < office[0]) | (clock >= office[1])
        if (days % 7 < 5).any() and by_day(clock).any() and at_home.any():
            return Town(clock, days, office)


def draw_people(town, rng):
    """Yield each life that the town's records show beyond doubt, with its status and workplace."""
    times, clock, days = town.times, town.times % 24, town.times // 24
    night_of = (times - 12) // 24
    rest_nights = by_night(clock) & (night_of % 7 >= 5) & (times > 24 * town.days[0] + 12)
    at_office = (days % 7 < 5) & (clock >= town.office[0]) & (clock < town.office[1])
    on_shift = (night_of % 7 < 5) & ((clock >= 22) | (clock < 6))
    away = (times % 168 >= 5 * 24 + 9) & (times % 168 < 6 * 24 + 17)
    overlaps = (at_office & ~by_day(clock)).any() and not by_night(clock).any()

    def life(*stays):
        xy = np.tile(HOME, (len(times), 1))
        for when, where in stays:
            xy[when] = where
        return list(zip(times, *xy.T, strict=True))

    if len(town.days) < 12:
        yield "still", life(), "no_workplace", None
    if len(town.days) >= 7:
        outing = (days % 7 == 2) & (days // 7 % 2 == 0) & np.isclose(clock, clock[by_day(clock)][0])
        yield "shopper", life((outing, SHOP)), "no_workplace", None
    for metres in (300, 600, rng.uniform(1000, 8000), rng.uniform(8000, 30_000)):
        job = (HOME[0], round(HOME[1] + metres / METRES_PER_DEGREE, 6))
        if metres < 8000 and overlaps and len(town.days) < 4:
            continue  # so few records may be those of two towers of one place
        yield "commuter", life((at_office, job)), "commuter", job
        if len(town.days) >= 14 and by_night(clock).any():
            yield "weekender", life((at_office, job), (away, COTTAGE)), "commuter", job
            yield "part-timer", life((at_office & (days % 7 % 2 == 0), job)), "commuter", job
        if by_night(clock).any() and (days % 7 < 5).mean() > 1 / 2:
            daily = (clock >= town.office[0]) & (clock < town.office[1])
            yield "no day off", life((daily, job)), "commuter", job
        waking = town.clock[(town.clock >= 6) & (town.clock < 22)]
        night_off = len(town.days) >= 7 and rest_nights.any() and (days % 7 >= 5).any()
        long_day = len(town.days) >= 3 and np.ptp(waking) >= 13.5 and (days % 7 < 5).all()
        night_hours = by_night(np.unique(town.clock // 1)).sum()
        if (night_off and night_hours >= 3) or (long_day and night_hours >= 5):
            yield "night worker", life((on_shift, job)), "night_shift", job


def mistakes(diary, seed):
    """Study one town, with some of its kinds of people left out, and list who is wrong."""
    rng = np.random.default_rng(seed)
    town = draw_town(rng)
    people = list(draw_people(town, rng))
    kinds = sorted({kind for kind, *_ in people})
    kept = rng.choice(kinds, rng.choice([1, 2, 20]))
    people = [person for person in people if person[0] in kept]

    n_days, first = np.ptp(town.days) + 1, int(town.days[0])
    plain = diary.calendar(n_days, MONDAY + dt.timedelta(first), timezone="UTC")
    seen = np.zeros((n_days, 24), int)
    seen[np.ix_(town.days - first, town.clock.astype(int))] = len(people)
    covered, _ = coverage(seen, plain.working, range(plain.first_day, plain.first_day + n_days), [])
    calendar = Calendar(plain.first_day, plain.working, covered)
    found = find_anchors(diary.tracks([person[1] for person in people]), calendar, WORK, SLEEP)
    table = settle(found, calendar)[0].fillna({"work_lon": 0, "work_lat": 0})
    return [
        (kind, job, row, town)
        for (kind, _, status, job), row in zip(people, table.to_numpy().tolist(), strict=True)
        if row != [status, *HOME, *(job or (0, 0))]
    ]


@pytest.mark.parametrize("first_seed", range(0, 300, 50))
def test_everybody_gets_the_obvious_answer(diary, first_seed):
    for seed in range(first_seed, first_seed + 50):
        assert mistakes(diary, seed) == []
