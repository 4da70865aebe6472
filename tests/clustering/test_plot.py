"""The scatter plot."""

import pytest
from matplotlib.figure import Figure

from commute import InputError
from commute.clustering.plot import plot_clusters

XY, CENTRES = [(0, 0), (0, 2), (9, 9), (50, 50)], [(0, 1), (9, 9)]


def test_points_take_the_colour_of_their_centre_and_noise_stands_apart():
    ax = plot_clusters(XY, [0, 0, 1, -1], CENTRES, Figure().add_subplot())
    members, noise, centres = ax.collections
    assert noise.get_offsets().tolist() == [[50, 50]]
    assert centres.get_offsets().tolist() == [[0, 1], [9, 9]]
    first, second = centres.get_facecolors().tolist()
    assert first != second
    assert members.get_facecolors().tolist() == [first, first, second]


@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 1, 2]])
def test_labels_must_fit_the_points_and_the_centres(labels):
    with pytest.raises(InputError, match="labels"):
        plot_clusters(XY, labels, CENTRES)
