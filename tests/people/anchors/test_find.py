"""One story a test. A day is 24 letters, one for each hour: see `conftest.SITES`."""

import datetime as dt
from itertools import groupby

import numpy as np
import pandas as pd
import pytest

import commute
from commute.people.anchors.find import find_anchors
from commute.people.windows import SLEEP, WORK, Window
from commute.reading.records.rows import Tracks

THURSDAY = dt.date(2018, 3, 8)
HOME = "H" * 24
OFFICE = "HHHHHHHHHWWWWWWWWHHHHHHH"
COMMUTER, AT_HOME = ("commuter", "H", "W"), ("no_workplace", "H", None)


@pytest.mark.parametrize("n_days", [1, 2, 3, 7, 11])
def test_a_commuter_and_a_stay_at_home_over_any_short_period(diary, n_days):
    week = [OFFICE] * 5 + [HOME] * 2
    lives = diary.rows(*(week * 3)[:n_days]), diary.rows(*[HOME] * n_days)
    assert diary.study(*lives).people == [COMMUTER, AT_HOME]


def test_a_night_worker_does_not_live_at_the_factory(diary):
    first, middle, last = "H" * 22 + "WW", "W" * 6 + "H" * 16 + "WW", "W" * 6 + "H" * 18
    week = [first, *[middle] * 4, last, HOME]
    assert diary.judge(diary.rows(*week * 2)) == ("night_shift", "H", "W")
    assert diary.judge(diary.rows(*[middle] * 14)) == ("night_shift", "H", "W")


def test_a_night_worker_whose_phone_keeps_another_tower_on_nights_off(diary):
    week = ["H" * 20 + "WWWW", *["W" * 8 + "H" * 12 + "WWWW"] * 5, "W" * 8 + "H" * 16]
    hours = "".join(week * 2).replace("H" * 36, "H" * 12 + "h" * 14 + "H" * 10)
    status, home, work = diary.judge(diary.rows(hours))
    assert (status, work) == ("night_shift", "W")
    assert home in ("H", pytest.approx(diary.at("H"), abs=0.001))


def test_long_night_shifts_in_a_period_with_no_night_off(diary):
    day = "W" * 7 + "H" * 14 + "WWW"
    life = diary.rows(day, day, "W" * 7 + "H" * 17)
    assert diary.judge(life, first=THURSDAY) == ("night_shift", "H", "W")


def test_a_twelve_hour_day_is_no_night_shift(diary):
    assert diary.judge(diary.rows(*["H" * 9 + "W" * 13 + "HH"] * 5)) == COMMUTER


def test_a_shopkeeper_with_no_day_off_does_not_live_at_the_shop(diary):
    for n_days in (5, 14):
        assert diary.judge(diary.rows(*["H" * 8 + "W" * 14 + "HH"] * n_days)) == COMMUTER


def test_a_part_timer_spends_most_working_hours_at_home(diary):
    half_day = "H" * 9 + "WWWW" + "H" * 11
    assert diary.judge(diary.rows(*[half_day, HOME, half_day, *[HOME] * 4] * 4)) == COMMUTER


@pytest.mark.parametrize(("start", "end"), [(7, 11), (10, 13), (3, 13), (19, 22), (16, 24)])
def test_the_same_hours_on_every_working_day_are_a_job(diary, start, end):
    day = "H" * start + "W" * (end - start) + "H" * (24 - end)
    assert diary.judge(diary.weeks(day)) == COMMUTER


def test_a_daily_haunt_at_varied_hours_is_no_job(diary):
    starts = [8, 14, 18, 10, 16, 12, 19] * 2
    assert diary.judge(diary.rows(*("H" * s + "XX" + "H" * (22 - s) for s in starts))) == AT_HOME


def test_a_late_shift_that_only_touches_the_window(diary):
    assert diary.judge(diary.weeks("H" * 15 + "W" * 7 + "HH")) == COMMUTER


def test_two_days_out_in_a_fortnight_are_no_job(diary):
    assert diary.judge(diary.rows(*[OFFICE, *[HOME] * 6] * 2)) == AT_HOME


