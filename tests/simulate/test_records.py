import datetime as dt

import polars as pl
import pytest

from commute.simulate.people import make_people
from commute.simulate.phones import Signalling
from commute.simulate.records import in_time_order, in_user_order, make_records, make_stays

KIND, HOUR, DATE = pl.col("kind"), pl.col("hour"), pl.col("date")
SHIFT = pl.col("shift")
AT_HOME, AT_WORK = pl.col("from_home_m") < 1200, pl.col("from_work_m") < 1200
TRAVELS = (pl.col("home_lon") - pl.col("work_lon")).abs() > 0.03
TUESDAY = dt.date(2024, 3, 19)


def share(records, what, *among):
    return records.filter(*among).select(what.mean()).item()


def test_a_person_leaves_about_27_records_a_day(simulated_month):
    assert len(simulated_month) / 1000 / 28 == pytest.approx(27.5, abs=1)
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
    at_work = share(simulated_month, AT_WORK, SHIFT == "day", TRAVELS, HOUR == 11, date == DATE)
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


@pytest.mark.parametrize(("camping", "least", "most"), [(0, 0.2, 0.45), (0.75, 0.75, 0.88)])
def test_a_phone_at_rest_camps_on_its_tower(camping, least, most):
    people = make_people(600, seed=1).query("kind == 'at_home'")
    records = make_records(people, 5, 1, network=Signalling(camping=camping))
    kept = (pl.col("lon").diff() == 0).over("user_id")
    asleep = pl.col("timestamp").dt.hour().is_between(2, 4)
    assert least < share(records.with_columns(kept=kept), pl.col("kept"), asleep) < most


@pytest.mark.parametrize(
    ("shift", "at_work", "not_at_work"), [("early", 7, 16), ("late", 19, 9), ("day", 15, 21)]
)
def test_shifts_keep_their_hours(simulated_month, shift, at_work, not_at_work):
    days = simulated_month.filter(TRAVELS, shift == SHIFT, DATE.dt.weekday() <= 3)
    assert share(days, AT_WORK, at_work == HOUR) > 0.7
    assert share(days, AT_WORK, not_at_work == HOUR) < 0.15


def test_area_updates_come_from_travel_and_a_few_from_phones_beside_a_border(simulated_month):
    updates = simulated_month.filter(trigger="area_update", shift="day")
    by_hour = dict(updates.group_by("hour").len().iter_rows())
    assert by_hour[8] > 10 * by_hour[3] > 0


@pytest.mark.parametrize(
    ("network", "triggers"),
    [
        ("beat", {"passive", "active"}),
        ("gsm", {"passive", "active", "area_update"}),
        ("lte", {"passive", "active", "area_update", "handover"}),
        ("calls", {"active"}),
    ],
)
def test_each_network_has_its_events(network, triggers):
    records = make_records(make_people(100, seed=1), 3, 1, network=network)
    assert set(records["trigger"]) == triggers
    gaps = records.filter(trigger="passive").select(pl.col("timestamp").diff().over("user_id"))
    off_beat = gaps["timestamp"].dt.total_seconds() % 3300 != 0
    assert off_beat.any() == (network in ("gsm", "lte"))


@pytest.mark.parametrize("speed", [1, 1.4])
def test_a_phone_watched_every_minute_shows_the_true_times(metres, speed):
    people = make_people(500, seed=2, speed=speed).query("shift == 'day' and commute_min > 15")
    watched = Signalling(periodic_s=60, restarts=False, camping=0)
    stays = make_stays(people, 12, 2, network=watched).join(pl.from_pandas(people), on="user_id")
    for side in ("home", "work"):
        ends = stays.select("lon", "lat", f"{side}_lon", f"{side}_lat").to_numpy().T
        stays = stays.with_columns(pl.Series(side, metres(*ends) < 500))
    left = pl.col("end_time").shift().over("user_id")
    trips = (
        stays.sort("user_id", "start_time")
        .with_columns(
            minutes=(pl.col("start_time") - left).dt.total_seconds() / 60,
            left_min=left.dt.hour().cast(int) * 60 + left.dt.minute(),
        )
        .filter("work", pl.col("home").shift().over("user_id"), pl.col("left_min") < 720)
        .filter(pl.col("minutes") < 2 * pl.col("commute_min"))  # not a flat battery
    )
    assert len(trips) > 800
    assert trips["minutes"].mean() == pytest.approx(trips["commute_min"].mean(), rel=0.04)
    assert (trips["left_min"] - trips["leaves_min"]).median() == pytest.approx(0, abs=2)
    assert 0.1 < (trips["minutes"] / trips["commute_min"]).std() < 0.25


def test_stays_follow_one_another_and_last_half_an_hour():
    stays = make_stays(make_people(200, seed=1), 5, 1)
    assert stays.columns == ["user_id", "start_time", "end_time", "lon", "lat"]
    assert (stays["end_time"] - stays["start_time"]).min() >= dt.timedelta(minutes=30)
    gaps = stays.select((pl.col("start_time") - pl.col("end_time").shift()).over("user_id"))
    assert gaps["start_time"].min() >= dt.timedelta(0)
    assert 1.5 < len(stays) / 200 / 5 < 3.5


def test_another_year_keeps_its_own_calendar():
    people = make_people(400, seed=1).query("shift == 'day'")
    records = make_records(people, 2, 1, start=dt.date(2025, 4, 3))  # Qingming is the next day
    updates = records.filter(pl.col("timestamp").dt.hour() < 9, trigger="area_update")
    by_day = dict(updates.group_by(pl.col("timestamp").dt.date()).len().iter_rows())
    assert by_day[dt.date(2025, 4, 3)] > 2 * by_day[dt.date(2025, 4, 4)]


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
