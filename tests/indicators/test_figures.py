import numpy as np
import pandas as pd
import pytest
from scipy import stats

from commute.columns import FLOW, ZONE
from commute.indicators.figures import Members, Table, figures_of
from commute.indicators.sets import Sets
from commute.privacy.noise import Noise
from commute.privacy.release import release


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_weight_counts_as_that_many_people(seed, share):
    rng = np.random.default_rng(seed)
    values, weight, number = (
        rng.integers(0, 9, 30) * 1.0,
        rng.integers(1, 4, 30),
        rng.integers(0, 4, 30),
    )
    people = pd.DataFrame({"count": 1, "weight": weight * 0.37, "key": 0})
    members = Members(people, 5, np.arange(30), number)
    quantiles, means = members.quantile(values, share).value, members.mean(values).value
    for each in np.unique(number):
        listed = values[number == each].repeat(weight[number == each])
        assert quantiles[each] == np.quantile(listed, share, method="averaged_inverted_cdf")
        assert means[each] == pytest.approx(listed.mean())
    assert np.isnan([quantiles[4], means[4]]).all()


def test_the_interval_of_a_mean_is_students():
    km = np.array([7.0, 9, 12, 15, 21, 8])
    people = pd.DataFrame({"km": km, "count": 1, "weight": 1, "key": 0})
    figures = figures_of(people, Sets.of(1, np.arange(6), 0), FLOW, weighted=False)
    row = release(Table(FLOW, {}, figures), Noise(1), (0.8, 1.2)).iloc[0]
    expected = stats.ttest_1samp(km, 0).confidence_interval()
    assert (row["mean_km_low"], row["mean_km_high"]) == pytest.approx(expected)


@pytest.mark.parametrize("min_count", [1, 10])
@pytest.mark.parametrize("size", [2000, 8000])
def test_published_intervals_cover_the_truth(population, size, min_count):
    """Samples of simulated people, with weights that differ by chance from 1 to 3."""
    home, names = pd.factorize(population["home"])
    work, commutes = (
        names.get_indexer(population["work"]),
        (population["status"] == "commuter").to_numpy(),
    )
    km = 100 * np.hypot(
        *(population[f"home_{a}"] - population[f"work_{a}"] for a in ("lon", "lat"))
    )
    everybody = pd.DataFrame({"km": km, "within_5km": (km <= 5).where(km.notna()).astype(float)})

    def table(rows, noise, weight, key):
        people = everybody.iloc[rows].assign(count=1, weight=weight, key=key)
        sets = Sets.of_zones(13, home[rows], work[rows], commutes[rows])
        return release(
            Table(ZONE, {}, figures_of(people, sets, ZONE, weighted=True)), noise, (0.8, 1.2)
        )

    truth, rng = table(np.arange(len(home)), Noise(1), 1, 0), np.random.default_rng(size)
    samples = [
        table(
            rng.integers(0, len(home), size),
            Noise(min_count),
            rng.integers(1, 4, size) * 50,
            rng.integers(0, 4096, size),
        )
        for _ in range(100)
    ]
    ratios = ("ratio", "commuter_ratio", "expanded_ratio", "expanded_commuter_ratio")
    others = (
        "resident_mean_km",
        "job_mean_km",
        "job_share_within_5km",
        "resident_self_containment",
    )
    for name in (*ratios, *others):
        low, high = (
            np.array([each[f"{name}_{end}"] for each in samples]) for end in ("low", "high")
        )
        true = truth[name].to_numpy()
        covered = ((low <= true) & (true <= high))[~np.isnan(low)].mean()
        # Distances have a long tail, which a few dozen people seldom show.
        assert (0.93 if name in ratios else 0.9) <= covered <= 0.97, name