def test_one_day_off_in_two_working_days_loses_no_job(diary):
    assert diary.judge(diary.rows(OFFICE, HOME, HOME), first=THURSDAY) == COMMUTER
    assert diary.judge(diary.rows(OFFICE, HOME, HOME)) == AT_HOME  # one in three is a day out


def test_a_daily_errand_is_no_job_and_does_not_move_home(diary):
    assert diary.judge(diary.weeks("H" * 10 + "E" + "H" * 13)) == AT_HOME


def test_a_phone_off_at_night(diary):
    life = diary.weeks(".......HHWWWWWWWWHHHHH..", "......." + "H" * 15 + "..")
    assert diary.judge(life) == COMMUTER


def test_long_days_and_a_phone_off_at_night_with_no_rest_day(diary):
    assert diary.judge(diary.rows(*["." * 7 + "H" + "W" * 11 + "H" + "." * 4] * 5)) == COMMUTER


def test_one_night_at_a_daily_haunt_does_not_move_home(diary):
    day = "H" * 19 + "E" + "H" * 4
    days = [*[day] * 6, "H" * 23 + "E", "E" * 6 + "H" * 18, *[day] * 6]
    assert diary.judge(diary.rows(*days)) == AT_HOME


def test_a_second_home_is_no_workplace(diary):
    week = [HOME, "H" * 8 + "X" * 16, "X" * 24, "X" * 18 + "H" * 6, HOME, HOME, HOME]
    assert diary.judge(diary.rows(*week * 4)) == AT_HOME


def test_a_weekend_house_is_not_home(diary):
    assert diary.judge(diary.weeks(OFFICE, "X" * 24)) == COMMUTER


def test_a_night_a_week_at_a_friends_is_no_night_shift(diary):
    week = [HOME, "H" * 21 + "XXX", "X" * 7 + "H" * 17, *[HOME] * 4]
    assert diary.judge(diary.rows(*week * 4)) == AT_HOME


def test_a_job_600_m_from_home(diary):
    assert diary.judge(diary.weeks(OFFICE.replace("W", "N"))) == ("commuter", "H", "N")


def test_a_tower_that_home_bounces_to_is_no_job(diary):
    status, home, work = diary.judge(diary.rows(*["Hh" * 12] * 7))
    assert (status, work) == ("no_workplace", None)
    assert home == (120.102, 30.2)


def test_a_phone_that_keeps_one_of_homes_towers_for_a_whole_stay(diary):
    days = [OFFICE.replace("H", tower) for tower in "HhHhhHhHHh"]
    status, home, work = diary.judge(diary.rows(*days[:5], HOME, "h" * 24, *days[5:]))
    assert (status, work) == ("commuter", "W")
    assert home == pytest.approx((120.102, 30.2), abs=0.0001)


def test_stays_that_each_have_a_position_of_their_own(diary):
    rng = np.random.default_rng(6)

    def life():
        stays = [list(rows) for _, rows in groupby(diary.weeks(OFFICE), lambda row: row[1:])]
        shifts = rng.normal(0, 0.001, (len(stays), 2))
        return [
            (hour, *shift + at)
            for stay, shift in zip(stays, shifts, strict=True)
            for hour, *at in stay
        ]

    table = diary.study(*(life() for _ in range(50))).table
    assert set(table.pop("status")) == {"commuter"}
    assert np.abs(table - [*diary.at("H"), *diary.at("W")]).max(axis=None) < 0.002


def test_rural_towers_kilometres_apart_are_one_home(diary):
    status, home, _ = diary.judge(diary.rows(*["HEEH" * 6] * 7))
    assert (status, home) == ("no_workplace", pytest.approx((120.115, 30.2), abs=0.0001))


def test_a_workplace_among_a_dozen_towers(diary):
    rng = np.random.default_rng(0)
    towers = np.add(diary.at("W"), rng.uniform(-0.004, 0.004, (12, 2)))
    life = [
        (hour, *(towers[rng.integers(12)] if (lon, lat) == diary.at("W") else (lon, lat)))
        for hour, lon, lat in diary.weeks(OFFICE)
    ]
    status, home, work = diary.judge(life)
    assert (status, home) == ("commuter", "H")
    assert work == pytest.approx(towers.mean(axis=0), abs=0.001)


