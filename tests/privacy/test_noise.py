import hashlib

import numpy as np
import pandas as pd
import pytest

from commute.columns import COLUMNS
from commute.indicators.figures import Figure, Members
from commute.privacy.noise import Noise
from commute.privacy.protect import protect

NOISE, EVERY_KEY = Noise(10), np.arange(4096)


@pytest.mark.parametrize("count", [4, 15, 1000, 12_345_678])
def test_the_noise_has_mean_0_and_a_variance_of_about_2_and_is_bounded(count):
    noise = NOISE.count(np.full(4096, count), EVERY_KEY) - count
    assert noise.mean() == 0
    assert 1.9 < noise.var() < 2.1
    assert np.abs(noise).max() == 3


def test_one_more_person_seldom_shows_as_one_more_whatever_their_key():
    rng = np.random.default_rng(0)
    count, key = rng.integers(10, 5000, 1000), rng.integers(0, 10**7, 1000)
    before, after = NOISE.count(count, key), NOISE.count(count + 1, key + EVERY_KEY[:, None])
    assert (after - before == 1).mean(axis=1).max() <= 0.27
    assert (np.abs(after - before) == 1).mean() <= 0.35


def test_the_noise_never_changes_between_versions():
    """Two releases of the same people with different noise could be averaged."""
    noisy = NOISE.count(EVERY_KEY + 10, EVERY_KEY * 7).astype("<i8")
    assert hashlib.sha256(noisy.tobytes()).hexdigest()[:12] == "418bcbcbd3fd"


def test_a_min_count_of_1_changes_nothing():
    assert Noise(1).count([0, 1, 2.5], [5, 6, 7]).tolist() == [0, 1, 2.5]


def sets_of(size, rng, weight=1.0):
    """1,000 sets of this many people each."""
    people = pd.DataFrame({"count": 1, "weight": weight, "key": rng.integers(0, 4096, 1000 * size)})
    return Members(people, 1000, np.arange(len(people)), np.arange(1000).repeat(size))


@pytest.mark.parametrize(("size", "shown"), [(1, 0), (6, 0), (13, 1), (15, 1)])
def test_small_sets_are_hidden_and_those_of_13_never_are(size, shown):
    members = sets_of(size, np.random.default_rng(0))
    mean = members.mean(np.full(1000 * size, 7.3))
    for name, figure in (("people", members.count), ("mean_km", mean)):
        assert np.isfinite(protect(COLUMNS[name], figure, NOISE).value).mean() == shown


def test_a_mean_needs_enough_true_people_too():
    members = sets_of(9, np.random.default_rng(0))
    assert np.isfinite(protect(COLUMNS["people"], members.count, NOISE).value).any()
    assert np.isnan(protect(COLUMNS["mean_km"], members.mean(np.ones(9000)), NOISE).value).all()


def test_what_is_shown_and_hidden_of_a_set_never_leaves_one_true_count():
    sizes = {}
    for size in range(1, 30):
        counted = Figure.of_count(np.full(4096, float(size)), EVERY_KEY)
        count, mean = (protect(COLUMNS[n], counted, NOISE).value for n in ("people", "mean_km"))
        for seen in set(zip(np.nan_to_num(count), np.isnan(mean), strict=True)):
            sizes.setdefault(seen, set()).add(size)
    assert min(len(each) for (count, _), each in sizes.items() if count < 25) >= 2
    assert min(len(each) for each in sizes.values() if min(each) < 10) >= 3


@pytest.mark.parametrize("size", [20, 200])
@pytest.mark.parametrize(("noise", "least", "most"), [(Noise(1), 1, 1), (NOISE, 0, 0.5)])
def test_no_share_or_expanded_count_gives_an_exact_count_back(size, noise, least, most):
    """A reader who knows the true size of each set, and that weights are 1,000 or 1,300."""
    rng = np.random.default_rng(size)
    flags = rng.random(1000 * size) < 0.3
    members, truth = sets_of(size, rng, 1000 + 300 * flags), flags.reshape(1000, -1).sum(axis=1)
    count, expanded = (
        protect(COLUMNS[name], figure, noise).value
        for name, figure in (("people", members.count), ("expanded_people", members.expanded))
    )
    share = protect(COLUMNS["rail_share"], sets_of(size, rng).mean(flags * 1.0), noise).value
    for guess in (share * size, (expanded / count - 1000) * size / 300):
        assert least <= (np.rint(guess) == truth).mean() <= most
