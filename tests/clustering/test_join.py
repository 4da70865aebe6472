"""From anchors to centres and district counts."""

import numpy as np
import pandas as pd
import pytest

from commute.clustering.join import join_improved


def join(homes, jobs, locate, n_zones):
    """Join people seen at home alone, and others seen at work alone."""
    ends = [
        pd.DataFrame(xy, columns=[f"{s}_x", f"{s}_y"])
        for s, xy in (("home", homes), ("work", jobs))
    ]
    people = pd.concat(ends).assign(commutes=True, count=1.0, weight=1.0)
    zone = np.concatenate([locate(end.to_numpy(float)) for end in ends])
    return join_improved(people, zone, zone, locate, n_zones)


def rings(xy):
    """District 0 is a disc, and districts 1 and 2 are rings around it."""
    ring = (np.hypot(*xy.T) // 1000).astype(int)
    return np.where(ring < 3, ring, -1)


def chequers(xy):
    return (xy // 700).sum(axis=1).astype(int) % 3


@pytest.mark.parametrize("step", [0.001, 350])  # the coarse step puts piles exactly on borders
@pytest.mark.parametrize("locate", [rings, chequers])
@pytest.mark.parametrize("seed", range(3))
def test_the_join_equals_the_direct_count_whatever_the_borders(blobs, seed, locate, step):
    homes = blobs([(0, 0), (2500, 0), (0, 0)], [900, 500, 30], [800, 300, 9000], seed)
    homes = (homes / step).round() * step
    jobs = homes[:1000] / 2
    joined = join(homes, jobs, locate, 3)
    assert joined.home_users.tolist() == [(locate(homes) == zone).sum() for zone in range(3)]
    assert joined.work_users.tolist() == [(locate(jobs) == zone).sum() for zone in range(3)]
    assert len(joined.home.clusters) < 300


def test_each_centre_has_its_people_and_radius():
    cross = np.array([(-3.0, 0), (3, 0), (0, 3), (0, -3)])
    homes = np.vstack([np.tile(cross, (5, 1)), np.tile(cross * 2 + (1500, 0), (10, 1))])
    joined = join(homes, np.full((60, 2), 5000.0), rings, 3)
    home = joined.home
    found = np.c_[np.bincount(home.centre), home.radii_m, home.centres]
    assert sorted(found.tolist()) == [[20, 3, 0, 0], [40, 6, 1500, 0]]
    assert joined.work.centres.tolist() == [[5000, 5000]]


def test_noise_is_in_no_centre_and_still_counts_in_its_district(blobs):
    homes = np.vstack([blobs([(0, 0)], 99, 20), (2500, 0)])
    joined = join(homes, np.empty((0, 2)), rings, 3)
    assert joined.home_users.tolist() == [99, 0, 1]
    assert joined.work_users.tolist() == [0, 0, 0]
    assert len(joined.home.row) < 100
    assert joined.home.noise_share == pytest.approx(1 - len(joined.home.row) / 100)


@pytest.mark.parametrize(("spread_m", "least", "most"), [(500, 1, 1), (6000, 10, 40)])
def test_one_wide_peak_of_jobs_is_cut_into_centres_and_a_compact_one_is_not(spread_m, least, most):
    jobs = np.random.default_rng(0).normal(0, spread_m, (2000, 2))
    assert least <= len(join(np.empty((0, 2)), jobs, rings, 3).work.centres) <= most
