"""Whole studies through the Python API."""

import datetime as dt
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import commute
from commute import InputError
from commute.config.model import Anchors, Privacy
from commute.wording.words import Words

SAMPLE = Path(__file__).parent.parent / "config" / "hangzhou.yaml"


def rows(table, *columns):
    indexed = table.set_index(table.columns[0])[list(columns)].astype(object)
    return {key: tuple(row) for key, row in indexed.where(indexed.notna(), None).iterrows()}


def doubts(study):
    return " ".join(Words().doubt(doubt) for doubt in study.published.doubts)


def test_the_town_gives_the_table_worked_out_on_paper(town):
    study = commute.analyse(town.config())
    assert rows(study.districts, "home_users", "work_users", "ratio", "balance") == {
        "Mill": (5, 4, 0.8, "balanced"),
        "Park": (5, 6, 1.2, "balanced"),
        "Quay": (2, 0, 0, "housing_rich"),
        "Dock": (0, 2, None, "job_rich"),
    }
    assert rows(study.districts, "resident_commuters", "commuter_jobs", "commuter_ratio") == {
        "Mill": (4, 3, 0.75),
        "Park": (4, 5, 1.25),
        "Quay": (2, 0, 0),
        "Dock": (0, 2, None),
    }
    assert study.od.set_index(["home_district", "work_district"])["commuters"].to_dict() == {
        ("Mill", "Mill"): 2,
        ("Mill", "Park"): 2,
        ("Park", "Park"): 3,
        ("Park", "Mill"): 1,
        ("Quay", "Dock"): 2,
    }
    assert study.people is None


def test_the_summary_describes_the_records(town):
    summary = commute.analyse(town.config()).summary
    assert summary["records"] == {"read": 12 * 14 * 24, "used": 12 * 14 * 24, "dropped": {}}
    assert summary["windows"] == {"work": 12 * 14 * 8, "sleep": 12 * 14 * 7}
    period = {"from": "2018-03-05", "to": "2018-03-18", "days": 14, "working_days": 10}
    assert summary["period"] == period
    quality = summary["quality"]
    assert {name: value for name, value in quality["days"][5].items() if name != "key"} == {
        "date": "2018-03-10",
        "working": False,
        "records": 288,
        "people": 12,
    }
    assert quality["records_by_hour"] == [12 * 14] * 24
    assert quality["median_gap_min"] == 60


def test_records_may_be_a_frame(town):
    config = commute.Config(
        timezone="Asia/Shanghai",
        records={"path": town.records, "datum": "wgs84"},
        districts={"path": town.folder / "districts.geojson", "datum": "wgs84"},
        privacy={"min_count": 1},
    )
    expected = commute.analyse(town.config()).districts
    pd.testing.assert_frame_equal(commute.analyse(config).districts, expected)


def test_an_earlier_people_table_stands_in_for_the_records(town):
    first = commute.analyse(town.config(privacy={"min_count": 1, "people": "ids"}))
    first.write()
    second = commute.analyse(
        {
            "timezone": "Asia/Shanghai",
            "anchors": {"path": town.folder / "output" / "people.csv", "datum": "wgs84"},
            "districts": {"path": town.folder / "districts.geojson", "datum": "wgs84"},
            "privacy": {"min_count": 1},
        }
    )
    pd.testing.assert_frame_equal(second.districts, first.districts)
    second.write(town.folder / "output")
    assert (town.folder / "output" / "people.csv").exists()


