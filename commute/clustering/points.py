"""Weighted points in the plane, which every step of clustering works on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from commute.support.arrays import Bools, Floats

Labels = NDArray[np.intp]

NOISE = -1


@dataclass(frozen=True)
class Points:
    """Positions ``xy[n, 2]`` and their positive weights."""

    xy: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, kept: Bools) -> Points:
        return Points(self.xy.compress(kept, axis=0), self.weights[kept])

    @cached_property
    def moments(self) -> Floats:
        """The rows weight × x and weight × y."""
        return np.multiply(self.xy.T, self.weights, order="C")

    @cached_property
    def count(self) -> float:
        """The number of observations: weights are counts, unless they average under one."""
        return max(float(self.weights.sum()), len(self))

    @property
    def counts(self) -> Floats:
        """The weights as numbers of observations."""
        return np.asarray(self.weights * (self.count / self.weights.sum()))

    @property
    def mean(self) -> Floats:
        """The centre of mass."""
        return np.asarray(self.moments.sum(axis=1) / self.weights.sum())

    def means(self, labels: Labels, k: int) -> tuple[Floats, Floats]:
        """Give each group's centroid (zero for an empty group) and its weight."""
        weights = sums(labels, self.weights, k)
        totals = np.empty((k, 2))
        for axis in range(2):
            totals[:, axis] = sums(labels, self.moments[axis], k)
        return totals / np.where(weights > 0, weights, 1)[:, None], weights

    def squared_distances(self, centres: Floats, labels: Labels) -> Floats:
        """Give each point's squared distance from its own centre."""
        return squared_lengths(self.xy - centres.take(labels, axis=0))

    def radii(self, centres: Floats, labels: Labels) -> Floats:
        """Give the root mean square distance of each group from its centre."""
        k = len(centres)
        errors = sums(labels, self.weights * self.squared_distances(centres, labels), k)
        weights = sums(labels, self.weights, k)
        return np.sqrt(errors / np.where(weights > 0, weights, 1))

    def scatter(self, centres: Floats, labels: Labels) -> Floats:
        """Give each group's weighted sums of squares about its centre: rows xx, xy and yy."""
        x, y = (self.xy - centres.take(labels, axis=0)).T
        pairs = ((x, x), (x, y), (y, y))
        return np.array([sums(labels, a * b * self.weights, len(centres)) for a, b in pairs])

    def along(self, centres: Floats, labels: Labels) -> Floats:
        """Give each point's offset from its centre, along the long axis of its group."""
        xx, xy, yy = self.scatter(centres, labels)
        angles = np.arctan2(2 * xy, xx - yy) / 2
        x, y = (self.xy - centres.take(labels, axis=0)).T
        return np.asarray(x * np.cos(angles)[labels] + y * np.sin(angles)[labels])

    def halves(self, centres: Floats, labels: Labels) -> Bools:
        """Cut each group across its long axis, through its centre, and tell each point's side."""
        return self.along(centres, labels) > 0


def sums(labels: Labels, values: Floats, k: int) -> Floats:
    """Add up the values of each of ``k`` groups."""
    return np.bincount(labels, values, k).astype(np.float64, copy=False)


def squared_lengths(offsets: Floats) -> Floats:
    """Give x² + y² along the last axis."""
    return offsets[..., 0] ** 2 + offsets[..., 1] ** 2


def squared_gaps(a: Floats, b: Floats) -> Floats:
    """Give the matrix of squared distances from each of ``a`` to each of ``b``."""
    return (a[:, :1] - b[:, 0]) ** 2 + (a[:, 1:] - b[:, 1]) ** 2


def merge_equal(xy: Floats, weights: Floats | None = None) -> tuple[Points, Labels]:
    """Merge equal positions into weights, and give the position of each row.

    The result is sorted, and the same to the last bit for any order of the rows.

    >>> points, rows = merge_equal(np.array([[5.0, 1], [2, 3], [5, 1]]))
    >>> points.xy.tolist(), points.weights.tolist(), rows.tolist()
    ([[2.0, 3.0], [5.0, 1.0]], [1.0, 2.0], [1, 0, 1])
    """
    # Complex numbers sort by x and then y. A quick sort by x alone leaves them little to do.
    order = np.argsort(xy[:, 0])
    pairs = np.ascontiguousarray(xy, dtype=np.float64).view(np.complex128)[:, 0]
    order = order[np.argsort(pairs[order], kind="stable")]
    pairs = pairs[order]
    new = np.concatenate([[True], pairs[1:] != pairs[:-1]])
    rows = np.empty(len(xy), dtype=np.intp)
    rows[order] = np.cumsum(new) - 1
    distinct = pairs[new].view(np.float64).reshape(-1, 2)
    if weights is None:
        return Points(distinct, np.diff(np.flatnonzero(new), append=len(xy)).astype(float)), rows
    rising = np.argsort(weights)  # the rounding of a sum depends on the order of its terms
    return Points(distinct, sums(rows[rising], weights[rising], len(distinct))), rows
