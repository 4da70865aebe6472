"""The improved k-means on groups whose centres are known, and its invariants."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from commute import ImprovedKMeans
from commute.geo.projection import Projection
from commute.simulate.city import HUBS
from commute.simulate.people import make_people

SEEDS = range(4)


def assert_finds(xy, truth, within=1.0, **options):
    found = ImprovedKMeans(**options).fit(xy).cluster_centers_
    assert len(found) == len(truth)
    assert cdist(truth, found).min(axis=1).max() <= within


def with_noise(xy, seed):
    noise = np.random.default_rng(seed).uniform(xy.min(0), xy.max(0), (len(xy) // 10, 2))
    return np.vstack([xy, noise])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("size", [30, 300, 5000])
@pytest.mark.parametrize("centres", [[(0, 0)], [(0, 0), (8, 3)]])
def test_one_blob_gives_one_and_two_give_two(blobs, centres, size, seed):
    assert_finds(blobs(centres, size, seed=seed), centres)


def test_even_ground_is_one_cluster():
    assert_finds(np.random.default_rng(0).uniform(0, 10, (2000, 2)), [(5, 5)])


@pytest.mark.parametrize("k", [3, 7, 20, 50, 100])
def test_it_finds_k_and_every_centre_with_and_without_noise(blobs, scattered, k):
    truth = scattered(k, seed=k)
    xy = blobs(truth, 100, seed=k)
    assert_finds(xy, truth)
    assert_finds(with_noise(xy, k), truth)
    assert_finds(with_noise(xy, k), truth, n_clusters=k)


@pytest.mark.parametrize("seed", SEEDS)
def test_groups_may_differ_in_size_and_spread(blobs, scattered, seed):
    truth = scattered(8, step=25, seed=seed)
    sizes, spreads = [2000, 2000, 1000, 300, 100, 100, 100, 100], [1, 2, 0.5, 3, 1, 2, 3, 0.5]
    assert_finds(blobs(truth, sizes, spreads, seed), truth)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("second", "size", "spreads"),
    [
        ((40, 0), 300, [0.3, 1, 5]),
        ((40, 0), 30, [0.3, 1, 5]),
        ((40, 0), 3000, [0.1, 0.1, 5]),
        ((4, 0), 300, [0.3, 0.3, 5]),
    ],
)
def test_a_wide_group_beside_tight_ones_stays_whole(blobs, second, size, spreads, seed):
    truth = [(0, 0), second, (0, 40)]
    assert_finds(blobs(truth, size, spreads, seed), truth, within=3 * 5 / np.sqrt(size))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("noisy", [False, True])
def test_long_groups_that_point_different_ways_stay_whole(blobs, scattered, noisy, seed):
    truth = scattered(4, seed=seed)
    bars = (blobs([(0, 0)], 1200, seed=seed) @ (1, 0.1j)).reshape(4, -1)
    turned = bars * np.exp(0.8j * np.arange(4))[:, None] + (truth @ (1, 1j))[:, None]
    xy = np.column_stack([turned.real.ravel(), turned.imag.ravel()])
    assert_finds(with_noise(xy, seed) if noisy else xy, truth, within=0.3)


@pytest.mark.parametrize("seed", range(20))
def test_a_small_group_in_wide_noise_is_one_cluster(seed):
    rng = np.random.default_rng(seed)
    assert_finds(np.vstack([rng.normal(0, 1, (200, 2)), rng.uniform(-15, 15, (20, 2))]), [(0, 0)])


@pytest.mark.parametrize(("least", "most"), [(1, 5), (1, 100), (7, 7)])
def test_strays_repeated_like_all_other_points_are_seldom_clusters(blobs, scattered, least, most):
    found = []
    for seed in range(20):
        rng, truth = np.random.default_rng(seed), scattered(5, step=12, seed=seed)
        xy = np.vstack([blobs(truth, seed=seed), rng.uniform(-15, 40, (100, 2))])
        weights = rng.integers(least, most + 1, len(xy))
        found.append(ImprovedKMeans().fit(xy, sample_weight=weights).n_clusters_)
    assert found.count(5) >= 19


def test_a_town_on_one_tower_is_no_stray(blobs):
    villages = np.random.default_rng(0).uniform(-60, 60, (20, 2))
    towers = np.vstack([blobs([(0, 0), (20, 0)], 90), villages, (70, 70)])
    model = ImprovedKMeans().fit(towers, sample_weight=[*[150] * 200, 330])
    assert model.labels_[-1] >= 0
    assert cdist([(70, 70)], model.cluster_centers_).min() < 1


def test_a_pile_far_heavier_than_the_strays_is_a_cluster(blobs):
    rng, truth = np.random.default_rng(0), [(0, 0), (12, 0), (30, 30)]
    xy = np.vstack([blobs(truth, [500, 500, 40], [1, 1, 0]), rng.uniform(-15, 40, (100, 2))])
    assert_finds(np.repeat(xy, rng.integers(1, 6, len(xy)), axis=0), truth)


def test_faint_groups_in_noise_are_no_chance_clumps(blobs):
    truth = [(0, 0), (10, 0), (100, 0), (100, 30)]
    xy = blobs(truth, [3000, 3000, 100, 100], [1, 1, 4, 4])
    assert_finds(with_noise(xy, 0), truth, within=2)


@pytest.mark.parametrize("distance", [500, 1e6])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_far_pile_is_one_more_cluster_and_hides_no_other(blobs, scattered, distance, spread):
    truth = np.vstack([scattered(10), (distance, distance)])
    assert_finds(blobs(truth, [300] * 10 + [30], [1] * 10 + [spread]), truth)


@pytest.mark.parametrize("direction", [(1, 0), (0, 1), (0.6, -0.8)])
@pytest.mark.parametrize(("k", "size"), [(1, 200), (2, 30), (2, 500), (8, 30)])
def test_groups_on_one_line(blobs, k, size, direction):
    along = 10.0 * np.arange(k)[:, None]
    assert_finds(blobs(along, size)[:, :1] * direction, along * direction)


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5, 12])
def test_a_few_piles_are_a_cluster_each(scattered, k):
    piles = scattered(k)
    assert_finds(np.repeat(piles, 50, axis=0), piles, within=1e-9)


@pytest.mark.parametrize(
    ("xy", "centres"),
    [
        ([(3, 4)], [(3, 4)]),
        ([(0, 0), (1, 0), (0, 1), (1, 1)], [(0.5, 0.5)]),
        ([(0, 0), (0, 1), (100, 0), (100, 1)], [(0, 0.5), (100, 0.5)]),
        ([(1, 2), (1, 4), (1, 0), (10, 2), (10, 4), (10, 0)], [(1, 2), (10, 2)]),
        ([(0, 0), (0, 3), (3, 0), (90, 90), (92, 90)], [(1, 1), (91, 90)]),
    ],
)
def test_a_handful_of_points(xy, centres):
    assert_finds(xy, centres, within=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("k", "towers"), [(1, 100), (3, 8), (3, 40), (12, 30)])
def test_points_snapped_to_towers_keep_their_groups(blobs, scattered, k, towers, seed):
    truth = scattered(k, step=20, seed=seed)
    xy, masts = blobs(truth, 1000, seed=seed), blobs(truth, towers, seed=seed + 10)
    assert_finds(masts[cdist(xy, masts).argmin(axis=1)], truth)


def test_strays_are_noise_and_pull_no_centre(blobs):
    xy = blobs([(0, 0), (20, 0)])
    strays = [(10, 60), (-70, 5), (1e9, 1e9)]
    model = ImprovedKMeans().fit(np.vstack([xy, strays]))
    assert model.labels_[-3:].tolist() == [-1, -1, -1]
    assert (model.labels_[:-3] == -1).mean() < 0.02
    assert cdist([xy[:200].mean(0), xy[200:].mean(0)], model.cluster_centers_).min(1).max() < 0.05
    assert model.predict([(0, 1), (20, 1), (10, 300)]).tolist() == [*model.labels_[[0, 200]], -1]


def test_three_strays_together_are_no_cluster(blobs):
    labels = ImprovedKMeans().fit_predict(blobs([(0, 0), (20, 0), (9, 40)], [60, 60, 3], 0.5))
    assert labels.max() == 1
    assert labels[-3:].tolist() == [-1, -1, -1]


def test_six_people_in_a_thousand_are_a_town(blobs):
    truth = [(0, 0), (30, 0), (0, 30), (90, 90)]
    assert_finds(blobs(truth, [500, 300, 194, 6]), truth)


def test_no_centre_lies_between_two_small_towns(blobs):
    truth = [(0, 0), (60, 0), (200, 0), (200, 9)]
    assert_finds(blobs(truth, [4000, 4000, 100, 100], [6, 6, 1, 1]), truth)


@pytest.fixture(params=range(6))
def awkward(request, blobs, scattered):
    """Overlapping groups and noise, where a small change of input could tip the result."""
    seed = request.param
    return with_noise(blobs(scattered(3 + 2 * seed, 5, seed), 10 + 15 * seed**2, seed=seed), seed)


@pytest.mark.parametrize("k", [None, 6])
def test_the_order_of_the_points_changes_nothing(awkward, k):
    rng = np.random.default_rng(0)
    xy = awkward.round(1)
    order, weights = rng.permutation(len(xy)), rng.uniform(0.5, 3, len(xy))
    one = ImprovedKMeans(k).fit(xy, sample_weight=weights)
    other = ImprovedKMeans(k).fit(xy[order], sample_weight=weights[order])
    np.testing.assert_array_equal(one.cluster_centers_, other.cluster_centers_)
    np.testing.assert_array_equal(one.labels_[order], other.labels_)


@pytest.mark.parametrize("k", [None, 6])
def test_integer_weights_equal_repeated_points(awkward, k):
    weights = np.random.default_rng(0).integers(0, 5, len(awkward))
    weighted = ImprovedKMeans(k).fit(awkward, sample_weight=weights)
    repeated = ImprovedKMeans(k).fit(np.repeat(awkward, weights, axis=0))
    np.testing.assert_array_equal(weighted.cluster_centers_, repeated.cluster_centers_)
    np.testing.assert_array_equal(np.repeat(weighted.labels_, weights), repeated.labels_)
    assert weighted.inertia_ == repeated.inertia_


@pytest.mark.parametrize(("scale", "shift"), [(1, (5e5, -3.3e9)), (1e-9, 0), (7e8, (1e9, 0))])
@pytest.mark.parametrize("k", [None, 6])
def test_shifting_or_scaling_the_points_moves_the_centres_likewise(awkward, k, scale, shift):
    plain, moved = (ImprovedKMeans(k).fit(xy) for xy in (awkward, awkward * scale + shift))
    restored = (moved.cluster_centers_ - shift) / scale
    np.testing.assert_allclose(restored, plain.cluster_centers_, atol=1e-4)
    np.testing.assert_array_equal(moved.labels_, plain.labels_)


@pytest.mark.parametrize("k", [None, 6])
def test_the_results_agree_with_one_another(awkward, k):
    model = ImprovedKMeans(k).fit(awkward)
    kept = model.labels_ >= 0
    squares = cdist(awkward[kept], model.cluster_centers_, "sqeuclidean")
    np.testing.assert_array_equal(model.labels_[kept], squares.argmin(axis=1))
    np.testing.assert_array_equal(model.predict(awkward), model.labels_)
    assert model.inertia_ == pytest.approx(squares.min(axis=1).sum())
    for label, centre in enumerate(model.cluster_centers_):
        np.testing.assert_allclose(centre, awkward[model.labels_ == label].mean(axis=0))


@pytest.mark.parametrize("k", [1, 2, 9, 29, 30])
def test_any_k_up_to_the_number_of_positions_gives_k_clusters(blobs, k):
    xy = np.vstack([blobs([(0, 0)], 28), (1e4, 0), (1e4, 1e-7)])
    assert set(ImprovedKMeans(k).fit_predict(xy)) - {-1} == set(range(k))


UTM = Projection("EPSG:32651")


def homes(people):
    table = make_people(people, seed=1).query("kind != 'visitor'")
    return UTM.forward(table["home_lon"], table["home_lat"])


@pytest.mark.parametrize("people", [1000, 30_000])
def test_a_simulated_city_has_a_few_dozen_centres_and_keeps_its_towns(people):
    model = ImprovedKMeans().fit(homes(people))
    towns = UTM.forward(*np.array([HUBS[name][:2] for name in ("Tonglu", "Qiandaohu")]).T)
    assert 8 <= model.n_clusters_ <= 40
    assert (model.labels_ == -1).mean() < 0.05
    assert cdist(towns, model.cluster_centers_).min(axis=1).max() < 5000


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("core", "rural"), [(0.55, 0.1), (0.8, 0.02)])
def test_a_city_with_one_core_keeps_its_parts_and_its_countryside(core, rural, seed):
    rng, people = np.random.default_rng(seed), 10_000
    angles = 1.25 * np.arange(5) + rng.uniform(0, 0.6, 5)
    towns = rng.uniform(30, 90, (5, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    hubs = np.vstack([(0, 0), rng.normal(0, 11, (8, 2)), towns])
    shares = np.array([core, *[(0.9 - core - rural) / 8] * 8, *[0.02] * 5])
    hub = np.repeat(np.arange(14), np.rint(shares * people).astype(int))
    spreads = np.array([5, *[2.2] * 8, *[1.5] * 5])[hub] * np.sqrt(rng.gamma(2, 0.5, len(hub)))
    countryside = rng.uniform(-90, 90, (round(rural * people), 2))
    model = ImprovedKMeans().fit(np.vstack([rng.normal(hubs[hub], spreads[:, None]), countryside]))
    assert 8 <= model.n_clusters_ <= 40
    assert (model.labels_ == -1).mean() < 0.05
    assert cdist(towns, model.cluster_centers_).min(axis=1).max() < 5


@pytest.mark.parametrize("city", ["hangzhou", "one core"])
def test_its_error_on_a_city_is_under_that_of_scikit_learn(blobs, city):
    core = blobs([(0, 0), (0, 0), (60, 0), (0, -50)], [9000, 9000, 600, 600], [3, 9, 2, 1])
    xy = homes(20_000) if city == "hangzhou" else with_noise(core, 0)
    model = ImprovedKMeans(100).fit(xy)
    assert model.inertia_ < KMeans(100, random_state=0).fit(xy[model.labels_ >= 0]).inertia_
