"""The standard k-means: a random start from the data, then Lloyd steps until nothing moves."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from commute.clustering.estimator import KMeansEstimator, as_positions, check_count
from commute.clustering.lloyd import MAX_ITERATIONS, Partition, lloyd
from commute.clustering.points import Labels, Points
from commute.errors import InputError
from commute.support.arrays import Floats


class StandardKMeans(KMeansEstimator):
    """Plain k-means in the plane. ``init`` is "random", or the centres to start from.

    >>> model = StandardKMeans(2, init=[(1, 1), (2, 2)]).fit([(1, 1), (2, 2), (4, 3), (5, 4)])
    >>> model.cluster_centers_.tolist(), model.labels_.tolist()
    ([[1.5, 1.5], [4.5, 3.5]], [0, 0, 1, 1])
    """

    n_clusters: int

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Literal["random"] | ArrayLike = "random",
        max_iter: int = MAX_ITERATIONS,
        random_state: int | np.random.Generator | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, points: Points) -> tuple[Partition, Labels]:
        check_count("n_clusters", self.n_clusters)
        check_count("max_iter", self.max_iter)
        partition = lloyd(points, self._start(points), self.max_iter)
        return partition, partition.labels

    def _start(self, points: Points) -> Floats:
        if isinstance(self.init, str):
            if self.init != "random":
                raise InputError(f'init must be "random" or centres, found "{self.init}".')
            random = np.random.default_rng(self.random_state)
            chances = points.weights / points.weights.sum()
            return points.xy[random.choice(len(points), self.n_clusters, replace=False, p=chances)]
        start = as_positions(self.init, "init")
        if len(start) != self.n_clusters:
            raise InputError(f"init must hold {self.n_clusters} centres, found {len(start)}.")
        return start.copy()
