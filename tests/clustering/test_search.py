"""The moves of the search, on points along a line."""

import numpy as np

from commute.clustering.lloyd import lloyd
from commute.clustering.points import Points
from commute.clustering.search import Search, drop, merge, split


def on_line(values):
    return np.column_stack([values, np.zeros(len(values))])


def partition(xs, centres):
    return lloyd(Points(on_line(xs), np.ones(len(xs))), on_line(centres))


def test_split_cuts_the_cluster_that_gains_most():
    assert sorted(split(partition([0, 2, 50, 56], [1, 53]), 1)[:, 0]) == [1, 50, 56]


def test_merge_joins_the_cheapest_pair_at_its_centre_of_mass():
    assert merge(partition([0, 2, 7, 50], [1, 7, 50]), 1)[:, 0].tolist() == [3, 50]


def test_drop_keeps_the_neighbour_that_takes_over():
    xs = [0, 1, 50, 53, 200]
    assert drop(partition(xs, xs), 2)[:, 0].tolist() == [1, 53, 200]


def test_swap_leaves_a_local_optimum_in_which_lloyd_is_caught():
    caught = partition([0, 1, 100, 101, 200, 201], [0, 1, 150])
    assert caught.centres[:, 0].tolist() == [0, 1, 150.5]
    assert sorted(Search(caught.points).swap(caught.centres).centres[:, 0]) == [0.5, 100.5, 200.5]
