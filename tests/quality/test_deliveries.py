"""Flawed deliveries of one simulated city, each against the study of its clean records."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely

import commute
from commute import InputError
from commute.simulate.city import districts
from commute.simulate.people import make_people
from commute.simulate.records import FIRST_DAY, make_records

PEOPLE, DAYS, SEED = 3000, 14, 1
TIME, ID = pl.col("timestamp"), pl.col("user_id")
DAY = (TIME.dt.date() - FIRST_DAY).dt.total_days()
FLAWS = {"local_outage", "long_outage"}
FLAWS |= {"absent_zones", "default_position", "misplaced_cell", "twin_sims"}


class City:
    def __init__(self):
        self.zones = districts()
        self.truth = make_people(PEOPLE, SEED)
        self.records = make_records(self.truth, DAYS, SEED)
        self.clean = self.study(self.records)

    def study(self, records, **settings):
        return commute.analyse(
            {
                "timezone": "Asia/Shanghai",
                "records": {"path": records, "datum": "wgs84"},
                "districts": {"path": self.zones, "name": "name", "datum": "wgs84"},
                "privacy": {"min_count": 1, "people": "ids"},
                **settings,
            }
        )

    def inside(self, names, lon, lat):
        outline = self.zones[self.zones["name"].isin(names)].union_all()
        return shapely.contains_xy(outline, np.asarray(lon), np.asarray(lat))

    def towers_of(self, *names):
        return pl.Series(self.inside(names, self.records["lon"], self.records["lat"]))

    def some_people(self, share):
        return ID.is_in(self.truth["user_id"].sample(frac=share, random_state=0).tolist())

    def assert_as_clean(self, study, but=()):
        """Ratios lie within 0.05, and counts within 3% or, in a small district, five people."""
        found, clean = (
            s.districts.set_index("district").drop(index=list(but)) for s in (study, self.clean)
        )
        assert found["ratio"].to_dict() == pytest.approx(clean["ratio"].to_dict(), abs=0.05)
        for side in ("home_users", "work_users"):
            assert found[side].to_dict() == pytest.approx(clean[side].to_dict(), rel=0.03, abs=5)


@pytest.fixture(scope="module")
def city():
    return City()


def flaws(study):
    return {doubt.key: doubt.values for doubt in study.published.doubts if doubt.key in FLAWS}


def mean_km(study):
    return study.summary["city"]["mean_commute_km"]


def test_the_clean_records_raise_no_doubt_and_lose_nothing(city):
    dropped = city.clean.summary["records"]["dropped"]
    assert not flaws(city.clean)
    assert "default_position" not in dropped
    assert dropped.get("misplaced_cell", 0) < 1e-4 * len(city.records)


@pytest.mark.parametrize(
    ("name", "first", "last", "dates"),
    [
        ("萧山区", 8, 13, "2024-03-26 – 2024-03-31"),
        ("上城区", 0, 6, "2024-03-18 – 2024-03-24"),
        ("建德市", 2, 8, "2024-03-20 – 2024-03-26"),
    ],
)
def test_an_outage_makes_nobody_a_visitor_and_is_named(city, name, first, last, dates):
    study = city.study(city.records.filter(~(DAY.is_between(first, last) & city.towers_of(name))))
    city.assert_as_clean(study)
    assert flaws(study) == {"local_outage": {"names": f"{name} ({dates})"}}


def test_an_outage_of_most_days_keeps_the_residents_and_says_that_jobs_are_missed(city):
    study = city.study(city.records.filter(~((DAY < 9) & city.towers_of("上城区"))))
    assert flaws(study) == {"long_outage": {"names": "上城区 (2024-03-18 – 2024-03-26)"}}
    found, clean = (s.districts.set_index("district")["home_users"] for s in (study, city.clean))
    assert found["上城区"] == pytest.approx(clean["上城区"], rel=0.03)


@pytest.mark.parametrize("name", ["余杭区", "滨江区", "淳安县"])
def test_an_absent_district_is_named_and_leaves_the_others_right(city, name):
    study = city.study(city.records.filter(~city.towers_of(name)))
    assert flaws(study) == {"absent_zones": {"names": name}}
    city.assert_as_clean(study, but=[name])


def test_the_neighbours_of_an_absent_central_district_keep_their_ratios(city):
    study = city.study(city.records.filter(~city.towers_of("拱墅区")))
    found, clean = (s.districts.query("district != '拱墅区'") for s in (study, city.clean))
    assert found["ratio"].tolist() == pytest.approx(clean["ratio"].tolist(), abs=0.05)


def with_default_position(records, share):
    unknown = pl.Series(np.random.default_rng(0).random(len(records)) < share)
    point = {"lon": 120.1551, "lat": 30.2741}
    moved = {axis: pl.when(unknown).then(at).otherwise(axis) for axis, at in point.items()}
    return records.with_columns(**moved)


@pytest.mark.parametrize("share", [0.03, 0.1])
def test_a_default_position_is_dropped(city, share):
    study = city.study(with_default_position(city.records, share))
    city.assert_as_clean(study)
    assert mean_km(study) == pytest.approx(mean_km(city.clean), rel=0.03)
    assert flaws(study) == {"default_position": {"share": pytest.approx(share, abs=0.002)}}
    dropped = study.summary["records"]["dropped"]["default_position"]
    assert dropped == pytest.approx(share * city.clean.summary["records"]["used"], rel=0.03)


def with_misplaced_cells(records):
    masts = records.select("lon", "lat").unique().sort("lon", "lat")
    rng = np.random.default_rng(0)
    own = np.arange(len(masts))
    placed = masts[np.where(rng.random(len(own)) < 0.03, rng.permutation(own), own)]
    table = masts.with_columns(x=placed["lon"], y=placed["lat"])
    return records.join(table, on=["lon", "lat"]).with_columns(lon="x", lat="y").drop("x", "y")


def test_misplaced_cells_are_dropped(city):
    study = city.study(with_misplaced_cells(city.records))
    assert mean_km(study) == pytest.approx(mean_km(city.clean), rel=0.03)
    city.assert_as_clean(study)
    assert list(flaws(study)) == ["misplaced_cell"]
    records = study.summary["records"]
    assert 0.01 < records["dropped"]["misplaced_cell"] / records["used"] < 0.03


def with_new_ids(records, who, stretch):
    return records.with_columns(user_id=pl.when(who).then(ID + stretch.cast(str)).otherwise(ID))


def test_ids_that_change_for_most_people_stop_the_run(city):
    with pytest.raises(InputError, match=r"change on 2024-03-25.*period.*ends on 2024-03-24"):
        city.study(with_new_ids(city.records, city.some_people(0.85), DAY // 7))


def test_ids_that_change_in_two_districts_stop_the_run(city):
    truth = city.truth
    there = city.inside(["滨江区", "钱塘区"], truth["home_lon"], truth["home_lat"])
    with pytest.raises(InputError, match=r"some of the people change on 2024-03-25.*period"):
        city.study(with_new_ids(city.records, ID.is_in(truth["user_id"][there].tolist()), DAY // 7))


def test_ids_that_change_on_their_own_dates_stop_the_run(city):
    stretch = (DAY + ID.rank("dense") % 30) // 30
    with pytest.raises(InputError, match="change on each day"):
        city.study(with_new_ids(city.records, True, stretch))


def test_ids_that_change_daily_for_some_people_stop_the_run(city):
    with pytest.raises(InputError, match=r"about [23]\d% of the people change every day or two"):
        city.study(with_new_ids(city.records, city.some_people(0.3), DAY))


def test_people_who_leave_as_others_arrive_are_no_change_of_ids_and_no_outage(city):
    number = ID.rank("dense") % 4
    gone = ((number == 0) & (DAY >= 7)) | ((number == 1) & (DAY < 7))
    assert not flaws(city.study(city.records.filter(~gone)))


def test_two_years_stop_the_run_and_the_offered_period_works(city):
    records = city.records.filter(city.some_people(0.1))
    both = pl.concat([records.with_columns(TIME - dt.timedelta(364)), records])
    with pytest.raises(InputError, match=r"six months.*period: \{from: 2024-03-18, to: 2024-03-31"):
        city.study(both)
    study = city.study(both, period={"from": "2024-03-18", "to": "2024-03-31"})
    pd.testing.assert_frame_equal(study.districts, city.study(records).districts)


def with_twins(records, who):
    """The second SIM is heard at other moments, and now and then by the tower before."""
    own = records.filter(who)
    rng = np.random.default_rng(0)
    shift = pl.Series(rng.integers(-600_000, 600_000, len(own))).cast(pl.Duration("ms"))
    lags = pl.Series(rng.random(len(own)) < 0.1)
    towers = {
        a: pl.when(lags).then(pl.col(a).shift().over(ID)).otherwise(a) for a in ("lon", "lat")
    }
    second = own.with_columns(TIME + shift, **towers).with_columns(ID + "b").drop_nulls()
    return pl.concat([records, second.filter(DAY.is_between(0, DAYS - 1))])


def test_twin_sims_are_estimated_and_nobody_is_merged(city):
    study = city.study(with_twins(city.records, city.some_people(0.25)))
    assert flaws(study) == {"twin_sims": {"share": pytest.approx(0.25, abs=0.07)}}
    assert len(study.people) == pytest.approx(1.25 * len(city.clean.people), abs=2)


def test_all_flaws_at_once_do_not_depend_on_order_files_buckets_or_zones(
    city, tmp_path, monkeypatch
):
    records = city.records.filter(~((DAY >= 8) & city.towers_of("萧山区")), city.some_people(0.3))
    records = with_twins(records, ID.rank("dense") % 4 == 0)
    records = with_default_position(with_misplaced_cells(records), 0.03)
    monkeypatch.setattr("commute.stream.survey.SURVEY_PEOPLE", (700, 800))
    expected = city.study(records)
    assert set(flaws(expected)) == FLAWS - {"absent_zones", "long_outage"}

    shuffled = records.sample(fraction=1, shuffle=True, seed=0)
    for number, part in enumerate(shuffled.iter_slices(len(records) // 3)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    monkeypatch.setattr("commute.stream.buckets.BUCKET_ROWS", (40_000, 40_000))
    found = city.study(tmp_path)
    assert flaws(found) == flaws(expected)
    assert found.summary["records"] == expected.summary["records"]
    pd.testing.assert_frame_equal(found.people, expected.people)
    on_a_grid = city.study(records, districts={"grid_m": 10_000})
    anchors = ["user_id", "status", "home_lon", "home_lat", "work_lon", "work_lat"]
    pd.testing.assert_frame_equal(on_a_grid.people[anchors], expected.people[anchors])
