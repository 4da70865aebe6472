"""Choose the number of clusters: the one at which they cover least ground.

A cluster's area is the root of the determinant of its covariance. Cutting even ground into k
parts leaves k × area as it was, cutting a bell raises it, and parting two groups lowers it.
Scores are logarithms, lower is better, and infinity is no better than one cluster.
"""

import numpy as np

from commute.clustering.bells import has_heavy_tails, join_bells
from commute.clustering.lloyd import Partition
from commute.clustering.points import squared_gaps, sums
from commute.clustering.search import Search, a_tenth, is_clear, merge, split
from commute.support.arrays import Bools, Floats

MOST_CLUSTERS = 256  # the search starts here, and so finds up to about 200
MOST_UNCLEAR_CLUSTERS = 40  # a city has structure at every scale; more than this must be clear
LEAST_GAIN = 0.05  # over one cluster; hexagons alone gain 0.04 on an even square
CHANCE_GAIN = 2.5  # × √(k / positions): what k-means gains on a small sample by chance
TILT = 0.1  # × log k, so that the smaller of two equally good k wins
TIGHT_PILES = 100  # piles form groups when that cuts k × error this many times, or they stand apart
GROUP_POSITIONS = 3  # one or two positions often lie apart by chance
RESOLUTION = 1e-8  # of the unit square; a spread under this is rounding
LINE_WIDTH = 1e-6  # of its length; an exact line is taken as this wide, so lengths alone decide

# Separation is the distance between two centres over the sum of their radii.
TOUCHING = 1.0
DISTINCT = 1.15  # the closest parts of a city lie under this
GAP = 1.8  # the parts of an even line reach √3 with no gap between them
FAR_APART = 2.5
TOUCHING_COST = 0.2  # × log(FAR_APART / separation), so that no wide cluster is cut for little

MIDDLE = 0.35  # of a cluster's deviation; so near its centre lies a fifth of an even line
HOLLOW_SHARE = 0.08  # with less than this in its middle, a cluster is two,
HOLLOW_POSITIONS = 50  # unless it has fewer positions, which may leave a gap by chance


class Scores:
    """Scores partitions of the cells that summarise so many distinct positions.

    ``whole`` is the partition into one cluster, and ``hidden`` the scatter inside the cells.
    """

    def __init__(self, whole: Partition, positions: int, hidden: Floats) -> None:
        self._positions = positions
        self._hidden = hidden
        self._thinnest = LINE_WIDTH**2 * whole.error
        self._width = self._axes(whole)[1]
        self._one_cluster = self._area(whole)

    def rough(self, partition: Partition) -> float:
        """Score by area alone."""
        area = self._area(partition) - self._one_cluster
        return area + TILT * float(np.log(partition.k)) if area < -LEAST_GAIN else np.inf

    def full(self, partition: Partition) -> float:
        """Score by area and separation. It is never under the rough score."""
        if partition.k > MOST_UNCLEAR_CLUSTERS and not is_clear(partition):
            return np.inf
        separation = np.clip(_separation(partition), TOUCHING, FAR_APART)
        return self.rough(partition) + TOUCHING_COST * float(np.log(FAR_APART / separation))

    def lopsided(self, partition: Partition) -> float:
        """Score groups with gaps between them, where a light one counts as part of a cluster.

        Groups that stand apart need no gain in area, which a handful of points cannot show.
        """
        if partition.k > MOST_UNCLEAR_CLUSTERS or _separation(partition) < GAP:
            return np.inf
        shares = partition.weights[partition.weights > 0] / partition.weights.sum()
        unevenness = np.log(partition.k) + (shares * np.log(shares)).sum()
        area = float(self._area(partition) - unevenness - self._one_cluster)
        return area if area < -LEAST_GAIN or _stand_apart(partition) else np.inf

    def _axes(self, partition: Partition) -> tuple[float, float]:
        """Give the scatter within clusters along its long axis, and across it."""
        scatter = partition.points.scatter(partition.centres, partition.labels)
        xx, xy, yy = scatter.sum(axis=1) + self._hidden
        mean, difference = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        major = mean + difference
        return major, max(mean - difference, min(self._thinnest, major))

    def _area(self, partition: Partition) -> float:
        k, n = partition.k, self._positions
        major, minor = self._axes(partition)
        # Clusters of few points are thin by chance, so they are taken as that much rounder.
        minor += min(major - minor, self._width) * min(2 * k / n, 1)
        return float(np.log(k * np.sqrt(major * minor) / (n - k)) + CHANCE_GAIN * np.sqrt(k / n))