def test_a_taxi_driver_has_no_workplace(diary):
    rng = np.random.default_rng(1)
    fares = [
        (day * 24 + hour + 0.5, *rng.uniform((120, 30.22), (120.3, 30.4)))
        for day in range(14)
        for hour in range(8, 19)
    ]
    assert diary.judge(diary.rows(*["H" * 8 + "." * 11 + "H" * 5] * 14) + fares) == AT_HOME


@pytest.mark.parametrize("stay", [1, 3, 10])
def test_a_tourist_gets_no_home(diary, stay):
    assert diary.judge(diary.rows(*[OFFICE] * stay), n_days=28) == ("visitor", None, None)


def test_a_fortnights_holiday_in_a_year_is_still_a_visit_or_too_little(diary):
    assert diary.judge(diary.rows(*[OFFICE] * 15), n_days=365)[1:] == (None, None)


@pytest.mark.parametrize("days", [["." * 23 + "H"], [HOME, *["." * 24] * 26, HOME]])
def test_too_little_data(diary, days):
    assert diary.judge(diary.rows(*days), n_days=28) == ("too_little_data", None, None)


@pytest.mark.parametrize("day", [HOME, "HHh" * 8, "." * 12 + "H" + "." * 11])
def test_a_meter_is_set_aside_within_two_weeks(diary, day):
    assert diary.judge(diary.rows(*[day] * 14)) == ("stationary_device", None, None)
    assert diary.judge(diary.rows(*[day] * 14), missing=[3, 4])[0] == "stationary_device"
    assert diary.judge(diary.rows(*[day] * 7))[0] == "no_workplace"


def test_a_phone_that_stays_at_home_and_is_off_at_night_is_no_meter(diary):
    assert diary.judge(diary.rows(*["." * 7 + "H" * 16 + "."] * 28)) == AT_HOME


def test_an_unclear_meter_is_set_aside_only_among_many_clear_ones(diary):
    stray = diary.rows(*[HOME] * 6, "H" * 9 + "hH" * 5 + "H" * 5, *[HOME] * 7)
    lives = [stray, *[diary.weeks(OFFICE)] * 40]
    assert diary.study(*lives).people[0][0] == "no_workplace"
    assert diary.study(*lives, diary.rows(*[HOME] * 14)).people[0][0] == "stationary_device"


@pytest.mark.parametrize(
    ("first", "days", "counted"), [(0, 7, True), (7, 7, True), (3, 7, False), (0, 5, False)]
)
def test_a_week_at_either_end_of_a_fortnight_is_a_residents(diary, first, days, counted):
    life = diary.rows(*["." * 24] * first, *(([OFFICE] * 5 + [HOME] * 2) * 2)[first:][:days])
    assert diary.judge(life, n_days=14) == (COMMUTER if counted else ("visitor", None, None))


@pytest.mark.parametrize("scatter", [0.0001, 0.0003])
def test_a_meter_with_gps_scatter(diary, scatter):
    rng = np.random.default_rng(5)
    life = [(hour, *rng.normal(at, scatter)) for hour, *at in diary.rows(*[HOME] * 28)]
    assert diary.judge(life) == ("stationary_device", None, None)


@pytest.mark.parametrize("outing", ["X", "N"])
def test_someone_who_goes_out_now_and_then_is_no_meter(diary, outing):
    week = ["H" * 10 + outing * 2 + "H" * 12, *[HOME] * 6]
    assert diary.judge(diary.rows(*week * 4))[0] == "no_workplace"


def test_a_phone_that_falls_silent_for_weeks_is_no_meter(diary):
    assert diary.judge(diary.rows(*([HOME] * 10 + ["." * 24] * 10) * 4)) == AT_HOME


@pytest.mark.parametrize(("first", "second"), ["XY", "YX"])
def test_a_tie_goes_to_the_place_seen_first(diary, first, second):
    jobs = [OFFICE.replace("W", site) for site in (first, second)] * 2
    assert diary.judge(diary.rows(*jobs)) == ("commuter", "H", first)
    homes = [first * 24, second * 24]
    assert diary.judge(diary.rows(*homes))[1] == first


def test_a_make_up_saturday_is_a_working_day(diary):
    friday, life = dt.date(2018, 4, 27), diary.rows(HOME, OFFICE, HOME, HOME, HOME)
    study = {"first": friday, "missing": [0]}
    assert diary.judge(life[24:], **study) == COMMUTER
    assert diary.judge(life[24:], **study, timezone="Europe/Paris") == AT_HOME


