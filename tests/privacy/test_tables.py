import numpy as np
import pandas as pd
import pytest

from commute.privacy.tables import merge_bands

BUSY = {home + work: 60 + 3 * i + j for i, home in enumerate("ABC") for j, work in enumerate("ABC")}
STAY = {"A": 50, "B": 40, "C": 30}
CENSUS = pd.DataFrame({"district": list("ABCD"), "residents": [900, 700, 600, 500]})


def test_nothing_made_from_a_hidden_count_is_shown(town):
    study = town(4, BUSY | {"DA": 3, "DD": 2}, STAY | {"D": 1}, census=CENSUS)
    row = study.districts.iloc[3].dropna()
    flags = ["balance", "commuter_balance", "expanded_balance", "expanded_commuter_balance"]
    assert row.to_dict() == {
        "district": "D",
        "inflow": 0,
        "census_residents": 500,
        **dict.fromkeys(flags, "too_few"),
    }


def test_min_count_1_hides_nothing(town):
    study = town(4, BUSY | {"DA": 1, "DD": 1}, STAY | {"D": 1}, census=CENSUS, min_count=1)
    assert study.districts.notna().all(axis=None)
    assert study.districts.loc[3, ["home_users", "work_users"]].tolist() == [3, 2]
    assert len(study.od) == 11
    assert study.summary["privacy"]["hidden_share"] == 0


def test_an_interval_does_not_tell_hidden_flows_apart_and_is_never_narrower(town):
    def interval(crossing, **settings):
        flows = BUSY | {"DD": 80 - crossing, "AD": crossing, "DA": crossing + 12}
        row = town(4, flows, STAY | {"D": 30}, **settings).districts.iloc[3]
        return row[["ratio_low", "ratio_high", "commuter_ratio_low", "commuter_ratio_high"]]

    shown, exact = interval(7), interval(7, min_count=1)
    assert shown.tolist() == interval(2).tolist()
    assert exact.tolist() != interval(2, min_count=1).tolist()
    assert np.sign((shown - exact).tolist()).tolist() == [-1, 1, -1, 1]


def test_a_share_does_not_spell_out_the_few_who_were_seen_on_one_side(town):
    flows = BUSY | {"A?": 2, "B?": 12}
    study, full = town(3, flows, STAY), town(3, flows, STAY, min_count=1)
    shown, exact = (s.districts["resident_share_within_5km"] for s in (study, full))
    assert shown[0] == round(exact[0], 2) != exact[0]
    assert shown[1] == exact[1]
    assert study.od.set_index(["home_district", "work_district"])["mean_km"].isna()["A", "other"]


def test_a_share_that_would_give_a_small_count_is_hidden(town):
    flows = {"AA": 150, "AC": 40, "CA": 40, "CC": 150, "BB": 60}
    study, full = town(3, flows, STAY), town(3, flows, STAY, min_count=1)
    assert 0 < round(60 * (1 - full.districts.loc[1, "resident_share_within_5km"])) < 10
    assert study.districts["resident_share_within_5km"].isna().tolist() == [False, True, False]
    assert study.districts["resident_mean_km"].equals(full.districts["resident_mean_km"])


def test_the_mean_distances_do_not_give_a_hidden_count(town):
    study, full = (town(3, BUSY, STAY | {"C": 2}, min_count=n) for n in (10, 1))
    unseen = study.districts["resident_commuters"].isna()
    means, counts = (full.districts[name] for name in ("resident_mean_km", "resident_commuters"))
    city = study.summary["city"]
    totals = np.array([1, city["mean_commute_km"]]) * city["commuters"]
    rows = np.array([np.ones(3), means])
    solved = np.linalg.solve(rows[:, unseen], totals - rows[:, ~unseen] @ counts[~unseen])
    assert solved == pytest.approx(counts[unseen].to_numpy(float))

    assert study.districts["resident_mean_km"].isna().equals(unseen)
    assert study.districts["resident_median_km"].notna().all()


def test_a_flows_mean_needs_enough_people_with_both_ends_seen(town):
    study = town(3, BUSY | {"?A": 30, "xA": 2}, STAY)
    flow = study.od.set_index(["home_district", "work_district"]).loc["outside", "A"]
    assert flow["commuters"] == 32
    assert pd.isna(flow["mean_km"])


def test_expanded_jobs_do_not_tell_hidden_flows_apart(town):
    def expanded(moved, **settings):
        flows = {h + w: 300 for h in "ABCD" for w in "ABCD"}
        flows |= {"AC": moved, "AD": 30 - moved, "BC": 25 - moved, "BD": 20 + moved}
        study = town(4, flows, dict.fromkeys("ABCD", 100), census=census, **settings)
        return study.districts["expanded_work_users"].tolist()

    census = CENSUS.assign(residents=[2190, 1490, 2600, 3900])  # weights of 3, 2, 2 and 3
    exact, shown = ([expanded(n, min_count=least) for n in (3, 4, 5)] for least in (1, 10))
    assert [counts[2] for counts in exact] == [1753, 1754, 1755]
    assert len({counts[2] for counts in shown}) < 3
    assert np.abs(np.subtract(exact, shown)).max() <= 1
    assert shown[0][:2] == exact[0][:2]


def test_the_citys_totals_are_withheld_while_a_part_is_hidden(town):
    city = town(4, BUSY | {"DD": 80, "AD": 4, "DA": 15}, STAY | {"D": 30}).summary["city"]
    assert [city[name] for name in ("internal_commuters", "inflow", "outflow")] == [None] * 3
    assert city["resident_self_containment"] == 0.4  # 272 of 675
    assert city["commuters"] == 675


def test_a_handful_of_people_give_no_figure(town):
    study = town(2, {"AB": 2, "BB": 1}, {"A": 2})
    shown = {
        name for name, value in study.summary["city"].items() if value not in (None, "too_few")
    }
    assert not shown
    assert study.centres.empty
    assert study.published.grid.empty
    assert study.published.distance_bands.empty
    assert study.od["commuters"].isna().all()
    assert study.summary["privacy"]["hidden_share"] == 1


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([20, 0, 30, 40], [(0, 20), (2, 0), (5, 30), (10, 40)]),
        ([50, 3, 12, 40], [(0, 53), (5, 12), (10, 40)]),
        ([20, 30, 6, 5], [(0, 20), (2, 30), (5, 11)]),
        ([20, 30, 0, 5], [(0, 20), (2, 35)]),
        ([2, 0, 3, 0], []),
    ],
)
def test_small_bands_of_distance_are_merged(counts, expected):
    bands = pd.DataFrame({"from_km": [0, 2, 5, 10], "to_km": [2, 5, 10, None], "commuters": counts})
    merged = merge_bands(bands, 10)
    assert list(zip(merged["from_km"], merged["commuters"], strict=True)) == expected
    assert merged["to_km"].dropna().tolist() == merged["from_km"].tolist()[1:]
