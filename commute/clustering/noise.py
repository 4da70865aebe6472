"""Noise, judged locally: a point with few neighbours that also lies far from its centre."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from commute.clustering.lloyd import nearest
from commute.clustering.points import Labels, Points, squared_lengths, sums
from commute.support.arrays import Bools, Floats, Ints

BOX_SHARE = 0.99  # of the weight on each axis; the mean density is that of this box
DISC_POINTS_PER_ROOT = 0.22  # a disc holds this × √n points at the mean density,
DISC_POINTS_LEAST = 2.5  # or this many
SPARSE_DENSITY = 0.3  # of the mean; 10% of uniform noise lies at 0.09
CHANCE_DEVIATIONS = 4.0  # heavy noise raises that, to this far above its own Poisson mean,
SPARSE_DENSITY_MOST = 0.6  # but never past this,
CHANCE_DISC_POINTS = 5.0  # and only where discs are full enough to tell it from an even spread
CLUMP_POINTS_PER_ROOT = 0.17  # noise may clump into this × √n points,
CLUMP_POINTS_LEAST = 3.5  # or into three,
CLUMP_SHARE_MOST = 0.04  # unless they are this share of a small set
LOOSE_POINTS_MOST = 8  # a clump of fewer is also noise,
CLUMP_CHANCE = 0.01  # if the strays would form one as tight this often
REPEATED = 1.1  # observations for each position; with fewer, the usual stray is a single one
STRAY_QUANTILE = 0.75  # high, since it is the heavy strays that look like groups
LEAST_STRAYS = 10  # fewer lone positions do not show what a stray weighs
LEAST_UNITS = 500  # so that a town on one tower, with 1% of the weight, is no stray
NOISE_RADII = 2.5  # in root mean square radii; 0.2% of a normal cluster lies beyond
LENIENT_SHARE = 0.04  # where clusters are not distinct, the limit widens to leave this much noise,
WIDEST_RADII = 25.0  # but never past this

_COLUMN = 1 << 31
_DISC = [dx * _COLUMN + dy for dx in range(-2, 3) for dy in range(-2, 3) if abs(dx * dy) < 4]


@dataclass(frozen=True)
class Grid:
    """Square cells without end, each known by one integer."""

    corner: Floats
    side: float

    @classmethod
    def for_discs(cls, points: Points, share: float) -> Grid:
        """Size the cells so that a disc of them holds this share of the points at mean density."""
        ends = [(1 - BOX_SHARE) / 2, (1 + BOX_SHARE) / 2]
        low, high = np.array([_quantiles(axis, points.weights, ends) for axis in points.xy.T]).T
        in_plane = np.sqrt((high - low).prod() * share / len(_DISC))
        on_line = (high - low).max() * share / 5  # a disc is five cells across
        side = float(max(in_plane, on_line) or np.ptp(points.xy, axis=0).max() * share or 1)
        return cls(low - side / np.pi, side)  # an odd offset keeps round numbers off the lines

    def keys(self, xy: Floats) -> Ints:
        """Give the cell of each point."""
        column, row = (
            np.floor((axis - start) / self.side).clip(-_COLUMN // 4, _COLUMN // 4).astype(np.int64)
            for axis, start in zip(xy.T, self.corner, strict=True)
        )
        return np.asarray(column * _COLUMN + row)


@dataclass(frozen=True)
class DenseArea:
    """The cells of a grid around which there are enough points. The keys are sorted."""

    grid: Grid
    keys: Ints

    def holds(self, xy: Floats) -> Bools:
        """Tell which points lie in this area."""
        return np.isin(self.grid.keys(xy), self.keys)

    def without(self, xy: Floats) -> DenseArea:
        """Take out the cells of these points."""
        return DenseArea(self.grid, np.setdiff1d(self.keys, self.grid.keys(xy)))


@dataclass(frozen=True)
class NoiseRule:
    """Tells noise, among the fitted points and among new ones."""

    area: DenseArea
    centres: Floats
    radii: Floats
    limit_radii: float = NOISE_RADII

    def rejects(self, xy: Floats) -> Bools:
        """Tell which points are noise."""
        noise = ~self.area.holds(xy)
        noise[noise] = self._remoteness(xy[noise]) > self.limit_radii
        return noise

    def lenient(self, sparse: Points, total_weight: float) -> NoiseRule:
        """Widen the limit until few points are noise.

        A city has no edge to its clusters: the countryside near a town belongs to that town.
        """
        excess = sparse.weights.sum() - LENIENT_SHARE * total_weight
        if excess <= 0:
            return self
        shares = [excess / sparse.weights.sum()]
        limit = _quantiles(self._remoteness(sparse.xy), sparse.weights, shares)[0] * (1 + 1e-9)
        return replace(self, limit_radii=float(np.clip(limit, NOISE_RADII, WIDEST_RADII)))

    def _remoteness(self, xy: Floats) -> Floats:
        """Give each point's distance from its centre, in radii."""
        labels = nearest(xy, self.centres)
        # A cluster that is one pile has no radius, and borrows the smallest of the others.
        side = self.area.grid.side
        radii = np.maximum(self.radii, min(self.radii[self.radii > 1e-6 * side], default=side))
        return np.asarray(np.sqrt(squared_lengths(xy - self.centres[labels])) / radii[labels])