def test_weekends_away_are_no_job(diary):
    assert diary.judge(diary.weeks(HOME, OFFICE, n=4)) == AT_HOME


def test_a_change_of_daylight_saving():
    # A short job that holds its window only if the clock is right on both sides of the change.
    local = pd.date_range("2024-03-18 00:30", "2024-04-14 23:30", freq="h", tz="Europe/Berlin")
    there = (local.hour == 9) & (local.day_of_week < 5)
    lives = {"before": there & (local.month == 3), "after": there & (local.month == 4)}
    records = pd.concat(
        pd.DataFrame(
            {"id": name, "time": local.tz_convert("UTC"), "lon": 13.3 + at_work * 0.2, "lat": 52.5}
        )
        for name, at_work in lives.items()
    )
    windows = {"work": "09:00-10:00"}
    config = {"timezone": "Europe/Berlin", "records": {"path": records}, "windows": windows}
    people = commute.locate_people(config)
    assert people["status"].tolist() == ["commuter"] * 2
    assert people["work_lon"].tolist() == [13.5] * 2


def test_a_job_held_for_two_months_of_a_year(diary):
    life = diary.rows(*([OFFICE] * 5 + [HOME] * 2) * 8, *[HOME] * 308)
    assert diary.judge(life) == COMMUTER


def test_a_monthly_visit_for_a_year_is_no_job(diary):
    assert diary.judge(diary.rows(*[OFFICE, *[HOME] * 27] * 13)) == AT_HOME


def test_a_burst_counts_by_its_duration(diary):
    starts = [day * 24 + hour for day in range(14) for hour in (2, 11)]
    bursts = [(start + s / 3600, *diary.at("X")) for start in starts for s in range(1, 300)]
    assert diary.judge(diary.weeks(OFFICE) + bursts) == COMMUTER


def test_four_calls_a_day(diary):
    life = diary.weeks(".......H...W...W.....H..", "." * 9 + "H...H...H...H..", n=4)
    assert diary.judge(life) == COMMUTER


def seen_at(hours, day):
    return "".join(site if hour in hours else "." for hour, site in enumerate(day))


SPARSE = [(2, 8, 10, 14, 18), range(0, 24, 3), (1, 3, 10, 14, 23), (1, 3, 10, 12, 14, 16), (2, 14)]


@pytest.mark.parametrize("hours", SPARSE)
@pytest.mark.parametrize("job", "NE")
def test_a_short_commute_with_a_handful_of_records_a_day(diary, hours, job):
    life = diary.weeks(seen_at(hours, OFFICE.replace("W", job)), seen_at(hours, HOME))
    assert diary.judge(life) == ("commuter", "H", job)


@pytest.mark.parametrize("hours", SPARSE)
def test_one_night_a_week_away_with_a_handful_of_records_a_day(diary, hours):
    week = [*[OFFICE] * 5, "H" * 9 + "X" * 15, "X" * 17 + "H" * 7]
    assert diary.judge(diary.rows(*(seen_at(hours, day) for day in week * 2))) == COMMUTER


@pytest.mark.parametrize("hours", [*SPARSE[1:-1], (1, 3, 5, 12)])
def test_a_night_worker_with_a_handful_of_records_a_day(diary, hours):
    week = ["H" * 22 + "WW", *["W" * 6 + "H" * 16 + "WW"] * 4, "W" * 6 + "H" * 18, HOME]
    life = diary.rows(*(seen_at(hours, day) for day in week * 2))
    assert diary.judge(life) == ("night_shift", "H", "W")


def test_one_day_with_two_records_each(diary):
    lives = (diary.rows(seen_at((12, 23), day)) for day in (OFFICE, HOME))
    assert diary.study(*lives).people == [COMMUTER, AT_HOME]


@pytest.mark.parametrize("start", [18, 19, 20])
def test_six_twelve_hour_nights_a_week(diary, start):
    week = "H" * start + ("W" * 12 + "H" * 12) * 6 + "H" * (24 - start)
    assert diary.judge(diary.rows(week * 2)) == ("night_shift", "H", "W")