def test_a_run_from_the_people_table_publishes_the_same_figures(small_city, tmp_path):
    config = commute.load_config(small_city).model_copy(
        update={"privacy": Privacy(people="pseudonyms")}
    )
    commute.analyse(config).write(tmp_path / "first")
    anchors = Anchors(path=tmp_path / "first" / "people.csv", datum="wgs84")
    commute.analyse(config.model_copy(update={"records": None, "anchors": anchors})).write(
        tmp_path / "second"
    )
    for name in ("district_ratios.csv", "od.csv", "centres.csv"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_the_period_filters_and_counts(town):
    period = {"from": "2018-03-06", "to": "2018-03-16", "exclude": ["2018-03-08"]}
    study = commute.analyse(town.config(period=period))
    assert study.summary["records"]["dropped"] == {"outside_period": 12 * 24 * 4}
    assert study.summary["period"]["days"] == 10
    assert "2018-03-08" not in doubts(study)


def test_missing_and_cut_off_days_are_named_and_are_not_absence(town):
    time = town.records["timestamp"]
    gaps = time.dt.day.isin([7, 8]) | ((time.dt.day == 13) & (time.dt.hour >= 8))
    study = commute.analyse(town.config(town.records[~gaps]))
    assert "2018-03-07 – 2018-03-08" in doubts(study)
    assert "2018-03-13 (08:00-24:00)" in doubts(study)
    pd.testing.assert_frame_equal(study.districts, commute.analyse(town.config()).districts)


def test_a_stray_date_is_left_out(town):
    stray = town.records.head(1).assign(timestamp=dt.datetime(2001, 1, 1, 12))
    study = commute.analyse(town.config(pd.concat([stray, town.records])))
    assert study.summary["records"]["dropped"] == {"outside_period": 1}
    assert study.summary["period"]["from"] == "2018-03-05"


@pytest.mark.parametrize(
    ("hours", "lasting_days", "message"),
    [(0, 7, "change on 2018-03-12:"), (0, 1, "2018-03-06, and 12 more"), (8, 7, "2018-03-12:")],
)
def test_changing_ids_stop_the_run(town, hours, lasting_days, message):
    days = (town.records["timestamp"] - dt.datetime(2018, 3, 5, hours)).dt.days.clip(lower=0)
    changed = town.records.assign(user_id=town.records["user_id"] + (days // lasting_days).map(str))
    with pytest.raises(InputError, match=f"{message}.*period"):
        commute.analyse(town.config(changed))


def test_a_weekend_says_what_to_set_and_then_runs(town):
    weekend = {"from": "2018-03-10", "to": "2018-03-11"}
    with pytest.raises(InputError, match=r"no working day.*workdays: \[2018-03-10, 2018-03-11\]"):
        commute.analyse(town.config(period=weekend))
    config = town.config(period=weekend, calendar={"workdays": ["2018-03-10", "2018-03-11"]})
    assert commute.analyse(config).summary["people"]["counted"] == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"period": {"from": "2019-01-01"}}, "period leaves no records"),
        ({"windows": {"peak_date": "2019-01-01"}}, "peak_date is 2019-01-01"),
        ({"calendar": {"country": "Atlantis"}}, "calendar.country"),
    ],
)
def test_a_setting_that_cannot_hold_is_named(town, settings, message):
    with pytest.raises(InputError, match=message):
        commute.analyse(town.config(**settings))


@pytest.fixture(scope="module")
def city(small_city):
    """The small city's records, its study, and a way to study other files in their place."""

    def study(path, **records):
        districts = commute.load_config(small_city).districts
        return commute.analyse(
            {
                "timezone": "Asia/Shanghai",
                "records": {"path": path, "datum": "wgs84", **records},
                "districts": districts,
                "privacy": {"min_count": 1, "people": "ids"},
            }
        )

    path = small_city.parent / "records.csv"
    return pd.read_csv(path, dtype=str), study(path), study


def test_times_in_utc_stop_the_run_until_the_config_says_so(city, tmp_path):
    records, expected, study = city
    in_utc = pd.to_datetime(records["timestamp"]) - pd.Timedelta(hours=8)
    records.assign(timestamp=in_utc).to_csv(tmp_path / "utc.csv", index=False)
    with pytest.raises(InputError, match=r"records\.timezone"):
        study(tmp_path / "utc.csv")
    found = study(tmp_path / "utc.csv", timezone="UTC")
    pd.testing.assert_frame_equal(found.districts, expected.districts)


