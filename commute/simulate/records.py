"""Simulated phone records, as a stream in time order or in user order, or as a vendor's stays.

People are simulated in groups, each with its own random streams, one day at a time. Both orders
therefore hold the same records, and people live the same lives on every network.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator

import holidays
import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from commute.people.windows import DAY_S, day_number
from commute.simulate.diary import Legs, Place
from commute.simulate.phones import TRIGGERS, Phones, Signalling, signalling
from commute.simulate.routine import Routine
from commute.simulate.towers import towers
from commute.support.arrays import Bools, Ints
from commute.support.progress import Progress, silent
from commute.support.stopping import stop_if_asked

# A Monday. Days 18 to 20 are the Qingming holiday, and day 21 is a make-up Sunday.
FIRST_DAY = dt.date(2024, 3, 18)
SHORTEST_STAY_S = 30 * 60
STAY_REACH_S = 30 * 60  # the most by which a stay reaches beyond its first or last record

_STAGE = "Simulating Hangzhou"
_GROUP_PEOPLE = 4096
_GROUP_PERSON_DAYS = 120_000  # bounds a group's records, however long the period
_TOWER_DRAWS = 16  # kept for each home and workplace; a record there takes one of them
_FRAME_ROWS = 500_000


def make_records(
    people: pd.DataFrame,
    days: int,
    seed: int,
    *,
    network: str | Signalling = "gsm",
    start: dt.date = FIRST_DAY,
) -> pl.DataFrame:
    """Simulate the records of `people` (see `make_people`), person by person, in rising time.

    The columns are `user_id`, `timestamp` on the city's clock, the serving tower's WGS-84 `lon`
    and `lat`, and `trigger` (one of `TRIGGERS`). `network` may be a name in `NETWORKS`.
    """
    return pl.concat(in_user_order(people, days, seed, network=network, start=start))


def make_stays(
    people: pd.DataFrame,
    days: int,
    seed: int,
    *,
    network: str | Signalling = "lte",
    start: dt.date = FIRST_DAY,
) -> pl.DataFrame:
    """Simulate the stays that a vendor makes of the records of `make_records`.

    The columns are `user_id`, `start_time`, `end_time`, and the mean `lon` and `lat` of the
    stay's records. A stay starts and ends halfway to the neighbouring record.
    """
    return pl.concat(as_stays(people, days, seed, network=network, start=start))


def in_user_order(
    people: pd.DataFrame,
    days: int,
    seed: int,
    progress: Progress = silent,
    *,
    network: str | Signalling = "gsm",
    start: dt.date = FIRST_DAY,
) -> Iterator[pl.DataFrame]:
    """Stream the records, a group of people at a time."""
    ids = pl.Series(people["user_id"])
    for records in _by_group(_groups(people, days, seed, network, start), progress):
        yield from _frames(records, ids, start)


def in_time_order(
    people: pd.DataFrame,
    days: int,
    seed: int,
    progress: Progress = silent,
    *,
    network: str | Signalling = "gsm",
    start: dt.date = FIRST_DAY,
) -> Iterator[pl.DataFrame]:
    """Stream the records, a day at a time."""
    ids, advance = pl.Series(people["user_id"]), progress(_STAGE, days)
    for day in zip(*_groups(people, days, seed, network, start), strict=True):
        yield from _frames(pl.concat(day).sort("second", maintain_order=True), ids, start)
        advance(1)
        stop_if_asked()


def as_stays(
    people: pd.DataFrame,
    days: int,
    seed: int,
    progress: Progress = silent,
    *,
    network: str | Signalling = "lte",
    start: dt.date = FIRST_DAY,
) -> Iterator[pl.DataFrame]:
    """Stream the stays, a group of people at a time."""
    ids, second = pl.Series(people["user_id"]), pl.col("second").cast(pl.Int64)
    before_s, after_s = (
        (second.diff(step).over("person").abs() // 2).clip(0, STAY_REACH_S).fill_null(0)
        for step in (1, -1)
    )
    for records in _by_group(_groups(people, days, seed, network, start), progress):
        yield (
            records.with_columns(*_position(), first=second - before_s, last=second + after_s)
            .drop_nulls("arrived")
            .group_by("person", "arrived", maintain_order=True)
            .agg(pl.min("first"), pl.max("last"), pl.mean("lon", "lat").round(6))
            .filter(pl.col("last") - pl.col("first") >= SHORTEST_STAY_S)
            .select(
                pl.lit(ids).gather("person").alias("user_id"),
                _time("first", start).alias("start_time"),
                _time("last", start).alias("end_time"),
                "lon",
                "lat",
            )
        )


def _groups(
    people: pd.DataFrame, days: int, seed: int, network: str | Signalling, start: dt.date
) -> list[Iterator[pl.DataFrame]]:
    calendar = holidays.country_holidays("CN")
    working = [calendar.is_working_day(start + dt.timedelta(day)) for day in range(days)]
    size = min(_GROUP_PEOPLE, _GROUP_PERSON_DAYS // days)
    return [
        _live(people[first : first + size], first, seed, working, signalling(network))
        for first in range(0, len(people), size)
    ]


def _by_group(groups: list[Iterator[pl.DataFrame]], progress: Progress) -> Iterator[pl.DataFrame]:
    advance = progress(_STAGE, len(groups))
    for group in groups:
        yield pl.concat(group).sort("person", maintain_order=True)
        advance(1)
        stop_if_asked()


def _live(
    people: pd.DataFrame, first_person: int, seed: int, working: list[bool], network: Signalling
) -> Iterator[pl.DataFrame]:
    """Live one group through the period, and give each day's records as compact numbers."""
    life_rng, rng = np.random.default_rng([seed, 1, first_person]).spawn(2)
    routine = Routine(life_rng, people, len(working))
    phones = Phones(rng, routine.nocturnal, network)
    anchors = (routine.home, routine.work)  # in the order of `Place`
    usual = np.stack([towers().serving(rng, places, _TOWER_DRAWS) for places in anchors], axis=1)
    camping = network.camping ** rng.lognormal(-0.1, 0.7, len(people))

    def records(day: int, legs: Legs) -> pl.DataFrame:
        person, second, trigger = phones.next_day(legs)
        in_town = routine.in_town(day)[person]
        person, second, trigger = person[in_town], second[in_town], trigger[in_town]
        leg = legs.find(person, second)
        at_rest = legs.place[leg] != Place.ON_THE_WAY
        # A phone that is handed over, or changes area, cannot also keep its tower.
        camps = at_rest & (trigger <= TRIGGERS.index("active"))
        camps &= (np.diff(leg, prepend=-1) == 0) & (rng.random(len(leg)) < camping[person])
        arrived = (day * DAY_S + legs.start_s[leg]).astype(np.int32)
        return pl.DataFrame(
            {
                "person": (first_person + person).astype(np.uint32),
                "second": (day * DAY_S + second).astype(np.uint32),
                "tower": _serving(rng, usual, legs, leg, second, camps),
                "trigger": trigger.astype(np.uint8),
                "arrived": arrived,
            }
        ).with_columns(pl.when(pl.Series(at_rest)).then("arrived"))

    routine.next_day(working=False)  # so that the first night is like any other
    for day, is_working in enumerate(working):
        yield records(day, routine.next_day(is_working))


