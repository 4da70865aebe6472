"""The improved k-means: it needs no k, no luck in its start, and no clean data."""

from typing import NamedTuple

import numpy as np

from commute.clustering.choose import are_piles, choose, hollow
from commute.clustering.estimator import KMeansEstimator
from commute.clustering.lloyd import MAX_ITERATIONS, Partition, lloyd, nearest
from commute.clustering.noise import (
    DenseArea,
    NoiseRule,
    chance_clumps,
    core_radii,
    find_dense,
    in_stray_units,
)
from commute.clustering.points import NOISE, Labels, Points
from commute.clustering.quadtree import summarise, unit_square
from commute.clustering.search import Search, is_clear
from commute.support.arrays import Bools, Floats

LEAST_POINTS = 10  # fewer say nothing about density, and have no noise
CELLS = 3000  # the search works on this many cells,
CELLS_PER_CLUSTER = 100  # or on this many for each cluster asked for
RETURNING_ERROR = 0.01  # when sparse points that are not noise add this much error, swap again
POLISH_DISTANCES = 1e7  # Lloyd on all the points stops after this many point-to-centre distances


class Found(NamedTuple):
    """Centres, their squared error, and whether they stand for distinct groups."""

    centres: Floats
    error: float
    clear: bool


class ImprovedKMeans(KMeansEstimator):
    """K-means in the plane that chooses k, sets noise aside, and always gives the same result.

    Leave ``n_clusters`` out to have it chosen. The label -1 is noise. ``n_iter_`` and ``history_``
    describe the last Lloyd run, on all the points; ``n_search_iter_`` counts the steps before it.

    >>> model = ImprovedKMeans().fit([(0, 0), (0, 2), (2, 0), (2, 2), (50, 0), (50, 3), (53, 0)])
    >>> model.cluster_centers_.tolist(), model.labels_.tolist()
    ([[1.0, 1.0], [51.0, 1.0]], [0, 0, 0, 0, 1, 1, 1])
    """

    def __init__(self, n_clusters: int | None = None) -> None:
        self.n_clusters = n_clusters

    def _fit(self, points: Points) -> tuple[Partition, Labels]:
        self._noise_rule: NoiseRule | None = None
        self.n_search_iter_ = 0
        counted = points if are_piles(len(points), points.count) else in_stray_units(points)
        area, dense = find_dense(counted)
        if self._can_set_aside(counted, dense):
            centres, noise = self._search_around_noise(counted, dense, area)
        else:
            centres, noise = self._search(points).centres, np.zeros(len(points), dtype=bool)
        partition = _polish(points[~noise], centres)
        labels = np.full(len(points), NOISE, dtype=np.intp)
        labels[~noise] = partition.labels
        return partition, labels

    def _noise(self, xy: Floats) -> Bools:
        return self._noise_rule.rejects(xy) if self._noise_rule else super()._noise(xy)

    def _can_set_aside(self, points: Points, dense: Bools) -> bool:
        """Sparse points must be the exception, and leave enough to cluster."""
        enough = points.count >= LEAST_POINTS and dense.sum() >= (self.n_clusters or 1)
        return bool(enough and 2 * points.weights[dense].sum() >= points.weights.sum())

    def _search_around_noise(
        self, points: Points, dense: Bools, area: DenseArea
    ) -> tuple[Floats, Bools]:
        """Find the centres of the dense points, and take back the sparse ones that are near."""
        found = self._search(points[dense])
        rule, sparse = self._make_noise_rule(points, dense, area, found.centres)
        if not found.clear:
            rule = rule.lenient(points[sparse], points.weights.sum())
        self._noise_rule = rule
        noise = sparse.copy()
        noise[sparse] = rule.rejects(points[sparse].xy)
        if found.clear and self.n_clusters is None:
            return rule.centres, noise  # a swap would take a tight group's centre for a wide one
        if lloyd(points[sparse & ~noise], rule.centres, 0).error > RETURNING_ERROR * found.error:
            return self._search(points[~noise], rule.centres).centres, noise
        return rule.centres, noise

    def _make_noise_rule(
        self, points: Points, dense: Bools, area: DenseArea, centres: Floats
    ) -> tuple[NoiseRule, Bools]:
        """Measure the clusters of the dense points. Give the rule, and who may be noise by it."""
        labels = nearest(points.xy, centres)
        radii, sparse = core_radii(points, dense, centres, labels), ~dense
        light = chance_clumps(points, dense, area.grid, labels, len(centres))
        if self.n_clusters is None and light.any():
            area = area.without(points[light[labels]].xy)
            centres, radii, sparse = centres[~light], radii[~light], ~area.holds(points.xy)
        return NoiseRule(area, centres, radii), sparse

    def _search(self, points: Points, start: Floats | None = None) -> Found:
        """Find centres on a summary of the points, or better ones than ``start``."""
        k = self.n_clusters if start is None else len(start)
        xy, corner, side = unit_square(points.xy)
        unit = Points(xy, points.counts)
        cells, cell_of = summarise(unit, max(CELLS, CELLS_PER_CLUSTER * (self.n_clusters or 0)))
        search = Search(cells)
        if start is not None:
            before = search.settle((start - corner) / side)
            found = search.swap(before.centres)
            if self.n_clusters is None and hollow(found).sum() > hollow(before).sum():
                found = before  # less error is not worth two small towns
        elif k is not None:
            *_, coarsest = search.descend(search.grow(min(2 * k + 20, len(cells))), k)
            found = search.swap(coarsest.centres)
        else:
            found, distinct = choose(search, len(unit), unit.scatter(cells.xy, cell_of).sum(axis=1))
        self.n_search_iter_ += search.iterations
        heaviest = found.centres[np.lexsort((found.centres[:, 0], -found.weights))]
        # Points too close for the summary to part leave it short of k. Lloyd places the repeats.
        centres = corner + side * np.resize(heaviest, (k or found.k, 2))
        error = found.error * side**2 * points.weights.sum() / points.count
        return Found(centres, error, is_clear(found) if k else distinct)


def _polish(points: Points, centres: Floats) -> Partition:
    affordable = int(POLISH_DISTANCES / (len(points) * len(centres)))
    return lloyd(points, centres, min(affordable + 1, MAX_ITERATIONS))
