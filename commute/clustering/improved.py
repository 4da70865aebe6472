"""The improved k-means: it needs no k, no luck in its start, and no clean data."""

import numpy as np

from commute.clustering.cells import summarise, unit_square
from commute.clustering.choose import choose
from commute.clustering.estimator import KMeansEstimator
from commute.clustering.lloyd import MAX_ITERATIONS, Partition, lloyd, nearest
from commute.clustering.noise import DenseArea, NoiseRule, core_radii, disc_share, find_dense
from commute.clustering.points import NOISE, Floats, Labels, Mask, Points, sums
from commute.clustering.search import Search, is_clear

LEAST_POINTS = 10  # fewer say nothing about density, and have no noise
CELLS = 3000  # the search works on this many cells,
CELLS_PER_CLUSTER = 100  # or on this many for each cluster asked for
POLISH_DISTANCES = 1e7  # Lloyd on all the points stops after this many point-to-centre distances


class ImprovedKMeans(KMeansEstimator):
    """K-means in the plane that chooses k, sets noise aside, and always gives the same result.

    Leave ``n_clusters`` out to have it chosen. Clusters are numbered from the heaviest, and the
    label -1 is noise. ``n_iter_`` and ``history_`` describe the last Lloyd run, on all the points;
    ``n_search_iter_`` counts the steps of the search before it.

    >>> model = ImprovedKMeans().fit([(0, 0), (0, 2), (2, 0), (2, 2), (50, 0), (50, 3), (53, 0)])
    >>> model.cluster_centers_.tolist(), model.labels_.tolist()
    ([[1.0, 1.0], [51.0, 1.0]], [0, 0, 0, 0, 1, 1, 1])
    """

    def __init__(self, n_clusters: int | None = None) -> None:
        self.n_clusters = n_clusters

    def _fit(self, points: Points) -> tuple[Partition, Labels]:
        self._noise_rule: NoiseRule | None = None
        area, dense = find_dense(points)
        noise = np.zeros(len(points), dtype=bool)
        if self._can_set_aside(points, dense):
            centres, clear = self._search(points[dense])
            rule, sparse = self._make_noise_rule(points, dense, area, centres)
            if not clear:
                rule = rule.lenient(points[sparse], points.weights.sum())
            noise[sparse] = rule.rejects(points[sparse].xy)
            self._noise_rule, centres = rule, rule.centres
        else:
            centres, _ = self._search(points)
        partition = _polish(points[~noise], centres)
        labels = np.full(len(points), NOISE, dtype=np.intp)
        labels[~noise] = partition.labels
        return partition, labels

    def _can_set_aside(self, points: Points, dense: Mask) -> bool:
        """Sparse points must be the exception, and leave enough to cluster."""
        enough = points.count >= LEAST_POINTS and dense.sum() >= (self.n_clusters or 1)
        return bool(enough and 2 * points.weights[dense].sum() >= points.weights.sum())

    def _make_noise_rule(
        self, points: Points, dense: Mask, area: DenseArea, centres: Floats
    ) -> tuple[NoiseRule, Mask]:
        """Measure the clusters of the dense points. Give the rule, and who may be noise by it."""
        labels = nearest(points.xy, centres)
        radii, sparse = core_radii(points, dense, centres, labels), ~dense
        # A cluster too light to fill one disc is noise that fell together by chance.
        weights = sums(labels, points.weights * dense, len(centres))
        light = weights < min(disc_share(points) * points.weights.sum(), weights.max())
        if self.n_clusters is None and light.any():
            area = area.without(points[light[labels]].xy)
            centres, radii, sparse = centres[~light], radii[~light], ~area.holds(points.xy)
        return NoiseRule(area, centres, radii), sparse

    def _noise(self, xy: Floats) -> Mask:
        return self._noise_rule.rejects(xy) if self._noise_rule else super()._noise(xy)

    def _search(self, points: Points) -> tuple[Floats, bool]:
        """Find the centres, heaviest first, and tell whether they stand for distinct groups."""
        k = self.n_clusters
        xy, corner, side = unit_square(points.xy)
        unit = Points(xy, points.counts)
        cells, cell_of = summarise(unit, max(CELLS, CELLS_PER_CLUSTER * (k or 0)))
        search = Search(cells)
        if k is None:
            found = choose(search, len(unit), unit.scatter(cells.xy, cell_of).sum(axis=1))
        else:
            *_, found = search.descend(search.grow(min(2 * k + 20, len(cells))), k)
            found = search.swap(found)
        self.n_search_iter_ = search.iterations
        heaviest = np.argsort(-found.weights, kind="stable")
        # Points too close for the summary to part leave it short of k. Lloyd places the repeats.
        centres = corner + side * np.resize(found.centres[heaviest], (k or found.k, 2))
        return centres, is_clear(found)


def _polish(points: Points, centres: Floats) -> Partition:
    affordable = int(POLISH_DISTANCES / (len(points) * len(centres)))
    return lloyd(points, centres, min(affordable + 1, MAX_ITERATIONS))
