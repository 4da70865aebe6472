"""The paper's own method (its sections 1.4 and 3.2), step by step, for reproduction.

`docs/method.md` says how its lost formulas are read.
"""

import numpy as np
import pandas as pd

from commute.clustering.borders import Locate
from commute.clustering.join import Joined, Side, join_sides
from commute.clustering.lloyd import Partition, lloyd
from commute.clustering.points import NOISE, Labels, Points, merge_equal, squared_gaps
from commute.clustering.quadtree import summarise
from commute.clustering.search import paper_start
from commute.support.arrays import Bools, Floats

MOST_POSITIONS = 2000  # S_i is quadratic, so more positions than this are snapped to as many cells
MOST_CLUSTERS = 300  # the paper's k has no bound of its own


def isolated(points: Points) -> Bools:
    """Tell the points whose sum of distances to all others, S_i, exceeds the mean sum, H.

    >>> isolated(Points(np.array([[0.0, 0], [1, 0], [2, 0], [9, 0]]), np.ones(4))).tolist()
    [False, False, False, True]
    """
    s = (np.sqrt(squared_gaps(points.xy, points.xy)) * points.weights).sum(axis=1)
    h = np.average(s, weights=points.weights)
    return np.asarray(s > h * (1 + 1e-9))  # rounding must not part equal sums


def grow(points: Points) -> Partition:
    """Run Lloyd from m0, m1 and m2, and again after each new centroid. The history has it all."""
    partition = lloyd(points, paper_start(points))
    history = list(partition.history)
    while partition.k < MOST_CLUSTERS and (member := _next_centroid(partition)) is not None:
        partition = lloyd(points, np.vstack([partition.centres, member]))
        history += partition.history[1:]
    return Partition(points, partition.labels, history)


def _next_centroid(partition: Partition) -> Floats | None:
    """Give the first cluster's farthest member for which D > C and DCA rises, if there is one."""
    points, centres, labels, k = partition.points, partition.centres, partition.labels, partition.k
    if k < 2:
        return None
    between = np.sqrt(squared_gaps(centres, centres))[np.triu_indices(k, 1)]
    distances = np.sqrt(points.squared_distances(centres, labels))
    order = np.lexsort((-distances, labels))
    farthest = order[np.unique(labels[order], return_index=True)[1]]
    members = points.xy[farthest[distances[farthest] > between.min()]]
    # DCA is a mean over pairs, so it rises when the new pairs average more than the old.
    rises = np.sqrt(squared_gaps(members, centres)).mean(axis=1) > between.mean()
    return members[rises.argmax()] if rises.any() else None


def cluster_as_paper(xy: Floats, weights: Floats | None = None) -> tuple[Partition, Labels]:
    """Delete the isolated points and cluster the rest. A deleted row has the label -1."""
    points, position_of = merge_equal(xy, weights)
    cells, cell_of = summarise(points, MOST_POSITIONS)
    kept = ~isolated(cells)
    partition = grow(cells[kept])
    labels = np.full(len(cells), NOISE)
    labels[kept] = partition.labels
    return partition, labels[cell_of[position_of]]


def join_paper(daily: pd.DataFrame, locate: Locate, n_zones: int) -> Joined:
    """Cluster the daily anchors (`row`, `side`, `x`, `y`, `days`), and join them to districts."""
    home, work = (_cluster(daily[daily["side"] == side]) for side in ("home", "work"))
    return join_sides(home, work, locate, n_zones)


def _cluster(daily: pd.DataFrame) -> Side:
    if daily.empty:
        return Side.empty()
    anchors = Points(daily[["x", "y"]].to_numpy(np.float64), daily["days"].to_numpy(np.float64))
    partition, labels = cluster_as_paper(anchors.xy, anchors.weights)
    kept = labels != NOISE
    # Of a user's anchors in one cluster, only the one nearest to the centroid stays.
    members = pd.DataFrame({"row": daily["row"].to_numpy()[kept], "cluster": labels[kept]})
    members["square"] = anchors[kept].squared_distances(partition.centres, labels[kept])
    members = members.groupby(["cluster", "row"], as_index=False)["square"].min()
    squares = members.groupby("cluster")["square"]
    people = squares.size()
    return Side(
        centres=partition.centres[people.index],
        radii_m=np.sqrt(squares.mean().to_numpy()),
        row=members["row"].to_numpy(),
        centre=squares.ngroup().to_numpy(),
        clusters=Points(partition.centres[people.index], people.to_numpy(np.float64)),
        noise_share=float(anchors.weights[~kept].sum() / anchors.weights.sum()),
    )
