"""Simulated phone records, as a stream in time order or in user order.

People are simulated in groups, each with its own random stream, one day at a time. Both orders
therefore hold the same records.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator

import holidays
import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from commute.people.windows import DAY_S, HOUR_S, day_number
from commute.simulate import city
from commute.simulate.phones import Phones
from commute.simulate.routine import Habits, Outing, draw_habits, plan_day
from commute.simulate.towers import network
from commute.support.arrays import Floats, Ints
from commute.support.progress import Progress, silent
from commute.support.stopping import stop_if_asked

# A Monday. Days 18 to 20 are the Qingming holiday, and day 21 is a make-up Sunday.
FIRST_DAY = dt.date(2024, 3, 18)

_STAGE = "Simulating Hangzhou"
_GROUP_PEOPLE = 4096
_GROUP_PERSON_DAYS = 120_000  # bounds a group's records, however long the period
_TOWER_DRAWS = 16  # kept for each home and workplace; a record there takes one of them
_FRAME_ROWS = 500_000


def make_records(people: pd.DataFrame, days: int, seed: int) -> pl.DataFrame:
    """Simulate the records of `people` (see `make_people`), person by person, in rising time.

    The columns are `user_id`, `timestamp` on the city's clock, the serving tower's WGS-84 `lon`
    and `lat`, and `trigger` (passive or active). The period starts on `FIRST_DAY`.
    """
    return pl.concat(in_user_order(people, days, seed))


def in_user_order(
    people: pd.DataFrame, days: int, seed: int, progress: Progress = silent
) -> Iterator[pl.DataFrame]:
    """Stream the records, a group of people at a time."""
    ids, groups = pl.Series(people["user_id"]), _groups(people, days, seed)
    advance = progress(_STAGE, len(groups))
    for group in groups:
        yield from _frames(pl.concat(group).sort("person", maintain_order=True), ids)
        advance(1)
        stop_if_asked()


def in_time_order(
    people: pd.DataFrame, days: int, seed: int, progress: Progress = silent
) -> Iterator[pl.DataFrame]:
    """Stream the records, a day at a time."""
    ids, groups = pl.Series(people["user_id"]), _groups(people, days, seed)
    advance = progress(_STAGE, days)
    for day in zip(*groups, strict=True):
        yield from _frames(pl.concat(day).sort("second", maintain_order=True), ids)
        advance(1)
        stop_if_asked()


def _groups(people: pd.DataFrame, days: int, seed: int) -> list[Iterator[pl.DataFrame]]:
    calendar = holidays.country_holidays("CN")
    working = [calendar.is_working_day(FIRST_DAY + dt.timedelta(day)) for day in range(days)]
    size = min(_GROUP_PEOPLE, _GROUP_PERSON_DAYS // days)
    return [
        _live(np.random.default_rng([seed, 1, first]), people[first : first + size], first, working)
        for first in range(0, len(people), size)
    ]


def _live(
    rng: np.random.Generator, people: pd.DataFrame, first_person: int, working: list[bool]
) -> Iterator[pl.DataFrame]:
    """Live one group through the period, and give each day's records as compact numbers."""
    habits = draw_habits(rng, people, len(working))
    phones = Phones(rng, habits.nocturnal)
    usual = np.zeros((len(people), 2, _TOWER_DRAWS), np.uint16)
    usual[:, 0] = network().serving(rng, habits.home, _TOWER_DRAWS)
    works = habits.has_workplace
    usual[works, 1] = network().serving(rng, habits.base[works], _TOWER_DRAWS)

    def records(day: int, outings: list[Outing]) -> pl.DataFrame:
        person, second, active = phones.next_day()
        in_town = ((habits.first_day <= day) & (day <= habits.last_day))[person]
        person, second, active = person[in_town], second[in_town], active[in_town]
        return pl.DataFrame(
            {
                "person": (first_person + person).astype(np.uint32),
                "second": (day * DAY_S + second).astype(np.uint32),
                "tower": _towers(rng, habits, usual, outings, person, second / HOUR_S),
                "active": active,
            }
        )

    today = plan_day(rng, habits, working=False)
    for day, is_working in enumerate(working):
        yesterday, today = today, plan_day(rng, habits, is_working)
        yield records(day, [*(outing.a_day_later() for outing in yesterday), *today])


def _towers(
    rng: np.random.Generator,
    habits: Habits,
    usual: NDArray[np.uint16],
    outings: list[Outing],
    person: Ints,
    hour: Floats,
) -> NDArray[np.uint16]:
    """Find each record's tower: one of those usual at home or at work, or one along the way."""
    draw = rng.integers(0, _TOWER_DRAWS, len(person))
    tower: NDArray[np.uint16] = usual[person, 0, draw]
    for outing in outings:
        out = np.flatnonzero((outing.leave_h[person] <= hour) & (hour < outing.back_h[person]))
        who = person[out]
        from_home_h = np.minimum(hour[out] - outing.leave_h[who], outing.back_h[who] - hour[out])
        way = np.minimum(from_home_h / outing.travel_h[who], 1)
        at_work = (way == 1) & outing.to_work[who]
        tower[out[at_work]] = usual[who[at_work], 1, draw[out[at_work]]]

        out, who, way = out[~at_work], who[~at_work], way[~at_work]
        place = outing.place[who] + outing.roam_m[who] * city.scatter(rng, len(who))
        position = habits.home[who] + way * (place - habits.home[who])
        tower[out] = network().serving(rng, position, 1)[:, 0]
    return tower


def _frames(records: pl.DataFrame, ids: pl.Series) -> Iterator[pl.DataFrame]:
    """Spell compact records out, a slice at a time."""
    towers = network()
    start_s = day_number(FIRST_DAY) * DAY_S
    for first in range(0, max(len(records), 1), _FRAME_ROWS):
        yield records.slice(first, _FRAME_ROWS).select(
            user_id=pl.lit(ids).gather("person"),
            timestamp=((pl.col("second").cast(pl.Int64) + start_s) * 1000).cast(pl.Datetime("ms")),
            lon=pl.lit(towers.lon).gather("tower"),
            lat=pl.lit(towers.lat).gather("tower"),
            trigger=pl.when("active").then(pl.lit("active")).otherwise(pl.lit("passive")),
        )
