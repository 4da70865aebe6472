"""Choose the number of clusters."""

import numpy as np

from commute.clustering.lloyd import Partition
from commute.clustering.points import Floats, Points
from commute.clustering.search import Search, merge, split

MOST_CLUSTERS = 256
USUAL_CLUSTERS = 40
TILT = 0.1


def choose(search: Search, points: Points, hidden: Floats) -> Partition:
    """Give the partition that scores best."""
    top = min(MOST_CLUSTERS, max(len(points) // 2, 1))
    ladder = list(search.descend(search.grow(top), 1))[::-1]

    def score(p: Partition) -> float:
        return float((1 + TILT) * np.log(p.k) + np.log(p.error + hidden[0] + hidden[2] + 1e-30))

    return search.swap(min((p for p in ladder if p.k <= USUAL_CLUSTERS), key=score))
