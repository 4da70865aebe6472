import numpy as np
import pytest

from commute.indicators.measure import measure
from commute.indicators.placing import place_people
from commute.people.observed import Observed


@pytest.mark.parametrize("seed", range(5))
def test_the_census_undoes_uneven_sampling(simulated_people, hangzhou, seed):
    people = place_people(simulated_people, hangzhou)
    home, work = (
        np.array([(people[column] == zone).sum() for zone in range(13)])
        for column in ("home_zone", "work_zone")
    )
    rng = np.random.default_rng(seed)
    rates = rng.permutation(np.linspace(0.2, 0.6, 13))
    sample = people[rng.random(len(people)) < np.r_[rates, 0.4][people["home_zone"]]]

    columns = measure(Observed(sample, {}), hangzhou, residents=home.astype(float)).districts
    columns = {name: column.to_numpy() for name, column in columns.items()}
    raw = [(sample["work_zone"] == z).sum() / (sample["home_zone"] == z).sum() for z in range(13)]
    assert np.abs(raw - work / home).max() > 0.1
    assert columns["expanded_ratio"] == pytest.approx(work / home, abs=0.03)
    assert columns["expanded_home_users"] == pytest.approx(home)
    assert columns["sampling_rate"] == pytest.approx(rates, abs=0.03)
