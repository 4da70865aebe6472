"""scikit-learn's conventions, which both clusterers follow."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from commute import ImprovedKMeans, InputError, StandardKMeans

XY = [(0, 0), (0, 2), (10, 0), (10, 2)]


@pytest.fixture(params=["improved", "standard"])
def model(request):
    return ImprovedKMeans(2) if request.param == "improved" else StandardKMeans(2, init=XY[1:3])


@pytest.mark.parametrize("form", [list, np.float32, np.asfortranarray, pd.DataFrame])
def test_a_weighted_fit_worked_out_on_paper(model, form):
    labels = model.fit_predict(form(XY), sample_weight=[3, 1, 1, 1])
    assert model.cluster_centers_.tolist() == [[0, 0.5], [10, 1]]
    assert labels.tolist() == [0, 0, 1, 1]
    assert model.inertia_ == 3 * 0.5**2 + 1.5**2 + 1 + 1
    assert model.predict([(4, 0), (6, 0)]).tolist() == [0, 1]


def test_a_point_of_no_weight_gets_a_label_and_moves_nothing(model):
    model.fit([*XY, (13, 1)], sample_weight=[1, 1, 1, 1, 0])
    assert model.cluster_centers_[model.labels_[-1]].tolist() == [10, 1]


def test_a_clone_has_the_settings_and_not_the_fit(model):
    copy = clone(model.fit(XY))
    assert copy.get_params() == model.get_params()
    with pytest.raises(ValueError, match="not fitted"):
        copy.predict(XY)
    assert copy.set_params(n_clusters=3).n_clusters == 3
    with pytest.raises(InputError, match="n_clusters"):
        copy.set_params(k=3)


def test_it_works_in_a_pipeline_and_survives_pickling(blobs):
    xy = blobs([(0, 0), (30, 30)])
    pipeline = make_pipeline(StandardScaler(), ImprovedKMeans()).fit(xy)
    assert is_clusterer(pipeline)
    assert sorted(pickle.loads(pickle.dumps(pipeline)).predict([(0, 0), (30, 30)])) == [0, 1]


def test_the_iterations_end_at_the_result(model, blobs):
    xy = np.vstack([blobs([(0, 0), (6, 0)]), (90, 90)])
    steps = list(model.fit(xy).iterations(xy))
    assert len(steps) == model.n_iter_ + 1
    np.testing.assert_array_equal(steps[-1].centres, model.cluster_centers_)
    np.testing.assert_array_equal(steps[-1].labels, model.labels_)


@pytest.mark.parametrize(
    ("xy", "weights", "message"),
    [
        ([], None, "no points"),
        (np.empty((0, 2)), None, "no points"),
        ([*XY, (np.nan, 1)], None, "NaN"),
        ([*XY, (np.inf, 1)], None, "infinity"),
        ([1, 2, 3], None, r"shape \(n, 2\)"),
        ([(1, 2, 3)], None, r"shape \(n, 2\)"),
        ([("a", "b")], None, "numbers"),
        ([(1, 1)] * 9, None, "n_clusters is 2.*distinct points is only 1"),
        (XY, [1, 0, 0, 0], "distinct points is only 1"),
        (XY, [1, 1], r"sample_weight.*\(4,\)"),
        (XY, [1, 1, 1, -1], "negative"),
        (XY, [0, 0, 0, 0], "zero everywhere"),
        (XY, [1, 1, 1, np.nan], "sample_weight holds NaN"),
    ],
)
def test_bad_input_is_named(model, xy, weights, message):
    with pytest.raises(InputError, match=message):
        model.fit(xy, sample_weight=weights)


@pytest.mark.parametrize("k", [0, -1, 2.5, "2", True])
def test_k_is_a_whole_number(model, k):
    with pytest.raises(InputError, match="n_clusters must be a whole number"):
        model.set_params(n_clusters=k).fit(XY)
