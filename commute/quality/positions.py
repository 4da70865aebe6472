"""Tell which records have a false position: the operator's default, or a misplaced cell.

A default position is seen from all over the city, so a sample of the people shows it. A misplaced
cell is seen by a few neighbours, whom no sample holds, so each person's own records must show it.
Neither is judged by its share of the records, since a real cell may be very busy.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.errors import Doubt, Gravity
from commute.quality.jumps import JUMP_M, impossible_returns
from commute.quality.tracks import (
    MICRODEGREE_M,
    apart_m,
    east_scale,
    person_of,
    position_of,
    square_of,
)
from commute.reading.records.rows import Tracks
from commute.support.arrays import Bools, Floats, Ints
from commute.support.compiled import compiled

_REASONS = _DEFAULT, _MISPLACED = "default_position", "misplaced_cell"
_DEFAULT_ORIGINS = 6  # squares of JUMP_M; one misplaced cell is left from four at most
_DEFAULT_SHARE = (
    0.1  # of the arrivals at a position; a real one that hosts misplaced cells has less
)
_REPEATS = 3  # impossible round trips that condemn a position
_NEAR_M = 1_500  # the other towers of the same place
_COMPANY_SHARE = 0.25  # of a position's own records; with fewer near it, it stands alone
_OUTWEIGHS = 10  # times the records of the other place: then that place is the likelier fault
_MOST_ROWS = 1_024  # of one person, evenly spread, are enough to weigh a place
_SAID_SHARE = 0.005  # of the records


class Arrivals(NamedTuple):
    """Where some people's phones arrive."""

    in_all: pl.DataFrame  # the number of `arrivals` at each `position`
    impossible: pl.DataFrame  # the `position`, and the square of the `origin`, of each such one


def count_arrivals(tracks: Tracks) -> Arrivals:
    """Count the arrivals at each position, and list the impossible ones."""
    away, back, _ = impossible_returns(tracks)
    away = away[apart_m(tracks, away - 1, back) < _NEAR_M]  # a phone on its way starts anywhere
    origin = square_of(tracks.lon[away - 1], tracks.lat[away - 1], JUMP_M)
    position = position_of(tracks, slice(None))
    arrives = np.diff(position, prepend=0) != 0
    arrives[tracks.starts[:-1]] = True
    return Arrivals(
        pl.DataFrame({"position": position[arrives]}).group_by("position").len("arrivals"),
        pl.DataFrame({"position": position[away], "origin": origin}),
    )


def default_positions(parts: list[Arrivals]) -> Ints:
    """Give the positions to which phones jump from all over the city, in rising order."""
    in_all, impossible = (pl.concat(frames) for frames in zip(*parts, strict=True))
    suspects = impossible.group_by("position").agg(pl.len(), pl.col("origin").n_unique())
    suspects = suspects.filter(pl.col("origin") >= _DEFAULT_ORIGINS).join(in_all, on="position")
    often = pl.col("len") >= _DEFAULT_SHARE * pl.col("arrivals").sum().over("position")
    return np.unique(suspects.filter(often)["position"].to_numpy())


def drop_false_positions(
    tracks: Tracks, every: Tracks, defaults: Ints
) -> tuple[Tracks, Tracks, Counter[str]]:
    """Drop the false rows of the same people's two tracks, and count those of the first."""
    dropped: Counter[str] = Counter()

    def drop(reason: str, flag: Callable[[Tracks], Bools]) -> tuple[Tracks, Tracks]:
        false = flag(tracks)
        dropped[reason] = int(np.count_nonzero(false & ~tracks.filler))
        left = tracks.where(~false)
        if every is tracks:
            return left, left
        still_seen = np.isin(every.user, left.user).repeat(np.diff(every.starts))
        return left, every.where(still_seen & ~flag(every))

    if len(defaults):
        tracks, every = drop(_DEFAULT, lambda t: np.isin(position_of(t, slice(None)), defaults))
    person, position = _misplaced_cells(tracks)
    if len(person):
        tracks, every = drop(_MISPLACED, lambda t: _rows_at(t, person, position))
    return tracks, every, dropped


