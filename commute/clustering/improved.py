"""The improved k-means: it needs no k, no luck in its start, and no clean data."""

import numpy as np

from commute.clustering.cells import summarise, unit_square
from commute.clustering.choose import choose
from commute.clustering.estimator import KMeansEstimator
from commute.clustering.lloyd import MAX_ITERATIONS, Partition, lloyd, nearest
from commute.clustering.noise import DenseArea, NoiseRule
from commute.clustering.points import Floats, Mask, Points
from commute.clustering.search import Search

CELLS = 3000  # the search works on this many cells,
CELLS_PER_CLUSTER = 100  # or on this many for each cluster asked for
POLISH_DISTANCES = 1e7  # Lloyd on all the points stops after this many point-to-centre distances,
POLISH_ITERATIONS = 3  # or this many steps if that is more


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

    def _fit(self, points: Points) -> Partition:
        area = DenseArea.of(points)
        dense = points[area.holds(points.xy)]
        self._noise_rule = None
        if len(dense) < (self.n_clusters or 1) or 2 * dense.weights.sum() < points.weights.sum():
            return _polish(points, self._search(points))  # noise is the exception, never the rule
        centres = self._search(dense)
        radii = dense.radii(centres, nearest(dense.xy, centres))
        self._noise_rule = NoiseRule(area, centres, radii)
        return _polish(points[~self._noise(points.xy)], centres)

    def _noise(self, xy: Floats) -> Mask:
        return self._noise_rule.rejects(xy) if self._noise_rule else super()._noise(xy)

    def _search(self, points: Points) -> Floats:
        """Find the centres on a summary of the points, heaviest first."""
        k = self.n_clusters
        xy, corner, side = unit_square(points.xy)
        unit = Points(xy, points.weights * (points.count / points.weights.sum()))
        cells, cell_of = summarise(unit, max(CELLS, CELLS_PER_CLUSTER * (k or 0)))
        search = Search(cells)
        if k is None:
            found = choose(search, unit, unit.scatter(cells.xy, cell_of).sum(axis=1))
        else:
            *_, found = search.descend(search.grow(min(2 * k + 20, len(cells))), k)
            found = search.swap(found)
        self.n_search_iter_ = search.iterations
        heaviest = np.argsort(-cells.means(found.labels, found.k)[1], kind="stable")
        # Points too close for the summary to part leave it short of k. Lloyd places the repeats.
        return corner + side * np.resize(found.centres[heaviest], (k or found.k, 2))


def _polish(points: Points, centres: Floats) -> Partition:
    affordable = int(POLISH_DISTANCES / (len(points) * len(centres)))
    return lloyd(points, centres, min(max(affordable, POLISH_ITERATIONS), MAX_ITERATIONS))