@pytest.mark.parametrize("hours", [range(24), range(7, 23), (2, 10, 14), (10, 14, 21)])
def test_a_shop_worker_with_monday_and_tuesday_off(diary, hours):
    week = [HOME] * 2 + ["H" * 10 + "W" * 10 + "H" * 4] * 5
    assert diary.judge(diary.rows(*(seen_at(hours, day) for day in week * 2))) == COMMUTER


@pytest.mark.parametrize("nights", [5, 6])
def test_a_night_worker_who_works_at_weekends(diary, nights):
    week = "H" * 20 + ("W" * 12 + "H" * 12) * nights + "H" * (148 - 24 * nights)
    assert diary.judge(diary.rows((week[-72:] + week[:-72]) * 2)) == ("night_shift", "H", "W")


def test_evenings_out_are_no_job(diary):
    assert diary.judge(diary.rows(*["H" * 18 + "X" * 5 + "H", HOME] * 7)) == AT_HOME


def test_gps_fixes_every_minute(diary):
    rng = np.random.default_rng(2)
    life = [
        (hour - 0.5 + minute / 60, *rng.normal((lon, lat), 0.0003))
        for hour, lon, lat in diary.weeks(OFFICE, n=1)
        for minute in range(60)
    ]
    status, home, work = diary.judge(life)
    assert status == "commuter"
    assert (*home, *work) == pytest.approx((*diary.at("H"), *diary.at("W")), abs=0.0001)


@pytest.mark.parametrize(("window", "status"), [("08:20-08:40", "W"), ("08:35-09:20", None)])
def test_a_window_is_kept_to_the_minute(diary, window, status):
    life = diary.weeks("H" * 8 + "W" + "H" * 15)  # one record at work, at 08:30
    assert diary.judge(life, work=Window.parse(window))[2] == status


def test_windows_for_a_town_that_works_by_night(diary):
    week = ["H" * 22 + "WW", *["W" * 6 + "H" * 16 + "WW"] * 4, "W" * 6 + "H" * 18, HOME]
    windows = {"work": Window.parse("22:00-06:00"), "sleep": Window.parse("08:30-15:30")}
    assert diary.judge(diary.rows(*week * 2), **windows) == COMMUTER


def test_west_and_south_of_zero(diary):
    life = [(hour, -lon, -lat) for hour, lon, lat in diary.weeks(OFFICE)]
    assert diary.judge(life) == ("commuter", (-120.1, -30.2), (-120.2, -30.3))


def test_nobody(diary):
    found = find_anchors(diary.tracks([]), diary.calendar(3), WORK, SLEEP)
    some = find_anchors(diary.tracks([diary.rows(HOME)]), diary.calendar(3), WORK, SLEEP)
    assert found.empty
    assert found.dtypes.equals(some.dtypes)


def test_a_person_is_judged_alike_in_any_company(diary):
    rng = np.random.default_rng(3)
    days = [HOME, OFFICE, "Hh" * 12, "." * 23 + "E", "".join(rng.choice(list("HhNEWXY."), 24))]
    lives = [diary.rows(*rng.choice(days, rng.integers(1, 15))) for _ in range(25)]
    calendar = diary.calendar(14)
    alone = pd.concat(find_anchors(diary.tracks([life]), calendar, WORK, SLEEP) for life in lives)
    order = rng.integers(25, size=5000)  # enough people and records for several groups
    together = find_anchors(diary.tracks([lives[i] for i in order]), calendar, WORK, SLEEP)
    assert alone["status"].nunique() >= 3
    pd.testing.assert_frame_equal(together, alone.iloc[order].set_axis(together.index))


def test_one_device_with_millions_of_scattered_records(diary):
    rng, n = np.random.default_rng(4), 3_000_000
    calendar = diary.calendar(348)
    seconds = (calendar.first_day * 86400 + 10 * np.arange(n)).astype(np.uint32)
    lon, lat = (rng.integers(low, low + 10**6, n, np.int32) for low in (120 * 10**6, 30 * 10**6))
    tracks = Tracks(np.zeros(1, np.uint64), np.array([0, n]), seconds, lon, lat)
    assert find_anchors(tracks, calendar, WORK, SLEEP)["status"].tolist() == ["no_workplace"]
