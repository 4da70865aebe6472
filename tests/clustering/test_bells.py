"""Which pieces are put back together, and which are not."""

import numpy as np
import pytest

from commute.clustering.bells import has_heavy_tails, join_bells
from commute.clustering.points import Points
from commute.clustering.search import Search


def search_of(xy):
    return Search(Points(xy, np.ones(len(xy))))


def joined(xy, pieces):
    search = search_of(xy)
    return join_bells(search, search.settle(search.grow(pieces).centres), np.zeros(3))


@pytest.mark.parametrize("pieces", [2, 5, 30])
def test_the_pieces_of_a_bell_join_at_its_mean(blobs, pieces):
    xy = blobs([(3, 4)], 1000)
    np.testing.assert_allclose(joined(xy, pieces).centres, [xy.mean(axis=0)])


def test_two_bells_that_touch_stay_apart(blobs):
    assert joined(blobs([(0, 0), (4, 0)], 1000), 2).k == 2


def test_even_ground_is_no_bell():
    assert joined(np.random.default_rng(0).uniform(0, 1, (4000, 2)), 4).k == 4


@pytest.mark.parametrize(("draw", "heavy"), [("normal", False), ("laplace", True)])
def test_heavy_tails(draw, heavy):
    xy = getattr(np.random.default_rng(0), draw)(0, (3, 1), (2000, 2))  # a kurtosis of 3, or 6
    assert has_heavy_tails(search_of(xy).grow(1)) == heavy
