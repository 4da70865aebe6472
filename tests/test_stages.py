import pandas as pd
import pytest

import commute


def test_read_records_gives_clean_rows_on_the_city_clock(town):
    twice = pd.concat([town.records] * 2)
    records = commute.read_records(town.config(twice, records={"timezone": "UTC"}))
    assert len(records) == len(town.records)
    assert set(records["user"]) == set(range(12))
    assert records["time"].min() == pd.Timestamp("2018-03-05 08:20")
    assert sorted(records["lon"]) == pytest.approx(sorted(town.records["lon"]))


def test_locate_people_gives_each_id_its_anchors(town):
    people = commute.locate_people(town.config()).set_index("user_id")
    assert people["status"].tolist() == ["commuter"] * 10 + ["no_workplace"] * 2
    assert people.loc["person-02"].tolist()[1:5] == pytest.approx([120.03, 30.22, 120.13, 30.28])
    assert people.loc["person-11", ["work_lon", "work_lat"]].isna().all()
