"""Simulated people, and the truth about where they live, and where and when they work."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from commute.simulate import city
from commute.simulate.city import Points
from commute.simulate.travel import MODES, choose_modes, plan_routes
from commute.support.arrays import Bools, Floats

KINDS = {"commuter": 0.58, "night_shift": 0.04, "at_home": 0.27, "roving": 0.04, "visitor": 0.07}
WITH_WORKPLACE = ("commuter", "night_shift")

PLOT_SPREAD_M = 80
# A job's pull falls as exp(-distance / REACH_M) / (distance + NEAR_M).
REACH_M = 10_000
NEAR_M = 1500
_GRAVITY_CELL_M = 2000
# Some work round the corner, in a shop, a school or the factory beside their dormitory.
LOCAL_SHARE, LOCAL_SPREAD_M = 0.06, 550
_ROUTES_AT_ONCE = 100_000


class Shift(NamedTuple):
    """Working hours. People differ around the start and the length."""

    share: float  # of the kind `commuter`
    start_h: float
    start_spread_h: float
    length_h: float
    attendance: float  # the share of working days


SHIFTS = {
    "day": Shift(0.76, 8.6, 0.7, 9.3, 0.93),
    "early": Shift(0.07, 6.2, 0.6, 8.3, 0.93),
    "late": Shift(0.07, 13.5, 1.2, 8.3, 0.93),
    "part_time": Shift(0.10, 10.5, 2.0, 4.7, 0.7),
    "night": Shift(0, 21.0, 0.8, 9.3, 0.93),
}


def make_people(n: int, seed: int, *, speed: float = 1) -> pd.DataFrame:
    """Simulate `n` people, sorted by id.

    The columns are `user_id`, `kind`, and `home_lon`, `home_lat`, `work_lon`, `work_lat` in
    WGS-84. Only the kinds `commuter` and `night_shift` have a workplace. A visitor's `home` is
    a hotel, and is no home in the study's sense.

    Those with a workplace also have a `shift`, their `hours_there`, a `mode`, their usual
    departure `leaves_min` (minutes after midnight), and `commute_min`, their mean time from door
    to door. Its mean is near 35 minutes divided by `speed`.
    """
    rng = np.random.default_rng(seed)
    kind = rng.choice(len(KINDS), n, p=list(KINDS.values()))
    names = pd.Index(list(KINDS))
    visits, works = (names == "visitor")[kind], names.isin(WITH_WORKPLACE)[kind]

    home = _pick(rng, city.home_plots(), n)
    home[visits] = _pick(rng, city.job_plots(), visits.sum())
    work = np.full(n, complex(np.nan, np.nan))
    work[works] = _within_plots(rng, _choose_jobs(rng, home[works]))

    home, ids = _within_plots(rng, home), _ids(rng, n)
    local = np.flatnonzero(works & (rng.random(n) < LOCAL_SHARE))
    nearby = home[local] + LOCAL_SPREAD_M * city.scatter(rng, len(local))
    work[local] = np.where(city.in_city(nearby), nearby, work[local])

    home_lon, home_lat = city.to_degrees(home)
    work_lon, work_lat = city.to_degrees(work)
    people = pd.DataFrame(
        {
            "user_id": ids,
            "kind": names[kind],
            "home_lon": home_lon,
            "home_lat": home_lat,
            "work_lon": work_lon,
            "work_lat": work_lat,
        }
    )
    at_night = (names == "night_shift")[kind]
    days = _working_days(rng, home[works], work[works], at_night[works], speed)
    return people.join(days.set_axis(np.flatnonzero(works)))


def _working_days(
    rng: np.random.Generator, home: Points, work: Points, at_night: Bools, speed: float
) -> pd.DataFrame:
    """Draw each worker's hours and commute."""
    n, table = len(home), np.array(list(SHIFTS.values()))
    shift = rng.choice(len(SHIFTS), n, p=table[:, 0])
    shift[at_night] = list(SHIFTS).index("night")
    _, start_h, start_spread_h, length_h, _ = table[shift].T
    # Work starts on the hour or the half hour, and people come a little early.
    start_min = np.round(2 * rng.normal(start_h, start_spread_h)) * 30 - rng.gamma(2, 4, n)
    hours_there = length_h * rng.lognormal(0, 0.1, n)

    mode, commute_min = np.zeros(n, np.int64), np.zeros(n)
    for first in range(0, n, _ROUTES_AT_ONCE):
        some = slice(first, first + _ROUTES_AT_ONCE)
        mode[some] = choose_modes(rng, home[some], work[some], by_metro=True)
        routes = plan_routes(rng, home[some], work[some], mode[some])
        commute_min[some] = routes.minutes.sum(axis=1) / speed
    return pd.DataFrame(
        {
            "shift": pd.Index(list(SHIFTS))[shift],
            "hours_there": hours_there.round(1),
            "mode": pd.Index(list(MODES))[mode],
            "leaves_min": (start_min - commute_min).clip(60, 23.5 * 60).round(1),
            "commute_min": commute_min.round(1),
        }
    )


def _ids(rng: np.random.Generator, n: int) -> pd.Series:
    """Draw rising ids of 32 hexadecimal digits, like an operator's hashes."""
    halves = rng.integers(0, 2**64, (n, 2), dtype=np.uint64)
    halves[:, 0].sort()
    text = np.frombuffer(halves.astype(">u8").tobytes().hex().encode(), "S32")
    return pd.Series(pa.array(text).cast(pa.string()), dtype="str")


def _pick(rng: np.random.Generator, plots: city.Plots, n: int) -> Points:
    return rng.choice(plots.points, n, p=plots.share)


def _within_plots(rng: np.random.Generator, plots: Points) -> Points:
    points = plots + PLOT_SPREAD_M * city.scatter(rng, len(plots))
    return np.where(city.in_city(points), points, plots)


def _cells(points: Points) -> tuple[Points, NDArray[np.intp]]:
    """Give the centres of the occupied grid cells, and each point's cell."""
    cell, centres = pd.factorize((points / _GRAVITY_CELL_M).round())
    return centres * _GRAVITY_CELL_M, cell


def _draw_in_groups(
    rng: np.random.Generator, weight: Floats, ends: NDArray[np.intp], group: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Draw an index of `weight` for each of `group`. Group g stops before index `ends[g]`."""
    running = weight.cumsum()
    edges = np.r_[0, running[ends - 1]]
    drawn: Floats = rng.uniform(edges[group], edges[group + 1])
    return np.searchsorted(running, drawn, side="right")


def _choose_jobs(rng: np.random.Generator, homes: Points) -> Points:
    """Choose work sites by a gravity model: first a grid cell, then a site in it."""
    jobs = city.job_plots()
    home_centres, home_cell = _cells(homes)
    job_centres, job_cell = _cells(jobs.points)

    distance_m = abs(home_centres[:, None] - job_centres)
    pull = np.bincount(job_cell, jobs.share) * np.exp(-distance_m / REACH_M) / (distance_m + NEAR_M)
    pull /= pull.sum(axis=1, keepdims=True)
    row_ends = np.arange(1, len(home_centres) + 1) * len(job_centres)
    chosen = _draw_in_groups(rng, pull.ravel(), row_ends, home_cell) % len(job_centres)

    by_cell = np.argsort(job_cell, kind="stable")
    site = _draw_in_groups(rng, jobs.share[by_cell], np.bincount(job_cell).cumsum(), chosen)
    return jobs.points[by_cell[site]]