@pytest.mark.parametrize("seed", range(3))
def test_order_files_duplicates_and_buckets_never_change_a_result(
    city, tmp_path, monkeypatch, seed
):
    records, expected, study = city
    rng = np.random.default_rng(seed)
    again = records.sample(frac=rng.uniform(0.05, 0.5), random_state=seed)
    mixed = pd.concat([records, again]).sample(frac=1, random_state=seed)
    for number, part in mixed.groupby(rng.integers(0, 2 + 3 * seed, len(mixed))):
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    monkeypatch.setattr("commute.stream.buckets.BUCKET_ROWS", (1, int(rng.integers(1, 9_000))))
    monkeypatch.setattr("commute.stream.spill.SEGMENT_ROWS", (1, 1))
    found = study(tmp_path)

    for table in ("districts", "od", "centres", "people"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))
    pd.testing.assert_frame_equal(found.published.grid, expected.published.grid)
    for section in ("people", "city", "quality", "windows"):
        assert found.summary[section] == expected.summary[section]
    tally, people = found.summary["records"], found.summary["people"]
    assert tally["read"] == len(mixed) == tally["used"] + sum(tally["dropped"].values())
    assert tally["dropped"]["duplicate"] == (again["trigger"] == "passive").sum()
    assert people["seen"] == people["counted"] + sum(people["excluded"].values())
    assert people["seen"] == records.query("trigger == 'passive'")["user_id"].nunique()


def test_the_thread_count_never_changes_a_result(small_city, tmp_path, run_command):
    for threads in "15":
        environment = os.environ | {"POLARS_MAX_THREADS": threads}
        result = run_command("run", small_city, "--output", tmp_path / threads, env=environment)
        assert result.returncode == 0, result.stderr
    for name in ("district_ratios.csv", "od.csv", "centres.csv", "summary.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "5" / name).read_bytes()


def test_a_sample_takes_whole_people_and_says_so(small_city, city):
    config = commute.load_config(small_city)
    config = config.model_copy(update={"privacy": commute.config.model.Privacy(people="ids")})
    half = commute.analyse(config, sample=0.5)
    everybody = city[1].people.set_index("user_id")
    assert 0.4 < len(half.people) / len(everybody) < 0.6
    homes = half.people.set_index("user_id")["home_lon"]
    pd.testing.assert_series_equal(homes, everybody["home_lon"][homes.index])
    assert "50% of the people" in doubts(half)
    tally = half.summary["records"]
    assert tally["read"] == tally["used"] + sum(tally["dropped"].values())


def test_the_sample_study(tmp_path):
    study = commute.analyse(SAMPLE)
    written = study.write(tmp_path)
    table = pd.read_csv(tmp_path / "district_ratios.csv")
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert len(table) == 13
    assert set(table["balance"]) == {"balanced", "job_rich", "housing_rich"}
    exact = commute.analyse(
        commute.load_config(SAMPLE).model_copy(update={"privacy": Privacy(min_count=1)})
    )
    for name, most in (("home_users", 3), ("ratio", 0.03), ("commuter_ratio", 0.07)):
        assert 0 < (table[name] - exact.districts[name]).abs().max(skipna=False) <= most
    assert not summary["doubts"]
    for path in written:
        assert b"simulated" in path.read_bytes().lower(), path.name


def test_the_paper_method_runs_on_the_sample():
    study = commute.analyse(commute.load_config(SAMPLE).model_copy(update={"method": "paper"}))
    gap = (study.districts["ratio"] - study.districts["ratio_direct"]).abs().max()
    assert study.summary["clustering"]["largest_ratio_gap"] == pytest.approx(gap, abs=1e-3)
    assert gap > 0
    # The census expands the people counted one by one, also where no cluster is credited.
    assert study.districts["sampling_rate"].gt(0).all()
