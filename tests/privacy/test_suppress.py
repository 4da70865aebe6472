import numpy as np
import pandas as pd
import pytest

from commute.privacy.ledger import count_people
from commute.privacy.suppress import suppress

COUNTS = ["home_users", "work_users", "resident_commuters", "commuter_jobs"]
FLOWS = ["internal_commuters", "inflow", "outflow"]
BUSY = {
    home + work: 20 + 3 * i + j for i, home in enumerate("ABCD") for j, work in enumerate("ABCD")
}
STAY = {"A": 50, "B": 40, "C": 30, "D": 25}


@pytest.fixture(params=["few zones", "many zones"])
def either_search(request, monkeypatch):
    """Try the search meant for many zones on towns small enough to be solved, too."""
    if request.param == "many zones":
        monkeypatch.setattr("commute.privacy.suppress._JUDGED_IN_TURN", 0)
        monkeypatch.setattr("commute.privacy.ledger._FEW_ZONES", 0)


def hidden_cells(study):
    table = study.districts.set_index("district")[COUNTS + FLOWS]
    return {name: "".join(table.index[table[name].isna()]) for name in table if table[name].hasnans}


def test_nothing_is_hidden_when_nothing_is_small(town):
    study = town(5, BUSY, STAY)
    assert hidden_cells(study) == {}
    assert study.districts.loc[4, COUNTS + FLOWS].tolist() == [0] * 7
    assert {h + w: n for h, w, n in study.od.iloc[:, :3].to_numpy()} == BUSY


def test_a_small_flow_costs_only_the_smallest_flows_that_cover_it(town, find_leaks):
    study = town(4, BUSY | {"AB": 3}, STAY)
    assert hidden_cells(study) == {}
    # The column of B needs CB (27) at least, and the smaller flows suffice to close a cycle on it.
    shown = set(study.od["home_district"] + study.od["work_district"])
    assert set(BUSY) - shown == {"AB", "AC", "BA", "BC", "CA", "CB"}
    assert study.od["commuters"].sum() == sum((BUSY | {"AB": 3}).values())
    assert not find_leaks(study.districts, study.od, study.summary)


def test_the_attack_succeeds_on_a_table_with_only_its_small_counts_hidden(town, find_leaks):
    study = town(5, BUSY | {"AB": 3}, STAY | {"E": 4}, min_count=1)
    districts, od = study.districts.copy(), study.od[study.od["commuters"] >= 10]
    districts.loc[4, ["home_users", "work_users"]] = pd.NA
    assert find_leaks(districts, od, study.summary) == {
        ("A", "B"): 3,
        ("home_users", "E"): 4,
        ("work_users", "E"): 4,
        ("no_workplace", "E"): 4,
    }


def test_a_small_district_costs_the_ratio_of_the_next_smallest_alone(town, find_leaks):
    study = town(5, BUSY, STAY | {"E": 4})
    assert hidden_cells(study) == {"home_users": "CE", "work_users": "CE"}
    assert not find_leaks(study.districts, study.od, study.summary)


def test_a_small_inflow_keeps_both_ratios(town, find_leaks):
    study = town(5, BUSY | {"EE": 80, "AE": 4, "EA": 15}, STAY | {"E": 30})
    assert hidden_cells(study) == dict.fromkeys(FLOWS, "E")
    assert not find_leaks(study.districts, study.od, study.summary)


def test_a_small_inflow_beside_no_outflow_keeps_both_ratios(town, find_leaks):
    flows = BUSY | {"EE": 80, "AE": 4}
    study = town(5, flows, STAY | {"E": 30})
    assert study.districts[COUNTS].notna().all(axis=None)
    assert study.districts.loc[4, FLOWS].isna().all()
    assert not find_leaks(study.districts, study.od, study.summary)
    study.districts.loc[4, "outflow"] = 0
    assert find_leaks(study.districts, study.od, study.summary)["inflow", "E"] == 4


def test_the_only_inflow_of_a_town_is_not_given_away_by_the_zeros_beside_it(town, find_leaks):
    study = town(3, {"AA": 50, "BB": 40, "CC": 30, "xC": 1}, {"A": 20, "B": 20, "C": 20})
    assert study.summary["people"]["outside"]["home"] == 1
    assert study.districts[COUNTS].notna().all(axis=None)
    assert not find_leaks(study.districts, study.od, study.summary)


def test_few_people_with_no_workplace_cannot_be_found_by_subtraction(town, find_leaks):
    study = town(4, BUSY, STAY | {"D": 2})
    assert "D" in hidden_cells(study)["resident_commuters"]
    assert study.districts["ratio"].notna().all()
    assert not find_leaks(study.districts, study.od, study.summary)


@pytest.mark.parametrize(
    ("flows", "stay"),
    [
        (BUSY | {"?A": 3}, STAY),
        ({"AA": 50, "BB": 40, "CC": 30, "xA": 2, "BC": 20, "CB": 15}, {}),
        ({"BB": 7, "BC": 1, "BD": 1, "CC": 111, "DD": 5}, {"C": 5}),
        (BUSY, {"A": 1, "B": 1, "C": 30, "D": 25}),
    ],
    ids=["one flow from outside", "no other cover", "all who stay in one district", "two of one"],
)
@pytest.mark.usefixtures("either_search")
def test_awkward_towns(town, find_leaks, flows, stay):
    study = town(4, flows, stay)
    assert not find_leaks(study.districts, study.od, study.summary)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("either_search")
def test_no_hidden_count_of_a_random_town_can_be_solved_for(town, find_leaks, subtract, seed):
    rng = np.random.default_rng(seed)
    places, size = "ABCDx", np.exp(rng.uniform(1.5, 6, 5))
    flows = rng.poisson(np.minimum.outer(size, size) * rng.uniform(0, 0.2, (5, 5)) + np.diag(size))
    study = town(
        4,
        {places[i] + places[j]: flows[i, j] for i, j in np.ndindex(5, 5)},
        zip(places, rng.poisson(size * rng.choice([0, 0.03, 0.4])), strict=True),
    )
    assert study.summary["privacy"]["pooled_share"] > 0
    assert not find_leaks(study.districts, study.od, study.summary)
    assert not subtract(study.districts, study.od, study.summary).between(1, 9).any()


def test_thousands_of_zones_keep_nearly_every_count_that_is_not_small():
    rng = np.random.default_rng(0)
    n_zones, n_people = 3000, 100_000
    size = np.exp(rng.normal(0, 1.2, n_zones))
    home = rng.choice(n_zones, n_people, p=size / size.sum())
    commutes = rng.random(n_people) < 0.6
    work = np.where(commutes, (home + rng.integers(-30, 30, n_people)) % n_zones, home)
    ledger = count_people(home, work, commutes, n_zones)
    hidden = suppress(ledger, 10)
    for name, zone in (("home_users", home), ("work_users", work)):
        counts, unseen = np.bincount(zone, minlength=n_zones), hidden[ledger.of[name][:-1]]
        assert unseen[(counts > 0) & (counts < 10)].all()
        assert not unseen[counts == 0].any()
        assert unseen[counts >= 10].mean() < 0.01
