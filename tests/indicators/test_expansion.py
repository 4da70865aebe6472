"""A census and weights, on samples of simulated people."""

import numpy as np
import pandas as pd
import pytest

from commute import InputError

CORE = ["上城区", "拱墅区", "西湖区", "滨江区"]


@pytest.fixture(scope="module")
def truth(population):
    homes, days = (population[side].value_counts() for side in ("home", "work"))
    return pd.DataFrame({"residents": homes, "ratio": days / homes}).rename_axis("district")


@pytest.fixture(scope="module")
def expanded(study_of, hangzhou, truth):
    def run(people, min_count=10, residents=truth["residents"], **settings):
        people = people.drop(columns=["home", "work"])
        return study_of(
            people, min_count, districts=hangzhou, census=residents.reset_index(), **settings
        )

    return run


def named(study, key):
    return [doubt.values["names"] for doubt in study.published.doubts if doubt.key == key]


@pytest.mark.parametrize("seed", range(2))
def test_the_census_undoes_uneven_shares(expanded, study_of, hangzhou, population, truth, seed):
    rate = np.where(population["home"].isin(CORE), 0.6, 0.25)
    found = expanded(population[np.random.default_rng(seed).random(len(rate)) < rate])
    table = found.districts.set_index("district").loc[truth.index]
    assert (table["ratio"] - truth["ratio"]).abs().max() > 0.2
    assert (table["expanded_ratio"] - truth["ratio"]).abs().max() < 0.05
    assert table["expanded_home_users"].tolist() == truth["residents"].tolist()
    assert table.loc[CORE, "sampling_rate"].tolist() == pytest.approx([0.6] * 4, abs=0.03)
    assert not found.published.doubts

    whole = study_of(population.drop(columns=["home", "work"]), districts=hangzhou)
    for key in ("mean_commute_km", "share_within_5km", "resident_self_containment", "radius_km"):
        assert found.summary["city"][key] == pytest.approx(whole.summary["city"][key], rel=0.03)
    largest = whole.od.loc[whole.od["commuters"].idxmax()]
    flows = found.od.set_index(["home_district", "work_district"])["expanded_commuters"]
    assert flows[largest["home_district"], largest["work_district"]] == pytest.approx(
        largest["commuters"], rel=0.05
    )
    homes = found.published.grid.query("layer == 'home'")["expanded_people"].sum()
    assert homes == pytest.approx(len(population), rel=0.02)


def test_records_cut_through_districts_do_not_count_anybody_twice(expanded, population, truth):
    people = population.sample(frac=0.3, random_state=0)
    seen = {
        side: people[f"{side}_lon"].between(120.02, 120.36)
        & people[f"{side}_lat"].between(30.14, 30.42)
        for side in ("home", "work")
    }
    commutes = people["status"] == "commuter"
    people.loc[commutes & ~seen["home"], ["status", "home_lon", "home_lat"]] = (
        "inbound",
        np.nan,
        np.nan,
    )
    people.loc[commutes & ~seen["work"], ["status", "work_lon", "work_lat"]] = (
        "outbound",
        np.nan,
        np.nan,
    )
    found = expanded(people[seen["home"] | seen["work"]])
    ratios = found.districts.set_index("district")["expanded_ratio"]
    whole = ["上城区", "拱墅区", "滨江区"]
    assert ratios[whole].tolist() == pytest.approx(truth.loc[whole, "ratio"].tolist(), abs=0.05)
    [cut] = named(found, "partly_covered")
    assert "萧山区" in cut
    assert "滨江区" not in cut


@pytest.mark.parametrize("min_count", [1, 10])
def test_two_phones_are_not_blown_up_into_a_district(expanded, population, min_count):
    people = population.sample(5000, random_state=0)
    people = people[(people["home"] != "萧山区") | (people.groupby("home").cumcount() < 2)]
    found = expanded(people, min_count)
    homes = found.districts.set_index("district")["expanded_home_users"]["萧山区"]
    assert pd.isna(homes) if min_count > 1 else homes == pytest.approx(40, rel=0.05)
    assert named(found, "not_expanded") == ["萧山区"]


def test_a_census_below_the_residents_counted_stops_the_run(expanded, population, truth):
    with pytest.raises(InputError, match=r"census: it gives fewer residents.*上城区.*万"):
        expanded(population.head(5000), residents=truth["residents"] // 100)


@pytest.mark.parametrize("min_count", [1, 10])
def test_a_zone_with_a_census_of_few_or_none_does_not_stop_the_run(study_of, min_count):
    people = pd.DataFrame({"home_lon": [0.02, 0.12, 0.22], "count": [1000, 200, 100]}).assign(
        home_lat=0.01, work_lon=0.05, work_lat=0.01
    )
    census = pd.DataFrame({"district": list("ABC"), "residents": [4900, 0, 50]})
    found = study_of(people, min_count, census=census)
    homes, jobs = (found.districts[f"expanded_{s}_users"].tolist() for s in ("home", "work"))
    assert homes == pytest.approx([4900, 200 * 4950 / 1100, 50], rel=0.02)
    assert jobs == pytest.approx([5850, 0, 0], rel=0.02)
    assert found.districts["sampling_rate"].isna().tolist() == [False, True, False]
    assert named(found, "over_census") == ["B, C"]


def test_a_census_beside_a_table_of_commuters_alone_is_doubted(expanded, population):
    found = expanded(population.query("status == 'commuter'").head(5000))
    assert [doubt.key for doubt in found.published.doubts] == ["commuters_alone"]


def test_the_census_may_be_of_a_level(study_of, strips):
    people = pd.DataFrame({"home_lon": [0.02] * 20 + [0.07] * 10, "work_lon": 0.15}).assign(
        home_lat=0.01, work_lat=0.01
    )
    census = pd.DataFrame({"district": ["West", "East"], "residents": [100, 400]})
    found = study_of(
        people, levels={"streets": strips(West=(0, 0.05), East=(0.05, 0.1))}, census=census
    )
    assert found.districts["expanded_work_users"].tolist() == [0, 500, 0]
    assert "census_residents" not in found.districts
    streets = found.levels["streets"].table.set_index("district")
    assert streets["sampling_rate"].to_dict() == {"West": 0.2, "East": 0.025}
    assert found.summary["city"]["mean_commute_km"] == pytest.approx(0.09 * 111.3195, rel=1e-4)


def test_a_tables_own_weights_give_the_estimates_and_its_counts_the_privacy(study_of):
    people = pd.DataFrame({"home_lon": [0.02, 0.12], "work_lon": [0.15, 0.25]}).assign(
        home_lat=0.01, work_lat=0.01, count=[40, 3], weight=[100.5, 9000]
    )
    assert study_of(people).od["expanded_commuters"].tolist() == [100.5, 9000]
    flows = study_of(people, 10).od
    assert flows["expanded_commuters"][0] == pytest.approx(
        100.5 / 40 * flows["commuters"][0], abs=5
    )
    assert flows.loc[1, ["home_district", "work_district"]].tolist() == ["other", "other"]
    assert flows.loc[1, ["commuters", "expanded_commuters", "mean_km"]].isna().all()
