"""The shortest commuting that the city's homes and jobs allow, and the excess over it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from commute.geo.projection import Projection
from commute.geo.zones import cell_numbers
from commute.indicators.distance import earth_xyz_km
from commute.indicators.ratio import ratio
from commute.support.arrays import Floats, Ints

MOST_POSITIONS = 1500
_MOST_PIVOTS = 10**9
GRID_SIZES_M = np.unique(np.round(1.02 ** np.arange(850)))  # from 1 m to half the earth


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
    home, job = (_as_complex(side) for side in (homes, jobs))
    positions, rows = np.unique(np.concatenate([home, job]), return_inverse=True)
    living, working = (
        np.bincount(side, weight, len(positions)).astype(np.float64)
        for side in np.split(rows, [len(home)])
    )
    xyz, surplus, grid_m = earth_xyz_km(positions.real, positions.imag), living - working, None
    if max(np.count_nonzero(living), np.count_nonzero(working)) > MOST_POSITIONS:
        xy = projection.forward(positions.real, positions.imag)
        grid_m = _finest_grid_m(xy)
        _, cell = np.unique(cell_numbers(xy, grid_m), return_inverse=True)
        xyz = _means(xyz, living + working, cell)
        surplus = np.bincount(cell, surplus).astype(np.float64)
    return Minimum(_least_total_km(xyz, surplus) / float(living.sum()), grid_m)


def excess_commuting(mean_km: ArrayLike, min_km: ArrayLike) -> Floats:
    """Give the share of commuting that swapping jobs could save: (mean - minimum) / mean.

    >>> float(excess_commuting(8.0, 2.0))
    0.75
    """
    return ratio(np.subtract(mean_km, min_km), mean_km)


def _as_complex(positions: ArrayLike) -> np.typing.NDArray[np.complex128]:
    return np.ascontiguousarray(positions, np.float64).view(np.complex128).ravel()


def _finest_grid_m(xy: Floats) -> float:
    """Bisect the sizes. The number of cells falls with their size, give or take a few."""
    low, high = 0, len(GRID_SIZES_M) - 1
    while low < high:
        middle = (low + high) // 2
        numbers = np.sort(cell_numbers(xy, GRID_SIZES_M[middle]))
        fits = np.count_nonzero(np.diff(numbers)) < MOST_POSITIONS
        low, high = (low, middle) if fits else (middle + 1, high)
    return float(GRID_SIZES_M[low])


def _means(xyz: Floats, people: Floats, cell: Ints) -> Floats:
    sums = np.column_stack([np.bincount(cell, axis * people) for axis in xyz.T])
    return np.asarray(sums / np.bincount(cell, people)[:, None])


def _least_total_km(xyz: Floats, surplus: Floats) -> float:
    """Move only the surplus. Since a detour never helps, the rest may work where they live."""
    spare, short = surplus > 0, surplus < 0
    if not (spare.any() and short.any()):
        return 0.0
    km = np.sqrt(sum(np.subtract.outer(axis[spare], axis[short]) ** 2 for axis in xyz.T))
    import ot  # takes a third of a second, which a study with no distances is spared

    supply, demand = surplus[spare], -surplus[short]
    mean_km = ot.emd2(supply / supply.sum(), demand / demand.sum(), km, numItermax=_MOST_PIVOTS)
    return float(mean_km * supply.sum())
