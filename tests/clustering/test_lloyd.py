"""Lloyd's step."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from commute.clustering.lloyd import lloyd, nearest
from commute.clustering.points import Points


@pytest.mark.parametrize("offset", [0, 1e10])
@pytest.mark.parametrize("k", [1, 3, 100, 400])
def test_nearest_agrees_with_measuring_every_distance(k, offset):
    rng = np.random.default_rng(k)
    xy, centres = rng.normal(offset, 1, (2000, 2)), rng.normal(offset, 1, (k, 2))
    np.testing.assert_array_equal(nearest(xy, centres), cdist(xy, centres).argmin(axis=1))


@pytest.mark.parametrize("k", [2, 100, 400])
def test_the_second_nearest_does_too(k):
    xy = np.random.default_rng(k).normal(size=(2000, 2))
    expected = cdist(xy, xy[:k]).argsort(axis=1)[:, 1]
    np.testing.assert_array_equal(nearest(xy, xy[:k], second=True), expected)


@pytest.mark.parametrize("seed", range(20))
def test_it_never_raises_the_error(seed):
    rng = np.random.default_rng(seed)
    points = Points(rng.standard_t(3, (200, 2)), rng.uniform(0.1, 5, 200))
    start = rng.normal(0, 10, (2 + seed, 2))  # wide, so that some clusters begin empty
    history = lloyd(points, start).history
    errors = [points.weights @ cdist(points.xy, c, "sqeuclidean").min(axis=1) for c in history]
    assert (np.diff(errors) <= 0).all()
    assert errors[-2] == errors[-1] < errors[0]


def test_an_empty_cluster_takes_the_worst_served_point():
    points = Points(np.array([[0.0, 0], [2, 0], [9, 0]]), np.ones(3))
    partition = lloyd(points, np.array([[1.0, 0], [500, 500]]))
    assert partition.history[1].tolist() == [[1, 0], [9, 0]]
    assert partition.error == 2
