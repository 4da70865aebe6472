import datetime as dt

import polars as pl
import pytest

from commute.simulate.people import make_people
from commute.simulate.records import in_time_order, in_user_order, make_records

KIND, HOUR, DATE = pl.col("kind"), pl.col("hour"), pl.col("date")
AT_HOME, AT_WORK = pl.col("from_home_m") < 1200, pl.col("from_work_m") < 1200
TRAVELS = (pl.col("home_lon") - pl.col("work_lon")).abs() > 0.03
TUESDAY = dt.date(2024, 3, 19)


def share(records, what, *among):
    return records.filter(*among).select(what.mean()).item()


def test_a_person_leaves_about_24_records_a_day(simulated_month):
    assert len(simulated_month) / 1000 / 28 == pytest.approx(24, abs=1)
    assert simulated_month["date"].min() == dt.date(2024, 3, 18)
    assert simulated_month["date"].max() == dt.date(2024, 4, 14)


def test_a_passive_update_follows_55_silent_minutes_across_midnight_too(simulated_month):
    gaps = simulated_month.with_columns(
        gap_s=pl.col("timestamp").diff().over("user_id").dt.total_seconds()
    )
    passive = gaps.filter(trigger="passive")
    assert gaps["gap_s"].min() > 0
    assert passive["gap_s"].min() == 3300
    assert share(passive, pl.col("gap_s") == 3300, HOUR == 0) > 0.9
    assert 0.005 < (passive["gap_s"] > 3 * 3600).mean() < 0.05


def test_active_events_follow_the_day(simulated_month):
    by_hour = dict(simulated_month.filter(trigger="active").group_by("hour").len().iter_rows())
    assert min(by_hour[10], by_hour[18]) > 6 * by_hour[3]


@pytest.mark.parametrize(
    ("date", "working"),
    [
        (TUESDAY, True),
        (dt.date(2024, 3, 23), False),  # a Saturday
        (dt.date(2024, 4, 4), False),  # Qingming, a Thursday
        (dt.date(2024, 4, 7), True),  # its make-up Sunday
    ],
)
def test_commuters_keep_the_calendar(simulated_month, date, working):
    at_work = share(simulated_month, AT_WORK, KIND == "commuter", TRAVELS, HOUR == 11, date == DATE)
    assert at_work > 0.8 if working else at_work < 0.2


def test_night_workers_swap_day_and_night(simulated_month):
    tuesday = simulated_month.filter(TRAVELS, DATE == TUESDAY)
    assert share(tuesday, AT_HOME, KIND == "commuter", HOUR == 2) > 0.9
    assert share(tuesday, AT_WORK, KIND == "night_shift", HOUR.is_between(0, 2)) > 0.7
    assert share(tuesday, AT_HOME, KIND == "night_shift", HOUR.is_between(9, 10)) > 0.8


def test_some_stay_at_home_and_some_roam(simulated_month):
    day = simulated_month.filter(HOUR.is_between(10, 15), DATE.dt.weekday() <= 3)
    assert 0.7 < share(day, AT_HOME, KIND == "at_home") < 0.95
    assert share(day, AT_HOME, KIND == "roving") < 0.3


def test_visitors_stay_a_few_days(simulated_month):
    dates = simulated_month.group_by("user_id", "kind").agg(DATE.n_unique())
    assert dates.filter(KIND == "visitor")["date"].median() <= 3
    assert dates.filter(KIND != "visitor")["date"].min() >= 21


def test_some_phones_are_off_at_night(simulated_month):
    residents = simulated_month.filter(KIND != "visitor")
    nights = residents.group_by("user_id").agg(DATE.filter(HOUR.is_between(1, 4)).n_unique())
    assert (nights["date"] < 10).mean() == pytest.approx(0.12, abs=0.04)


def test_a_sleeping_phone_bounces_between_towers(simulated_month):
    asleep = simulated_month.filter(KIND == "at_home", HOUR < 5, AT_HOME)
    assert asleep.group_by("user_id").agg(pl.col("lon").n_unique())["lon"].median() >= 3


def test_both_orders_hold_the_same_records():
    people = make_people(4200, seed=2)  # more than one group
    by_user, by_time = (pl.concat(order(people, 2, 2)) for order in (in_user_order, in_time_order))
    assert by_time["timestamp"].is_sorted()
    assert by_time.sort("user_id", "timestamp").equals(by_user)


def test_the_seed_decides_the_records():
    people = make_people(20, seed=1)
    assert make_records(people, 2, 1).equals(make_records(people, 2, 1))
    assert not make_records(people, 2, 1).equals(make_records(people, 2, 2))


def test_any_one_kind_can_be_simulated_alone():
    for _, people in make_people(200, seed=1).groupby("kind"):
        records = make_records(people[:1], days=9, seed=1)
        assert records["user_id"].unique().to_list() == [people["user_id"].iloc[0]]
