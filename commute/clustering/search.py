"""Find good centres without luck: grow by splitting, merge back down, and swap."""

from collections.abc import Iterator

import numpy as np

from commute.clustering.lloyd import BLOCK_DISTANCES, Partition, lloyd, nearest
from commute.clustering.points import Labels, Points, squared_gaps, squared_lengths, sums
from commute.support.arrays import Bools, Floats

QUICK_ITERATIONS = 2  # after each round of splits or merges
SETTLE_ITERATIONS = 10  # before two partitions are compared
MERGE_SHARE = 0.07  # of the clusters go in one round, so one at a time under 29
LEAST_SWAP = 4  # the first swap moves a tenth of the centres, or this many
SWAP_GAIN = 0.001  # of the error; a swap that gains less is the last of its size
CLEAR_RATIO = 4.0  # of merge cost to split gain; distinct groups lie above it, cities at about 2


def paper_start(points: Points) -> Floats:
    """Give the paper's m0 (the mean), m1 (farthest from m0) and m2 (farthest from m1).

    >>> paper_start(Points(np.array([[0.0, 0], [1, 0], [8, 0]]), np.ones(3))).tolist()
    [[3.0, 0.0], [8.0, 0.0], [0.0, 0.0]]
    """
    start = [points.mean]
    for _ in range(min(2, len(points) - 1)):
        start.append(points.xy[squared_lengths(points.xy - start[-1]).argmax()])
    return np.array(start)


class Search:
    """The moves of the search on one set of points. It counts the Lloyd steps that they take."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self.iterations = 0

    def settle(self, centres: Floats, max_iterations: int = SETTLE_ITERATIONS) -> Partition:
        """Run Lloyd from these centres."""
        partition = lloyd(self.points, centres, max_iterations)
        self.iterations += partition.iterations
        return partition

    def grow(self, k: int) -> Partition:
        """Split from the paper's start until there are ``k`` clusters, or none can be split."""
        partition = self.settle(paper_start(self.points)[:k], QUICK_ITERATIONS)
        while partition.k < k:
            centres = split(partition, k - partition.k)
            if len(centres) == partition.k:
                break
            partition = self.settle(centres, QUICK_ITERATIONS)
        return partition

    def descend(self, partition: Partition, k: int) -> Iterator[Partition]:
        """Yield this partition, and ever coarser ones down to ``k`` clusters."""
        yield partition
        while partition.k > k:
            count = min(max(int(MERGE_SHARE * partition.k), 1), partition.k - k)
            partition = self.settle(merge(partition, count), QUICK_ITERATIONS)
            yield partition

    def swap(self, centres: Floats) -> Partition:
        """Move centres from where they help least to where they help most, while that pays."""
        best = self.settle(centres)
        count = max(a_tenth(best), LEAST_SWAP)
        while count:
            goal, grown = (1 - SWAP_GAIN) * best.error, self.settle(split(best, count))
            for shrink in (drop, merge) if count <= LEAST_SWAP else (drop,):
                trial = grown
                while trial.k > best.k:
                    trial = self.settle(shrink(trial, trial.k - best.k))
                best = min(best, trial, key=lambda p: p.error)
                if best.error < goal:
                    break
            else:
                count = count * 2 // 3
        return best


def split(partition: Partition, count: int, among: Bools | bool = True) -> Floats:
    """Give the centres after cutting in two the clusters that gain most, ``count`` at most."""
    halves, gains = _halves(partition)
    gains *= among
    chosen = np.argsort(-gains, kind="stable")[:count]
    chosen = chosen[gains[chosen] > gains.max() / 8]  # the halves of the best may gain more
    centres = partition.centres.copy()
    centres[chosen] = halves[chosen]
    return np.concatenate([centres, halves[chosen + partition.k]])


def merge(partition: Partition, count: int) -> Floats:
    """Give the centres after joining the pairs that cost least, ``count`` at most."""
    centres = partition.centres.copy()
    weights = partition.weights + 1e-100
    partners, costs = _cheapest_partners(partition)
    touched: set[int] = set()
    gone: list[int] = []
    for a in np.argsort(costs, kind="stable")[: 2 * count - 1].tolist():
        b = int(partners[a])
        if len(gone) < count and touched.isdisjoint((a, b)):
            centres[a] += (centres[b] - centres[a]) * (weights[b] / (weights[a] + weights[b]))
            touched.update((a, b))
            gone.append(b)
    return np.delete(centres, gone, axis=0)


def drop(partition: Partition, count: int) -> Floats:
    """Give the centres without those that are missed least, ``count`` at most.

    In a dense core many neighbours share out a lost centre's points, which a merge cannot see.
    """
    points, centres, labels = partition.points, partition.centres, partition.labels
    losses = points.squared_distances(centres, nearest(points.xy, centres, second=True))
    losses -= points.squared_distances(centres, labels)
    neighbours = nearest(centres, centres, second=True)
    needed: set[int] = set()
    gone: list[int] = []
    for a in np.argsort(sums(labels, points.weights * losses, partition.k), kind="stable").tolist():
        if len(gone) < count and a not in needed:
            needed.add(int(neighbours[a]))
            gone.append(a)
    return np.delete(centres, gone, axis=0)


def is_clear(partition: Partition) -> bool:
    """Tell distinct groups, whose cheapest merges cost far more than their best splits gain."""
    count = a_tenth(partition)
    cost = np.sort(_cheapest_partners(partition)[1])[: 2 * count].mean()  # a pair is listed twice
    gain = np.sort(_halves(partition)[1])[-count:].mean()
    return bool(cost >= CLEAR_RATIO * gain)


def a_tenth(partition: Partition) -> int:
    """Give a tenth of the number of clusters, and at least one."""
    return max(partition.k // 10, 1)


def _halves(partition: Partition) -> tuple[Floats, Floats]:
    """Give the centroids of all first halves and then all second, and the gain of each cut."""
    points, labels, k = partition.points, partition.labels, partition.k
    sides = points.halves(points.means(labels, k)[0], labels)
    halves, weights = points.means(labels + k * sides, 2 * k)
    return halves, _ward(weights[:k], weights[k:], squared_lengths(halves[:k] - halves[k:]))


def _cheapest_partners(partition: Partition) -> tuple[Labels, Floats]:
    """Give the cluster that each joins at least cost, and that cost."""
    centres, weights, k = partition.centres, partition.weights, partition.k
    partners, costs = np.empty(k, dtype=np.intp), np.empty(k)
    step = BLOCK_DISTANCES // k + 1
    for start in range(0, k, step):
        rows = slice(start, start + step)
        block = _ward(weights[rows, None], weights, squared_gaps(centres[rows], centres))
        np.fill_diagonal(block[:, start:], np.inf)
        partners[rows], costs[rows] = block.argmin(axis=1), block.min(axis=1)
    return partners, costs


def _ward(a: Floats, b: Floats, squared_gap: Floats) -> Floats:
    """Give the error that joining two groups of these weights adds, and parting them removes."""
    return squared_gap * a * b / (a + b + 1e-300)
