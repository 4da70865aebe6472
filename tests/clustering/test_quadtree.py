"""The quadtree summary."""

import numpy as np
import pytest

from commute.clustering.points import Points
from commute.clustering.quadtree import summarise


def test_four_cells_of_a_lattice_are_its_quarters():
    xy = np.array([(x, y) for x in range(4) for y in range(4)], dtype=float)
    cells, cell_of = summarise(Points(xy, np.ones(16)), 4)
    np.testing.assert_array_equal(cells.xy[cell_of], xy // 2 * 2 + 0.5)
    assert cells.weights.tolist() == [4] * 4


def test_cells_keep_the_weight_and_the_mean_and_follow_the_points(blobs):
    xy = blobs([(0, 0), (1e5, 0)], 5000)
    weights = np.random.default_rng(0).uniform(1, 9, len(xy))
    cells, cell_of = summarise(Points(xy, weights), 500)
    assert len(cells) == 500
    assert cells.weights.sum() == pytest.approx(weights.sum())
    np.testing.assert_allclose(cells.mean, np.average(xy, axis=0, weights=weights))
    assert (xy - cells.xy[cell_of]).std() < 0.15
