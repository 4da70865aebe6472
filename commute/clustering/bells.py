"""Put back together a group that was cut up for being wider or longer than the others.

The choice of k gives all clusters one shape. Here each has its own, and each of its points costs
the logarithm of the cluster's area over its weight. Cutting a bell raises that by 0.19 or more,
cutting even ground leaves it as it was, and parting two groups lowers it.
"""

import numpy as np

from commute.clustering.lloyd import Partition, nearest
from commute.clustering.points import squared_lengths, sums
from commute.clustering.search import Search
from commute.support.arrays import Floats

BELL_GAIN = 0.15  # for each point; pieces that gain this much as one are a bell,
BELL_POSITIONS = 15  # if they have enough positions to show it
CHANCE_GAIN = 2.2  # over √positions: what a piece gains by chance, having been cut to fit
LONE_VARIANCE = 0.25  # × the squared gap to the next centre: the ground that one position covers
THINNEST = 1e-6  # of its length; a cluster that is thinner is a line, blurred by rounding
HEAVY_TAILS = 3.8  # a bell has a kurtosis of 3, and a city's core with its suburbs 4 or more


def join_bells(search: Search, partition: Partition, blur: Floats) -> Partition:
    """Give each bell one centre. ``blur`` is the covariance that the cells hide: xx, xy and yy."""
    # A scrap that one round leaves over grows in Lloyd's steps, and the next round takes it.
    while partition.k > 1 and len(centres := _joined_centres(partition, blur)) < partition.k:
        partition = search.settle(centres)
    return partition


def has_heavy_tails(partition: Partition) -> bool:
    """Tell clusters that are no bells along their long axes. The widest count most."""
    points, labels, weights = partition.points, partition.labels, partition.weights
    squares = points.along(partition.centres, labels) ** 2
    variances = sums(labels, points.weights * squares, partition.k)[labels] / weights[labels]
    return bool((points.weights * (squares**2 - HEAVY_TAILS * variances**2)).sum() > 0)


def _joined_centres(partition: Partition, blur: Floats) -> Floats:
    """Join pairs, cheapest first, into one tree, and keep the branches that cost least.

    It takes the whole tree, because two pieces of a bell need not be a bell.
    """
    groups = _groups(partition, blur)
    least, left = _cost(groups), np.ones(groups.shape[1], dtype=bool)
    kept = [[centre] for centre in groups[2:4].T.copy()]
    rises = _cost(_union(groups[:, :, None], groups[:, None])) - least[:, None] - least
    np.fill_diagonal(rises, np.inf)
    for _ in range(len(kept) - 1):
        a, b = divmod(int(rises.argmin()), len(kept))
        groups[:, a], left[b] = _union(groups[:, a], groups[:, b]), False
        costs = _cost(groups)
        apart, together = least[a] + least[b], costs[a] + BELL_GAIN * groups[0, a]
        if together < apart and groups[1, a] >= BELL_POSITIONS:
            least[a], kept[a] = together, [groups[2:4, a].copy()]
        else:
            least[a], kept[a] = apart, kept[a] + kept[b]
        rise = _cost(_union(groups[:, a, None], groups)) - costs[a] - costs
        rises[a] = rises[:, a] = np.where(left, rise, np.inf)
        rises[b] = rises[:, b] = rises[a, a] = np.inf
    return np.array(kept[left.argmax()])


def _groups(partition: Partition, blur: Floats) -> Floats:
    """Give a column for each cluster: weight, positions, centre x and y, scatter xx, xy and yy."""
    points, labels = partition.points, partition.labels
    centres, weights = points.means(labels, partition.k)
    positions = np.bincount(labels, minlength=partition.k)
    scatter = points.scatter(centres, labels) + blur[:, None] * weights
    gaps = squared_lengths(centres - centres[nearest(centres, centres, second=True)])
    scatter[::2] += LONE_VARIANCE * gaps * weights / np.maximum(positions, 1)
    return np.vstack([weights, positions, centres.T, scatter])[:, weights > 0]


def _union(a: Floats, b: Floats) -> Floats:
    x, y = offset = b[2:4] - a[2:4]
    union = a + b
    share = b[0] / union[0]
    union[2:4] = a[2:4] + share * offset
    union[4:] += a[0] * share * np.array([x * x, x * y, y * y])
    return union


def _cost(groups: Floats) -> Floats:
    weight, positions, _, _, *scatter = groups
    xx, xy, yy = scatter / weight
    area = np.sqrt(np.maximum(xx * yy - xy * xy, (THINNEST * (xx + yy)) ** 2))
    return np.asarray(weight * (np.log(area / weight) + CHANCE_GAIN / np.sqrt(positions)))
