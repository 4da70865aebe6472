"""The paper's method, on cases worked out on paper."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import commute
from commute.clustering.paper import cluster_as_paper, grow, join_paper
from commute.clustering.points import Points


def test_the_town(town):
    """In steps of 0.005 degrees east of 120, Mill ends at 20, Park at 40 and Quay at 60.

    Homes lie at 4 5 6 7 14 28 29 30 31 35 52 53. S is 246 236 228 222 194 166 166 168 172 196 332
    342, and H is 222.3, so the first three and the last two go. The rest form clusters of 2 in
    Mill and of 5 in Park.

    Workplaces lie at 4 5 11 26 27 28 29 30 72 73, and 13.8 steps south of them two people stay at
    home, at 14 and 35. S is 316 306 263 196 194 194 196 201 516 526 287 273, and H is 289. That
    leaves 11 and 14, whose centroid is in Mill, and 26 to 30 and 35, in Park.
    """
    week = {"from": "2018-03-05", "to": "2018-03-09"}
    study = commute.analyse(town.config(method="paper", period=week))
    table = study.districts.set_index("district")
    assert table["home_users"].to_dict() == {"Mill": 2, "Park": 5, "Quay": 0, "Dock": 0}
    assert table["work_users"].to_dict() == {"Mill": 2, "Park": 6, "Quay": 0, "Dock": 0}
    assert table["ratio"].dropna().to_dict() == {"Mill": 1, "Park": 1.2}
    # Counted directly, Mill has 4 jobs for 5 homes.
    assert study.summary["clustering"]["largest_ratio_gap"] == pytest.approx(0.2)


def test_a_user_counts_once_in_each_cluster_and_in_the_district_of_its_centroid():
    # S is 320 313 268 295 300 2280 from west to east, and H is 448, so only 200 is deleted.
    # From m0 = 10, m1 = 0 and m2 = 20, Lloyd settles at 10, 0.25 and 19.75.
    anchors = [
        ("a", 0, 3),
        ("b", 1, 1),  # lives east of the first border, and is credited to the west
        ("c", 10, 3),
        ("b", 10, 1),  # b again, in another cluster
        ("d", 19, 1),
        ("d", 20, 3),  # d again, in the same cluster
        ("e", 200, 1),
    ]
    daily = pd.DataFrame(anchors, columns=["row", "x", "days"]).assign(side="home", y=0)
    joined = join_paper(daily, lambda xy: np.digitize(xy[:, 0], [0.5, 15]), 3)
    assert joined.home_users.tolist() == [2, 2, 1]
    assert sorted(joined.home.centres[:, 0]) == [0.25, 10, 19.75]
    assert joined.home.radii_m[joined.home.centres[:, 0].argmax()] == 0.25
    assert joined.home.noise_share == 1 / 13


@pytest.mark.parametrize(("north", "k"), [(3, 3), (7, 3), (8, 4)])
def test_a_centroid_is_added_only_when_d_exceeds_c_and_dca_rises(north, k):
    # The centroids settle at x = 0, 10 and -4, so C is 4 and DCA is 9.33. From the point to the
    # north they lie 9.07 away on average when D is 7, and 9.89 when it is 8.
    xy = np.array([(0.0, 0), (10, 0), (-4, 0), (0, north)])
    assert grow(Points(xy, np.array([100.0, 1, 1, 1]))).k == k


def test_equal_sums_delete_nobody():
    angles = np.arange(7) * 2 * np.pi / 7
    assert (cluster_as_paper(np.column_stack([np.cos(angles), np.sin(angles)]))[1] >= 0).all()


def test_snapping_many_positions_deletes_nearly_the_same_points(blobs):
    xy = blobs([(0, 0), (9, 0)], [2500, 500])
    s = cdist(xy, xy).sum(axis=1)
    assert ((cluster_as_paper(xy)[1] < 0) == (s > s.mean())).mean() > 0.995