def position_doubts(dropped: Mapping[str, int], used: int) -> list[Doubt]:
    """Say which false positions were dropped, if they are many enough to be worth mending."""
    total = used + sum(dropped.get(reason, 0) for reason in _REASONS)
    shares = {reason: dropped.get(reason, 0) / total for reason in _REASONS}
    return [
        Doubt(reason, Gravity.NOTE, {"share": round(float(share), 3)})
        for reason, share in shares.items()
        if share >= _SAID_SHARE
    ]


def _misplaced_cells(tracks: Tracks) -> tuple[Ints, Ints]:
    """Give the people and positions, in rising order, that impossible round trips condemn.

    The false end of such a trip is the one that stands alone. At a real place the phone also meets
    the neighbouring towers. So a misplaced cell is found even where it serves most of a home.
    Where both ends stand alone the towers are sparse, and either may reach the phone.
    """
    away, _, sure = impossible_returns(tracks)
    ends = np.concatenate([away, away - 1])
    pairs = np.column_stack([person_of(tracks, ends), position_of(tracks, ends)])
    sites, first, site = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
    own, company = _weigh(tracks, sites[:, 0], ends[first])

    there, here = site.reshape(2, -1)
    less = company[here] < company[there]
    blamed, other = np.where(less, here, there), np.where(less, there, here)
    alone = (company[blamed] <= _COMPANY_SHARE * own[blamed]) & (company[other] > 0)
    alone &= own[blamed] <= _OUTWEIGHS * (own + company)[other]
    blames = np.bincount(blamed, alone * np.where(sure & ~less, _REPEATS, 1), len(sites))
    person, position = sites[blames >= _REPEATS].T.copy()
    return person, position


def _rows_at(tracks: Tracks, person: Ints, position: Ints) -> Bools:
    flags = np.zeros(len(tracks.seconds), np.bool_)
    bounds = np.searchsorted(person, np.arange(len(tracks.starts)))
    _flag_rows(tracks.starts, tracks.lon, tracks.lat, bounds, position, flags)
    return flags


def _weigh(tracks: Tracks, person: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Count a person's rows at the position of each of `rows`, and their other rows near it."""
    own, company = np.zeros((2, len(rows)), np.int64)
    shrink = east_scale(tracks.lat[rows])
    first, end = tracks.starts[person], tracks.starts[person + 1]
    step, near = 1 + (end - first) // _MOST_ROWS, _NEAR_M / MICRODEGREE_M
    _count_near(first, end, step, rows, tracks.lon, tracks.lat, shrink, near, own, company)
    return own, company


@compiled
def _count_near(
    first: Ints,
    end: Ints,
    step: Ints,
    rows: Ints,
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    shrink: Floats,
    near: float,
    own: Ints,
    company: Ints,
) -> None:
    for k in range(len(rows)):
        for i in range(first[k], end[k], step[k]):
            east, north = (lon[i] - lon[rows[k]]) * shrink[k], float(lat[i] - lat[rows[k]])
            squared = east * east + north * north
            own[k] += squared == 0
            company[k] += 0 < squared < near * near


@compiled
def _flag_rows(
    starts: Ints,
    lon: NDArray[np.int32],
    lat: NDArray[np.int32],
    bounds: Ints,
    positions: Ints,
    flags: Bools,
) -> None:
    """Person `i` has the rising `positions[bounds[i] : bounds[i + 1]]`."""
    for person in range(len(starts) - 1):
        if bounds[person] < bounds[person + 1]:
            for i in range(starts[person], starts[person + 1]):
                position, low, high = (
                    (lon[i] << 32) + lat[i],
                    bounds[person],
                    bounds[person + 1] - 1,
                )
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (
                        (middle + 1, high) if positions[middle] < position else (low, middle)
                    )
                flags[i] = positions[low] == position