def in_stray_units(points: Points) -> Points:
    """Count the weight of a lone position as one observation.

    Where strays are repeated like all other points, a repeat is no sign of a group.
    """
    if points.count < REPEATED * len(points):
        return points
    lone = ~find_dense(Points(points.xy, np.ones(len(points))))[1]
    if lone.sum() < LEAST_STRAYS:
        return points
    unit = min(float(np.quantile(points.counts[lone], STRAY_QUANTILE)), points.count / LEAST_UNITS)
    return Points(points.xy, points.counts / max(unit, 1))


def chance_clumps(points: Points, dense: Bools, grid: Grid, labels: Labels, k: int) -> Bools:
    """Tell the clusters that are noise that fell together: very few points, or a few loose ones.

    Of n strays at a density d, about n (π d s)^(m - 1) / (m - 1)!² sets of m points have a sum of
    squares under s.
    """
    members, labels = Points(points.xy, points.counts)[dense], labels[dense]
    centres, sizes = members.means(labels, k)
    handful = min(CLUMP_POINTS_LEAST, CLUMP_SHARE_MOST * points.count)
    clumps = sizes < max(CLUMP_POINTS_PER_ROOT * np.sqrt(points.count), handful)
    strays = points.counts[~dense].sum()
    density = strays * _disc_share(points) / len(_DISC) / grid.side**2
    reach = np.pi * density * sizes * members.radii(centres, labels) ** 2
    for i in np.flatnonzero((sizes < min(strays / 2, LOOSE_POINTS_MOST)) & (reach > 0)):
        log_sets = np.log(strays) + (sizes[i] - 1) * np.log(reach[i]) - 2 * math.lgamma(sizes[i])
        clumps[i] |= log_sets > np.log(CLUMP_CHANCE)
    return np.asarray(clumps & (sizes < sizes.max()))


def find_dense(points: Points) -> tuple[DenseArea, Bools]:
    """Count the neighbours in a disc around each point. Give the dense area, and who is in it."""
    share = _disc_share(points)
    grid = Grid.for_discs(points, share)
    keys, cells = np.unique(grid.keys(points.xy), return_inverse=True)
    counts = sums(cells, points.counts, len(keys))
    neighbours = np.sum([_look_up(keys, counts, keys + step) for step in _DISC], axis=0) - 1
    expected = share * points.count
    least = SPARSE_DENSITY * expected
    if expected >= CHANCE_DISC_POINTS:
        background = share * counts[neighbours < least].sum()
        by_chance = background + CHANCE_DEVIATIONS * np.sqrt(background)
        least = np.clip(by_chance, least, SPARSE_DENSITY_MOST * expected)
    dense = neighbours >= least
    return DenseArea(grid, keys[dense]), dense[cells]


def core_radii(points: Points, dense: Bools, centres: Floats, labels: Labels) -> Floats:
    """Give each cluster's radius: that of its dense points and of the fringe within their limit."""
    radii = points[dense].radii(centres, labels[dense])
    core = dense | (points.squared_distances(centres, labels) <= (NOISE_RADII * radii[labels]) ** 2)
    return points[core].radii(centres, labels[core])


def _disc_share(points: Points) -> float:
    return max(DISC_POINTS_PER_ROOT * math.sqrt(points.count), DISC_POINTS_LEAST) / points.count


def _quantiles(values: Floats, weights: Floats, shares: list[float]) -> Floats:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return np.asarray(values[order[np.searchsorted(running, running[-1] * np.array(shares))]])


def _look_up(keys: Ints, counts: Floats, wanted: Ints) -> Floats:
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[rows] == wanted, counts[rows], 0)
