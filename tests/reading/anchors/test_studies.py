"""Whole studies from tables."""

import numpy as np
import pandas as pd
import pytest

import commute
from commute.people.table import ANCHOR_COLUMNS


@pytest.fixture
def study(town):
    def study(table, **privacy):
        return commute.analyse(
            {
                "timezone": "Asia/Shanghai",
                "anchors": {"path": table, "datum": "wgs84"},
                "districts": {"path": town.folder / "districts.geojson", "datum": "wgs84"},
                "privacy": privacy,
            }
        )

    return study


def counted():
    dice = np.random.default_rng(2)
    positions = dice.random((60, 4)) * [0.45, 0.1, 0.45, 0.1] + [120, 30.2, 120, 30.2]
    table = pd.DataFrame(positions.round(5), columns=ANCHOR_COLUMNS)
    table.loc[:9, ["work_lon", "work_lat"]] = np.nan
    return table.assign(count=dice.integers(1, 30, 60), minutes=dice.integers(10, 90, 60))


def test_a_counted_table_equals_its_people_listed_one_by_one(study):
    table = counted()
    listed = table.loc[table.index.repeat(table["count"])].drop(columns="count")
    one, other = (study(each, min_count=1) for each in (table, listed))
    for name in ("districts", "od"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))
    assert one.summary["people"] == other.summary["people"]
    assert one.summary["city"] == pytest.approx(other.summary["city"])


def test_a_count_in_fractions(study):
    table = counted()
    whole, halves = (study(table.assign(count=table["count"] * k), min_count=1) for k in (1, 10.5))
    for column in ("ratio", "resident_mean_km"):
        np.testing.assert_allclose(halves.districts[column], whole.districts[column], rtol=1e-3)


@pytest.mark.parametrize("form", ["weighted", "zones"])
def test_the_people_of_a_table_give_the_same_figures_again(study, tmp_path, form):
    table = counted().assign(weight=lambda table: table["count"] * 3.17)
    if form == "zones":
        ends = np.random.default_rng(3).choice(["Mill", "Park", "Quay", "Far"], (2, 60))
        table = table.drop(columns=list(ANCHOR_COLUMNS)).assign(home=ends[0], work=ends[1])
    study(table, people="pseudonyms").write(first := tmp_path / "first")
    study(first / "people.csv").write(second := tmp_path / "second")
    for name in ("district_ratios.csv", "od.csv", "centres.csv"):
        assert (first / name).read_text("utf-8") == (second / name).read_text("utf-8")
