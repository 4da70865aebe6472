"""Noise, judged locally: a point with few neighbours that also lies far from its centre."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from commute.clustering.lloyd import nearest
from commute.clustering.points import Floats, Mask, Points, squared_lengths, sums

BOX_SHARE = 0.99  # of the weight on each axis; the mean density is that of this box
SPARSE_DENSITY = 0.3  # of the mean; 10% of uniform noise lies at 0.09
DISC_POINTS_PER_ROOT = 0.22  # a disc holds this × √n points at the mean density,
DISC_POINTS_LEAST = 2.5  # or this many
NOISE_RADII = 2.5  # in root mean square radii; 0.2% of a normal cluster lies beyond

_ROW = 1 << 31
_DISC = [dx * _ROW + dy for dx in range(-2, 3) for dy in range(-2, 3) if abs(dx * dy) < 4]


@dataclass(frozen=True)
class Grid:
    """Rectangular cells without end, each known by one integer."""

    corner: Floats
    cell: Floats

    def keys(self, xy: Floats) -> NDArray[np.int64]:
        steps = np.floor((xy - self.corner) / self.cell).clip(-_ROW // 4, _ROW // 4)
        column, row = steps.astype(np.int64).T
        return np.asarray(column * _ROW + row)


@dataclass(frozen=True)
class DenseArea:
    """The cells of a grid around which there are enough points."""

    grid: Grid
    keys: NDArray[np.int64]

    @classmethod
    def of(cls, points: Points) -> DenseArea:
        """Count the points in a disc of cells around each occupied cell."""
        weights = points.weights * (points.count / points.weights.sum())
        expected = max(DISC_POINTS_PER_ROOT * np.sqrt(points.count), DISC_POINTS_LEAST)
        corner, extent = np.array([_span(values, weights) for values in points.xy.T]).T
        extent = np.where(extent > 0, extent, extent.max() or 1)
        cell = extent * np.sqrt(expected / points.count / len(_DISC))
        grid = Grid(corner - cell / np.pi, cell)  # an odd offset keeps round numbers off the lines
        keys, cells = np.unique(grid.keys(points.xy), return_inverse=True)
        counts = sums(cells, weights, len(keys))
        around = sum(_look_up(keys, counts, keys + step) for step in _DISC)
        return cls(grid, keys[around - 1 >= SPARSE_DENSITY * expected])

    def holds(self, xy: Floats) -> Mask:
        return np.isin(self.grid.keys(xy), self.keys)


@dataclass(frozen=True)
class NoiseRule:
    """Tells noise, among the fitted points and among new ones."""

    dense: DenseArea
    centres: Floats
    radii: Floats

    def rejects(self, xy: Floats) -> Mask:
        noise = ~self.dense.holds(xy)
        sparse = xy[noise]
        labels = nearest(sparse, self.centres)
        distances = np.sqrt(squared_lengths(sparse - self.centres[labels]))
        noise[noise] = distances > NOISE_RADII * self.radii[labels]
        return noise


def _span(values: Floats, weights: Floats) -> tuple[float, float]:
    """Give the start and the length of the stretch that holds the central share of the weight."""
    order = np.argsort(values)
    shares = np.cumsum(weights[order]) / weights.sum()
    low, high = values[order[np.searchsorted(shares, [(1 - BOX_SHARE) / 2, (1 + BOX_SHARE) / 2])]]
    return low, high - low


def _look_up(keys: NDArray[np.int64], counts: Floats, wanted: NDArray[np.int64]) -> Floats:
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[rows] == wanted, counts[rows], 0)
