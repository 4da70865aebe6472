"""Lloyd's step, which every k-means here shares: assign to the nearest centre, then average."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commute.clustering.points import Labels, Points, sums
from commute.support.arrays import Floats

MAX_ITERATIONS = 5000
BLOCK_DISTANCES = 1 << 16  # a block stays in the processor's cache, and on one BLAS thread
TREE_CENTRES = 300  # with more centres than this, a k-d tree is faster than trying each


@dataclass(frozen=True)
class Partition:
    """Points, each labelled with its nearest centre.

    ``history`` holds the centres at the start and after each iteration.
    """

    points: Points
    labels: Labels
    history: list[Floats]

    @property
    def centres(self) -> Floats:
        return self.history[-1]

    @property
    def k(self) -> int:
        return len(self.centres)

    @property
    def iterations(self) -> int:
        return len(self.history) - 1

    @cached_property
    def weights(self) -> Floats:
        """The weight of each cluster."""
        return sums(self.labels, self.points.weights, self.k)

    @cached_property
    def error(self) -> float:
        """The weighted sum of squared distances from the centres."""
        squares = self.points.squared_distances(self.centres, self.labels)
        return float((self.points.weights * squares).sum())


def nearest(xy: Floats, centres: Floats, *, second: bool = False) -> Labels:
    """Give the index of each point's nearest centre, or of its second nearest.

    >>> nearest(np.array([[9.0, 0], [4, 0]]), np.array([[0.0, 0], [20, 0], [10, 0]])).tolist()
    [2, 0]
    """
    if len(centres) > TREE_CENTRES:
        from scipy.spatial import KDTree

        return np.asarray(KDTree(centres).query(xy, [1 + second])[1][:, 0], dtype=np.intp)
    # |p - c|² ranks as |c|² - 2 p·c, which is one matrix product. Measuring from the middle
    # centre keeps the digits that map coordinates in the millions would lose.
    origin = np.sort(centres, axis=0)[len(centres) // 2]
    x, y = (centres - origin).T
    terms = np.array([-2 * x, -2 * y, x * x + y * y])
    lifted = np.ones((3, len(xy)))
    np.subtract(xy.T, origin[:, None], out=lifted[:2], order="C")
    labels = np.empty(len(xy), dtype=np.intp)
    rows = BLOCK_DISTANCES // len(centres)
    for start in range(0, len(xy), rows):
        block = slice(start, start + rows)
        ranks = lifted[:, block].T @ terms
        if second:
            ranks[np.arange(len(ranks)), ranks.argmin(axis=1)] = np.inf
        ranks.argmin(axis=1, out=labels[block])
    return labels


def move_centres(points: Points, centres: Floats, labels: Labels) -> Floats:
    """Move each centre to the mean of its points. An empty one takes the worst served point."""
    means, weights = points.means(labels, len(centres))
    if weights.all():
        return means
    squares = points.squared_distances(centres, labels)
    empty = np.flatnonzero(weights == 0)[: np.count_nonzero(squares)]
    labels = labels.copy()
    labels[np.argsort(-squares, kind="stable")[: len(empty)]] = empty
    means, weights = points.means(labels, len(centres))
    return np.where(weights[:, None] > 0, means, centres)


def lloyd(points: Points, start: Floats, max_iterations: int = MAX_ITERATIONS) -> Partition:
    """Take Lloyd steps until nothing moves. The step that finds so counts as an iteration."""
    history = [start]
    labels = nearest(points.xy, start)
    for _ in range(max_iterations):
        history.append(move_centres(points, history[-1], labels))
        if (history[-1] == history[-2]).all():
            break
        labels = nearest(points.xy, history[-1])
    return Partition(points, labels, history)