def choose(search: Search, positions: int, hidden: Floats) -> tuple[Partition, bool]:
    """Grow well past any likely k, merge back down to one cluster, and keep the best on the way.

    Also tell whether its clusters are distinct groups, unlike the parts of a city.
    """
    weight = search.points.weights.sum()
    hidden = hidden + weight * RESOLUTION**2 * np.array([1, 0, 1])
    *ladder, whole = search.descend(search.grow(min(MOST_CLUSTERS, (positions + 1) // 2)), 1)
    best = whole
    if ladder:
        scores = Scores(whole, positions, hidden)
        if found := _best_rung(ladder, scores):
            best = _climb(search, found, scores)
        elif scores.lopsided(found := min(ladder, key=scores.lopsided)) < np.inf:
            best = found
    grouped = TIGHT_PILES * best.k * best.error < whole.error or _stand_apart(best)
    if are_piles(positions, search.points.count) and not grouped:
        return search.settle(search.points.xy), True
    if not _are_distinct(best):
        bells = join_bells(search, best, hidden / weight)
        if bells.k < best.k and _separation(bells) >= GAP and not has_heavy_tails(bells):
            return bells, True
    best = _part_hollow(search, best)
    return best, _are_distinct(best)


def _best_rung(ladder: list[Partition], scores: Scores) -> Partition | None:
    best, lowest = None, np.inf
    for rough, partition in sorted(((scores.rough(p), p) for p in ladder), key=lambda r: r[0]):
        if rough < lowest and (score := scores.full(partition)) < lowest:
            best, lowest = partition, score
    return best


def _climb(search: Search, best: Partition, scores: Scores) -> Partition:
    """Try one cluster fewer, and one more, while that scores better: the ladder skips some k."""
    best = min(search.swap(best.centres), best, key=scores.full)
    lowest = scores.full(best)
    for move in (merge, split):
        while 2 * (trial := search.settle(move(best, 1))).k <= len(search.points):
            if trial.k == best.k or (score := scores.full(trial)) >= lowest:
                break
            best, lowest = trial, score
    return best


def _part_hollow(search: Search, partition: Partition) -> Partition:
    """Cut hollow clusters in two. The score may miss them, being an average over all clusters."""
    for _ in range(partition.k, MOST_UNCLEAR_CLUSTERS):
        if not (among := hollow(partition)).any():
            break
        partition = search.settle(split(partition, 1, among))
    return partition


def _separation(partition: Partition) -> float:
    """Give the separation of the closest pair of clusters, or of the closest tenth."""
    centres = partition.centres
    radii = partition.points.radii(centres, partition.labels) + RESOLUTION
    ratios = np.sqrt(squared_gaps(centres, centres)) / (radii[:, None] + radii)
    np.fill_diagonal(ratios, np.inf)
    return float(np.sort(ratios.min(axis=1))[: 2 * a_tenth(partition)].mean())


def hollow(partition: Partition) -> Bools:
    """Tell the clusters whose centre lies in empty land, as between two small towns."""
    points, labels, k = partition.points, partition.labels, partition.k
    squares = points.along(points.means(labels, k)[0], labels) ** 2
    scatter = sums(labels, points.weights * squares, k)
    in_middle = squares * partition.weights[labels] <= MIDDLE**2 * scatter[labels]
    empty = sums(labels, points.weights * in_middle, k) < HOLLOW_SHARE * partition.weights
    return empty & (np.bincount(labels, minlength=k) >= HOLLOW_POSITIONS)


def _are_distinct(partition: Partition) -> bool:
    return is_clear(partition) and _separation(partition) >= DISTINCT


def _stand_apart(partition: Partition) -> bool:
    """Tell groups that lie far apart, with too many positions in each for that to be chance."""
    filled = np.bincount(partition.labels, minlength=partition.k).min() >= GROUP_POSITIONS
    return bool(partition.k > 1 and filled and _separation(partition) >= FAR_APART)


def are_piles(positions: int, count: float) -> bool:
    """Tell a few positions, repeated so often that each is a place and not a draw from one."""
    return positions <= MOST_UNCLEAR_CLUSTERS and count / positions >= max(2, positions / 2)
