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

from commute.errors import Doubt, Gravity
from commute.quality.jumps import JUMP_M, NEAR_M, find_jumps, impossible_returns
from commute.quality.misplaced import misplaced_cells, rows_at
from commute.quality.tracks import (
    apart_m,
    position_of,
    square_of,
)
from commute.reading.records.rows import Tracks
from commute.support.arrays import Bools, Ints
from commute.support.numbering import number

_REASONS = _DEFAULT, _MISPLACED = "default_position", "misplaced_cell"
_DEFAULT_ORIGINS = 6  # squares of JUMP_M; one misplaced cell is left from four at most
_DEFAULT_SHARE = (
    0.1  # of the arrivals at a position; a real one that hosts misplaced cells has less
)
_SAID_SHARE = 0.005  # of the records


class Arrivals(NamedTuple):
    """Where some people's phones arrive."""

    in_all: pl.DataFrame  # the number of `arrivals` at each `position`
    impossible: pl.DataFrame  # the `position`, and the square of the `origin`, of each such one


def count_arrivals(tracks: Tracks) -> Arrivals:
    """Count the arrivals at each position, and list the impossible ones."""
    jumps = find_jumps(tracks)
    out = impossible_returns(tracks, jumps).out
    away, back = jumps.row[out], jumps.row[out + 1]
    away = away[apart_m(tracks, away - 1, back) < NEAR_M]  # a phone on its way starts anywhere
    origin = square_of(tracks.lon[away - 1], tracks.lat[away - 1], JUMP_M)
    position = position_of(tracks, slice(None))
    arrives = np.diff(position, prepend=0) != 0
    arrives[tracks.starts[:-1]] = True
    site, sites = number(position.compress(arrives))
    return Arrivals(
        pl.DataFrame({"position": sites, "arrivals": np.bincount(site)}),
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
    person, position = misplaced_cells(every)
    if len(person):
        tracks, every = drop(_MISPLACED, lambda t: rows_at(t, person, position))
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
