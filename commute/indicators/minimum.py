"""The shortest commuting that the city's homes and jobs allow, and the excess over it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pylmcf
from numpy.typing import ArrayLike

from commute.geo.projection import Projection
from commute.geo.zones import cell_numbers
from commute.indicators.distance import earth_xyz_km
from commute.indicators.ratio import ratio
from commute.support.arrays import Floats, Ints, by_parts

MOST_POSITIONS = 1500
# The solver works in whole numbers. These are so fine that a city loses under a millimetre.
_PARTS, _STEPS_A_KM = 1 << 44, 1 << 32
GRID_SIZES_M = np.unique(np.round(1.02 ** np.arange(850)))  # from 1 m to half the earth

Positions = np.typing.NDArray[np.complex128]


class Minimum(NamedTuple):
    """The least mean distance, and the size of the cells if it was solved on a grid."""

    km: float
    grid_m: float | None


def min_commute(
    homes: ArrayLike, jobs: ArrayLike, projection: Projection, weight: Floats | None = None
) -> Minimum:
    """Give the least mean distance over all ways of matching the homes to the jobs one to one.

    Both are rows of WGS-84 longitude and latitude, and `weight` is the people of each row. This is
    exact optimal transport, on the positions while neither side has over 1,500 distinct ones, and
    otherwise on the finest grid with at most 1,500 occupied cells, each at the mean of its people.

    Two people who pass each other on an 11 km commute could each work at home:

    >>> homes, jobs = [(120, 30), (120, 30.1)], [(120, 30.1), (120, 30)]
    >>> min_commute(homes, jobs, Projection("EPSG:32651"))
    Minimum(km=0.0, grid_m=None)
    """
    positions, living, working = _by_position(_as_complex(homes), _as_complex(jobs), weight)
    del homes, jobs
    lon, lat = positions.real, positions.imag
    exact = max(np.count_nonzero(living), np.count_nonzero(working)) <= MOST_POSITIONS
    total, people, surplus = float(living.sum()), living + working, living - working
    del living, working
    if exact:
        xyz, grid_m = earth_xyz_km(lon, lat), None
    else:
        grid_m, cell = _finest_grid(by_parts(projection.forward, lon, lat))
        xyz, surplus = _means(lon, lat, people, cell), np.bincount(cell, surplus).astype(np.float64)
    return Minimum(_least_total_km(xyz, surplus) / total, grid_m)


def excess_commuting(mean_km: ArrayLike, min_km: ArrayLike) -> Floats:
    """Give the share of commuting that swapping jobs could save: (mean - minimum) / mean.

    >>> float(excess_commuting(8.0, 2.0))
    0.75
    """
    return ratio(np.subtract(mean_km, min_km), mean_km)


def _as_complex(positions: ArrayLike) -> Positions:
    return np.ascontiguousarray(positions, np.float64).view(np.complex128).ravel()


def _by_position(
    home: Positions, job: Positions, weight: Floats | None
) -> tuple[Positions, Floats, Floats]:
    """Give the distinct positions, and the people who live and who work at each."""
    both = np.concatenate([home, job])
    order = both.argsort()
    both = both[order]
    new = np.r_[True, both[1:] != both[:-1]]
    both, rows = both[new], np.empty(len(order), np.int32)
    rows[order] = new.cumsum(dtype=np.int32) - 1
    living, working = (
        np.asarray(np.bincount(side, weight, len(both)), np.float64)
        for side in np.split(rows, [len(home)])
    )
    return both, living, working


def _finest_grid(xy: Floats) -> tuple[float, Ints]:
    """Give the size, and each position's cell. Cells get fewer as they grow, give or take a few."""

    def cells(size_m: float) -> Ints:
        return by_parts(lambda part: cell_numbers(part, size_m), xy)

    low, high = 0, len(GRID_SIZES_M) - 1
    while low < high:
        middle = (low + high) // 2
        numbers = np.sort(cells(GRID_SIZES_M[middle]))
        fits = np.count_nonzero(np.diff(numbers)) < MOST_POSITIONS
        low, high = (low, middle) if fits else (middle + 1, high)
    return float(GRID_SIZES_M[low]), pd.factorize(cells(GRID_SIZES_M[low]), sort=True)[0]


def _means(lon: Floats, lat: Floats, people: Floats, cell: Ints) -> Floats:
    xyz = by_parts(earth_xyz_km, lon, lat)
    sums = np.column_stack([np.bincount(cell, axis * people) for axis in xyz.T])
    return np.asarray(sums / np.bincount(cell, people)[:, None])


def _least_total_km(xyz: Floats, surplus: Floats) -> float:
    """Move only the surplus. Since a detour never helps, the rest may work where they live."""
    spare, short = surplus > 0, surplus < 0
    if not (spare.any() and short.any()):
        return 0.0
    km = np.sqrt(sum(np.subtract.outer(axis[spare], axis[short]) ** 2 for axis in xyz.T))
    total = float(surplus[spare].sum())
    homes, jobs = np.indices(km.shape).reshape(2, -1)
    graph = pylmcf.Graph(sum(km.shape), homes, len(km) + jobs)
    graph.set_node_supply(np.r_[_in_parts(surplus[spare]), -_in_parts(surplus[short])])
    graph.set_edge_capacities(np.full(km.size, _PARTS))
    graph.set_edge_costs(np.rint(km.ravel() * _STEPS_A_KM).astype(np.int64))
    graph.solve()
    return float((graph.result() * km.ravel()).sum() / _PARTS * total)


def _in_parts(people: Floats) -> Ints:
    """Share out a fixed whole number in proportion, so that both sides add up exactly alike."""
    below: Floats = np.r_[0, people.cumsum()]
    return np.asarray(np.diff(np.rint(below / below[-1] * _PARTS)), np.int64)