def _serving(
    rng: np.random.Generator,
    usual: NDArray[np.uint16],
    legs: Legs,
    leg: Ints,
    second: Ints,
    camps: Bools,
) -> NDArray[np.uint16]:
    """Find each record's tower: the last one again, one usual at the place, or one near by."""
    leg, second = leg[~camps], second[~camps]
    place, draw = legs.place[leg], rng.integers(0, _TOWER_DRAWS, len(leg))
    tower: NDArray[np.uint16] = usual[legs.person[leg], place.clip(max=Place.WORK), draw]
    away = place > Place.WORK
    tower[away] = towers().serving(rng, legs.position(leg[away], second[away]), 1)[:, 0]
    return np.asarray(tower[(~camps).cumsum() - 1])


def _frames(records: pl.DataFrame, ids: pl.Series, start: dt.date) -> Iterator[pl.DataFrame]:
    """Spell compact records out, a slice at a time."""
    for first in range(0, max(len(records), 1), _FRAME_ROWS):
        yield records.slice(first, _FRAME_ROWS).select(
            pl.lit(ids).gather("person").alias("user_id"),
            _time("second", start).alias("timestamp"),
            *_position(),
            pl.lit(pl.Series("trigger", TRIGGERS)).gather("trigger"),
        )


def _time(seconds: str, start: dt.date) -> pl.Expr:
    start_s = day_number(start) * DAY_S
    return ((pl.col(seconds).cast(pl.Int64) + start_s) * 1000).cast(pl.Datetime("ms"))


def _position() -> list[pl.Expr]:
    lon, lat = pl.Series("lon", towers().lon), pl.Series("lat", towers().lat)
    return [pl.lit(degrees).gather("tower") for degrees in (lon, lat)]
