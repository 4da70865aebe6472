"""Find the places whose towers fall silent for some days, and judge their people on the others.

The places are squares of a fixed grid, so the people never depend on the zones of a study.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import shapely
from numpy.typing import NDArray

from commute.people.calendar import Calendar
from commute.people.windows import DAY_S
from commute.quality.tracks import MICRODEGREE_M, square_of
from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.arrays import Bools, Ints
from commute.support.compiled import compiled
from commute.support.numbering import number

SQUARE_M = 1_000
_SCALES = 6  # each doubles the square, since the countryside needs large ones to hold a few people
_SILENT_SHARE = 0.1  # of the usual people; a holiday leaves more than this behind
_USUAL_QUANTILE = 0.75  # of working days: an outage may take most of them, and a fair takes few
_USUAL_PEOPLE = 10  # fewer may all be away by chance
_MISSING_PERSON_DAYS = 30
_ENOUGH_WORKING_DAYS = 5  # fewer miss the jobs of those who do not go every day
_MOST_OUTAGES = 32  # the largest; each splits the people into further groups
_OWN_SHARE = 0.05  # of a person's records: a home or a part-time job is there
_LOST_SHARE = 0.05  # of a person's records on each day; others use towers that work


class Outage(NamedTuple):
    """Days since 1970, both included, and where the towers were silent on them."""

    first_day: int
    last_day: int
    around: list[Ints]  # for each scale, the silent squares and their neighbours


def count_by_square(tracks: Tracks) -> pl.DataFrame:
    """Count the `people` seen in each `square` of each `scale`, on each `day`."""
    day, counts = tracks.seconds // DAY_S, []
    visit = np.arange(len(tracks.user)).repeat(np.diff(tracks.starts)) << 16 | day
    square, squares = number(square_of(tracks.lon, tracks.lat, SQUARE_M))
    for scale in range(_SCALES):
        n = _keep_distinct(visit, square, np.full(len(squares), -1))
        visit, square = visit[:n], square[:n]
        cell, cells = number(square.astype(np.int64) << 16 | visit & 0xFFFF)
        columns = {"square": squares[cells >> 16], "day": cells & 0xFFFF}
        counts.append(pl.DataFrame(columns | {"people": np.bincount(cell), "scale": scale}))
        larger, squares = number(_enlarge(squares, 1))
        square = larger.take(square)
    return pl.concat(counts)


@compiled
def _keep_distinct(visit: Ints, square: NDArray[np.uint32], last_visit: Ints) -> int:
    """Move each square's first row in each `visit`, a person's day, to the front. Count them."""
    n = 0
    for i in range(len(visit)):
        is_first = last_visit[square[i]] != visit[i]
        last_visit[square[i]] = visit[i]
        visit[n], square[n] = visit[i], square[i]
        n += is_first
    return n


def find_outages(counts: pl.DataFrame, calendar: Calendar) -> tuple[list[Outage], pd.DataFrame]:
    """Give the outages that `count_by_square` shows, and their places for `Observed.outages`."""
    days = calendar.first_day + np.flatnonzero(calendar.held)
    evidence = (calendar.working & calendar.covered.all(axis=1))[calendar.held]
    counts = counts.filter(pl.col("day").is_in(days.tolist()))
    outages: list[Outage] = []
    places = [_places(counts.clear(), [], 0, 0).assign(is_long=False)]
    if not evidence.any():
        return outages, places[0]
    runs = pd.concat(
        _silent_runs(counts.filter(scale=scale), days, evidence).assign(scale=scale)
        for scale in range(_SCALES)
    )
    while len(runs) and len(outages) < _MOST_OUTAGES:
        first, last = runs.groupby(["first_day", "last_day"])["missing"].sum().idxmax()
        own = runs[(runs["first_day"] == first) & (runs["last_day"] == last)]
        # A square on the rim falls silent on some of the days only.
        rim = _touch(runs, own) & (runs["first_work"] >= own["first_work"].iloc[0])
        rim &= runs["last_work"] <= own["last_work"].iloc[0]
        around = [_with_neighbours(squares) for squares in _by_scale(runs[rim])]
        outages.append(Outage(first, last, around))
        left = evidence.sum() - (own["last_work"] - own["first_work"]).iloc[0]
        is_long = left < min(_ENOUGH_WORKING_DAYS, evidence.sum() / 2)
        silent = _places(counts.filter(scale=0), _by_scale(own), first, last)
        places.append(silent.assign(is_long=is_long))
        runs = runs[~rim]
    return outages, pd.concat(places, ignore_index=True)


def by_calendar(
    tracks: Tracks, calendar: Calendar, outages: list[Outage]
) -> Iterator[tuple[Tracks, Calendar]]:
    """Group the people by the days on which they could be seen, and keep those days alone.

    For someone who lives or works in an outage, its days are like days missing from the data.
    """
    if not outages or not len(tracks.user):
        yield tracks, calendar
        return
    day = (tracks.seconds // DAY_S).astype(np.int64) - calendar.first_day
    dates = calendar.first_day + np.arange(len(calendar.working))
    silent = np.array([(o.first_day <= dates) & (dates <= o.last_day) for o in outages])
    square, squares = number(square_of(tracks.lon, tracks.lat, SQUARE_M))
    hit = np.empty((len(tracks.user), len(outages)), np.bool_)
    for i, own in enumerate(silent):
        inside = _lie_in(squares, outages[i].around)[square]
        hit[:, i] = _loses_records(tracks, inside, own[day], own[calendar.held])
    sizes = np.diff(tracks.starts)
    hidden = np.zeros(len(day), np.bool_)
    for own, people in zip(silent, hit.T, strict=True):
        hidden |= people.repeat(sizes) & own[day]
    hit[np.logical_and.reduceat(hidden, tracks.starts[:-1])] = False  # nobody loses every day
    kinds, kind = np.unique(hit, axis=0, return_inverse=True)
    for group, which in enumerate(kinds):
        seen = ~silent[which].any(axis=0)
        part = tracks.where((kind.ravel() == group).repeat(sizes) & seen[day])
        yield part, replace(calendar, covered=calendar.covered & seen[:, None])


def _loses_records(tracks: Tracks, inside: Bools, during: Bools, silent_days: Bools) -> Bools:
    """Flag the people who are often `inside` on other days, and are seen less `during` these."""
    there, other, then = (
        np.add.reduceat(rows, tracks.starts[:-1], dtype=np.int64)
        for rows in (inside & ~during, ~during, during)
    )
    expected = other * silent_days.sum() / (~silent_days).sum()
    return np.asarray((there >= _OWN_SHARE * other) & (then < (1 - _LOST_SHARE) * expected))


def _silent_runs(counts: pl.DataFrame, days: Ints, evidence: Bools) -> pd.DataFrame:
    """List the runs of days on which a square lacks its people. Rest days prove nothing.

    When all the data thins out, so does what is expected of each square.
    """
    in_all = np.bincount(days.searchsorted(counts["day"]), counts["people"], len(days))
    counts = counts.filter(pl.col("people").max().over("square") >= _USUAL_PEOPLE)
    squares, row = np.unique(counts["square"].to_numpy(), return_inverse=True)
    people = np.zeros((len(squares), len(days)))
    people[row, days.searchsorted(counts["day"])] = counts["people"].to_numpy()
    usual, usual_in_all = (
        np.quantile(table[..., evidence], _USUAL_QUANTILE, axis=-1, method="higher")
        for table in (people, in_all)
    )
    fullness = np.minimum(in_all / usual_in_all, 1)
    silent = people <= _SILENT_SHARE * np.outer(usual, fullness)
    row, edge = np.nonzero(np.diff(silent, prepend=False, append=False))
    row, first, end = row[::2], edge[::2], edge[1::2]
    work, full = (np.append(0, (evidence * each).cumsum()) for each in (1, fullness))
    missing = usual[row] * (full[end] - full[first])
    enough = np.maximum(_MISSING_PERSON_DAYS, _USUAL_PEOPLE * (work[end] - work[first]))
    runs = {"square": squares[row], "first_day": days[first], "last_day": days[end - 1]}
    runs |= {"first_work": work[first], "last_work": work[end], "missing": missing}
    return pd.DataFrame(runs)[missing >= enough]


def _places(counts: pl.DataFrame, silent: list[Ints], first: int, last: int) -> pd.DataFrame:
    """Give the smallest squares within the `silent` ones that had people on other days only."""
    during = pl.col("day").is_between(first, last)
    table = counts.group_by("square").agg(pl.col("people").sum(), heard=during.any()).sort("square")
    table = table.filter(~table["heard"].to_numpy() & _lie_in(table["square"].to_numpy(), silent))
    size = round(SQUARE_M / MICRODEGREE_M) / MICRODEGREES
    lon, lat = ((axis + 0.5) * size for axis in _column_and_row(table["square"].to_numpy()))
    weight = table["people"].to_numpy().astype(np.float64)
    return pd.DataFrame(
        {"first_day": first, "last_day": last, "lon": lon, "lat": lat, "weight": weight}
    )


def _by_scale(runs: pd.DataFrame) -> list[Ints]:
    return [runs["square"][runs["scale"] == scale].to_numpy() for scale in range(_SCALES)]


def _touch(runs: pd.DataFrame, others: pd.DataFrame) -> Bools:
    """Flag the runs whose square overlaps or touches that of one of the others."""

    def boxes(table: pd.DataFrame) -> NDArray[np.object_]:
        corner = np.array(_column_and_row(table["square"].to_numpy()))
        size = 1 << table["scale"].to_numpy()
        return np.asarray(shapely.box(*(corner * size), *((corner + 1) * size)))

    touching = shapely.STRtree(boxes(others)).query(boxes(runs))[0]
    return np.isin(np.arange(len(runs)), touching)


def _lie_in(squares: Ints, by_scale: list[Ints]) -> Bools:
    inside = np.zeros(len(squares), np.bool_)
    for scale, larger in enumerate(by_scale):
        inside |= np.isin(_enlarge(squares, scale), larger)
    return inside


def _with_neighbours(squares: Ints) -> Ints:
    steps = [(east << 32) + north for east, north in product((-1, 0, 1), repeat=2)]
    return np.unique(np.add.outer(squares.astype(np.int64), steps))


def _column_and_row(squares: Ints) -> tuple[Ints, NDArray[np.int32]]:
    row = squares.astype(np.int32)
    return (squares - row) >> 32, row


def _enlarge(squares: Ints, scales: int) -> Ints:
    column, row = _column_and_row(squares)
    return np.asarray((column >> scales << 32) + (row >> scales))
