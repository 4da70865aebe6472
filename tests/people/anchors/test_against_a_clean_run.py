"""Awkward people and phones in a simulated city, each set against the run without them."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import commute
from commute.simulate.city import districts
from commute.simulate.people import make_people
from commute.simulate.records import FIRST_DAY, make_records

PEOPLE, DAYS = 3000, 14
LARGE = 200  # residents; in a smaller district, a few people move the ratio by 0.05
START = dt.datetime.combine(FIRST_DAY, dt.time())


def study(records):
    return commute.analyse(
        {
            "timezone": "Asia/Shanghai",
            "records": {"path": records, "datum": "wgs84"},
            "districts": {"path": districts(), "name": "name", "datum": "wgs84"},
            "privacy": {"min_count": 1, "people": "ids"},
        }
    )


@pytest.fixture(scope="module")
def truth():
    return make_people(PEOPLE, seed=1)


@pytest.fixture(scope="module")
def records(truth):
    return make_records(truth, DAYS, seed=1).filter(trigger="passive")


@pytest.fixture(scope="module")
def clean(records):
    return study(records)


def assert_like(found, clean):
    table, expected = (each.districts.set_index("district") for each in (found, clean))
    large = expected.index[expected["home_users"] >= LARGE]
    assert len(large) >= 5
    assert (table["ratio"] - expected["ratio"])[large].abs().max() <= 0.05
    for column in ("home_users", "work_users"):
        assert (table[column] / expected[column] - 1)[large].abs().max() <= 0.03
    for key in ("commuters", "mean_commute_km"):
        assert found.summary["city"][key] == pytest.approx(clean.summary["city"][key], rel=0.03)


def with_status(found, *statuses):
    return set(found.people["user_id"][found.people["status"].isin(statuses)])


def test_the_clean_run_keeps_those_who_stay_at_home(truth, clean):
    assert (truth["kind"] == "at_home").sum() > 700
    assert len(with_status(clean, "stationary_device")) <= 3


@pytest.mark.parametrize("n", [130, 900])
def test_fixed_devices_are_set_aside_within_two_weeks(records, clean, n):
    """A third keep one tower, and the rest bounce between two or three. A tenth of rows is lost."""
    rng = np.random.default_rng(n)
    towers = records.select("lon", "lat").unique().sort("lon", "lat").to_numpy()
    meters = []
    for number, at in enumerate(records.select("lon", "lat").sample(n, seed=n).to_numpy()):
        nearest = np.hypot(*(towers - at).T).argsort()[: 1 + number % 3]
        minutes = np.arange(rng.integers(55), DAYS * 1440, 55)
        minutes = minutes[rng.random(len(minutes)) > 0.1]
        shares = np.array([6, 3, 1])[: len(nearest)]
        lon, lat = towers[rng.choice(nearest, len(minutes), p=shares / shares.sum())].T
        times = np.datetime64(START, "ms") + minutes.astype("timedelta64[m]")
        rows = {"user_id": f"meter-{number}", "timestamp": times, "lon": lon, "lat": lat}
        meters.append(pl.DataFrame(rows | {"trigger": "passive"}))
    found = study(pl.concat([records, *meters], how="vertical_relaxed"))
    devices = with_status(found, "stationary_device")
    assert sum(name.startswith("meter") for name in devices) >= 0.98 * n
    assert sum(not name.startswith("meter") for name in devices) <= 0.003 * PEOPLE
    assert_like(found, clean)


@pytest.mark.parametrize("first_day_off", [0, 4, 7])
def test_residents_who_take_a_week_off_are_kept(truth, records, clean, first_day_off):
    away = truth["user_id"][truth["kind"] != "visitor"][::4].tolist()
    day = (pl.col("timestamp") - START).dt.total_days() - first_day_off
    found = study(records.filter(~(pl.col("user_id").is_in(away) & day.is_between(0, 6))))
    assert_like(found, clean)
    visitors = set(truth["user_id"][truth["kind"] == "visitor"])
    homed = set(found.people["user_id"][found.people["home_lon"].notna()])
    stays = records.group_by("user_id").agg(days=pl.col("timestamp").dt.date().n_unique())
    brief = visitors & set(stays.filter(pl.col("days") < 5)["user_id"])
    assert len(brief) > 100
    assert not brief & homed
    assert len(visitors & homed) <= 0.01 * len(homed)  # a week at either end is a resident's


def test_people_are_at_home_at_three_when_nights_are_quiet(records, clean):
    kept = pl.Series(np.random.default_rng(0).random(len(records)) < 0.08)
    found = study(records.filter((pl.col("timestamp").dt.hour() >= 6) | kept))
    assert_like(found, clean)
    grid = found.published.grid
    at_three, homes = (grid[grid["layer"] == layer] for layer in ("03", "home"))
    assert at_three["people"].sum() == pytest.approx(homes["people"].sum(), rel=0.03)
    for axis in ("minx", "miny"):
        middles = [np.average(g.bounds[axis], weights=g["people"]) for g in (at_three, homes)]
        assert middles[0] == pytest.approx(middles[1], abs=0.005)
