"""The standard k-means, against scikit-learn's and the tutorial's data."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

from commute import InputError, StandardKMeans

MEDICINES = [(1, 1), (2, 2), (4, 3), (5, 4)]


@pytest.mark.parametrize("seed", range(10))
def test_from_the_same_start_it_equals_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    xy, weights, k = rng.normal(size=(400, 2)), rng.uniform(0.1, 3, 400), 2 + 3 * seed
    ours = StandardKMeans(k, init=xy[:k]).fit(xy, sample_weight=weights)
    theirs = KMeans(k, init=xy[:k], n_init=1, tol=0).fit(xy, sample_weight=weights)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.n_iter_ == theirs.n_iter_


def test_each_iteration_on_the_medicines():
    model = StandardKMeans(2, init=MEDICINES[:2]).fit(MEDICINES)
    steps = list(model.iterations(MEDICINES))
    assert [step.labels.tolist() for step in steps] == [[0, 1, 1, 1], *[[0, 0, 1, 1]] * 3]
    np.testing.assert_allclose(steps[1].centres, [(1, 1), (11 / 3, 3)])
    assert steps[2].centres.tolist() == [[1.5, 1.5], [4.5, 3.5]]


def test_the_start_is_drawn_from_the_distinct_points_by_the_seed():
    def start(seed):
        model = StandardKMeans(3, random_state=seed).fit(MEDICINES * 5)
        return frozenset(map(tuple, model.history_[0]))

    starts = [start(seed) for seed in range(20)]
    assert all(len(each) == 3 and each < set(MEDICINES) for each in starts)
    assert len(set(starts)) == 4
    assert starts == [start(seed) for seed in range(20)]


def test_max_iter_stops_it():
    assert StandardKMeans(2, init=MEDICINES[:2], max_iter=1).fit(MEDICINES).n_iter_ == 1


@pytest.mark.parametrize(("init", "message"), [("k-means++", "random"), ([(0, 0)], "2 centres")])
def test_a_bad_start_is_named(init, message):
    with pytest.raises(InputError, match=message):
        StandardKMeans(2, init=init).fit(MEDICINES)
