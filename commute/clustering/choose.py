"""Choose the number of clusters: the one at which they cover least ground.

A cluster's area is the root of the determinant of its covariance. Cutting even ground into k
parts leaves k × area as it was, cutting a bell raises it, and parting two groups lowers it.
Scores are logarithms, and lower is better.
"""

import numpy as np

from commute.clustering.lloyd import Partition
from commute.clustering.points import Floats
from commute.clustering.search import CLEAR, Search, merge, sharpness, split

MOST_CLUSTERS = 256  # the search starts here, and so finds up to about 200
MOST_UNCLEAR_CLUSTERS = 40  # a city has structure at every scale; more than this must be clear
LEAST_GAIN = 0.05  # over one cluster; hexagons alone gain 0.04 on an even square
CHANCE_GAIN = 2.5  # × √(k / positions): what k-means gains on a small sample by chance
TILT = 0.1  # × log k, so that the smaller of two equally good k wins
SHARPNESS_WEIGHT = 0.2  # × log sharpness, so that a large cluster is not halved for a slight gain
SHARPEST = 8.0
TIGHT_PILES = 100  # piles form groups only when that cuts k × error this many times


class Scores:
    """Scores partitions of cells that summarise so many distinct positions.

    ``hidden`` is the scatter (xx, xy, yy) inside the cells.
    """

    def __init__(self, whole: Partition, positions: int, hidden: Floats) -> None:
        self._positions, self._hidden = positions, hidden
        major, minor = self._axes(whole)
        self._width = minor + 1e-12 * major  # on an exact line, lengths alone decide
        self._one_cluster = self._area(whole)

    def rough(self, partition: Partition) -> float:
        """Score by area alone. Infinite when that is no better than one cluster."""
        area = self._area(partition) - self._one_cluster
        return area + TILT * float(np.log(partition.k)) if area < -LEAST_GAIN else np.inf

    def full(self, partition: Partition) -> float:
        """Score by area and sharpness. It is never under the rough score."""
        sharp = sharpness(partition)
        if partition.k > MOST_UNCLEAR_CLUSTERS and sharp < CLEAR:
            return np.inf
        bluntness = SHARPEST / min(max(sharp, 1), SHARPEST)
        return self.rough(partition) + SHARPNESS_WEIGHT * float(np.log(bluntness))

    def _axes(self, partition: Partition) -> tuple[float, float]:
        scatter = partition.points.scatter(partition.centres, partition.labels)
        xx, xy, yy = scatter.sum(axis=1) + self._hidden
        mean, difference = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        return mean + difference + 1e-100, max(mean - difference, 0)

    def _area(self, partition: Partition) -> float:
        k, n = partition.k, self._positions
        major, minor = self._axes(partition)
        # Clusters of few points are thin by chance, so they are taken as that much rounder.
        minor += min(major - minor, self._width) * min(2 * k / n, 1)
        return float(np.log(k * np.sqrt(major * minor) / (n - k)) + CHANCE_GAIN * np.sqrt(k / n))


def choose(search: Search, positions: int, hidden: Floats) -> Partition:
    """Grow well past any likely k, merge back down to one cluster, and keep the best on the way."""
    ladder = list(search.descend(search.grow(min(MOST_CLUSTERS, (positions + 1) // 2)), 1))
    best = whole = ladder.pop()
    if ladder:
        scores = Scores(whole, positions, hidden)
        lowest = np.inf
        for rough, partition in sorted(((scores.rough(p), p) for p in ladder), key=lambda r: r[0]):
            if rough < lowest and (score := scores.full(partition)) < lowest:
                best, lowest = partition, score
        if best is not whole:
            best = _climb(search, best, scores)
    tight = TIGHT_PILES * best.k * best.error < whole.error
    if _are_piles(positions, search.points.count) and not tight:
        return search.settle(search.points.xy)
    return best


def _climb(search: Search, best: Partition, scores: Scores) -> Partition:
    """Try one cluster fewer, and one more, while that scores better: the ladder skips some k."""
    best = min(search.swap(best), best, key=scores.full)
    lowest = scores.full(best)
    for move in (merge, split):
        while 2 * (trial := search.settle(move(best, 1))).k <= len(search.points):
            if trial.k == best.k or (score := scores.full(trial)) >= lowest:
                break
            best, lowest = trial, score
    return best


def _are_piles(positions: int, count: float) -> bool:
    """Tell a few positions, repeated so often that each is a place and not a draw from one."""
    return positions <= MOST_UNCLEAR_CLUSTERS and count / positions >= max(2, positions / 2)
