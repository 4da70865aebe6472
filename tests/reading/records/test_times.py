import datetime as dt
import random
import re
from importlib import resources
from zoneinfo import ZoneInfo

import polars as pl
import pyarrow.parquet as pq
import pytest

from commute.reading.records.times import NO_TIME, Clock
from tests.reading.spelling import spelt

SHANGHAI, EPOCH = ZoneInfo("Asia/Shanghai"), dt.datetime(1970, 1, 1)


def unix(time):
    return int(time.replace(tzinfo=SHANGHAI).timestamp())


def in_zone(time, hours):
    return time.replace(tzinfo=SHANGHAI).astimezone(dt.timezone(dt.timedelta(hours=hours)))


def written(bench, *forms, name="time"):
    """Give the clean file with each time in one of the forms, by turns."""
    turns = [forms[i % len(forms)] for i in range(90)]
    times = [
        spelt(time, form) if isinstance(form, str) else str(form(time))
        for form, time in zip(turns, bench.clean["time"], strict=True)
    ]
    return bench.text(bench.clean.with_columns(time=pl.Series(times)).rename({"time": name}))


NAIVE = [
    "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%d%H%M%S250",
    "%Y%m%d %H:%M:%S.250", "%Y-%m-%d %H:%M:%S.9", "%Y-%m-%d %H:%M:%S,5", "%Y%m%dT%H%M%S",
    "%Y.%m.%d  %H:%M:%S", "%Y年%m月%d日 %H时%M分", "%d %b %Y %H:%M", "%B %d, %Y %I:%M %p",
    lambda t: f"{t.year}/{t.month}/{t.day} {t.hour}:{t.minute:02}",
]  # fmt: skip
ABSOLUTE = [
    "%Y-%m-%dT%H:%M:%S+08:00", "%Y-%m-%d %H:%M:%S +0800", "%Y-%m-%d %H:%M:%S.123456+08",
    lambda t: in_zone(t, -3.5).isoformat(),
    lambda t: f"{in_zone(t, 0):%Y-%m-%dT%H:%M:%SZ}",
    lambda t: f"{in_zone(t, 0):%Y-%m-%d %H:%M:%S} UTC",
    unix, lambda t: unix(t) + 0.75, lambda t: unix(t) * 1000 + 999, lambda t: unix(t) * 10**6,
    lambda t: unix(t) * 10**9,
]  # fmt: skip


@pytest.mark.parametrize("form", NAIVE + ABSOLUTE)
def test_each_form(bench, form):
    assert bench.same(written(bench, form)).source.naive_times == (form in NAIVE)


def test_all_forms_in_one_column(bench):
    bench.same(written(bench, *NAIVE, *ABSOLUTE))


def test_fractions_of_any_length(bench):
    bench.same(written(bench, *(f"%Y-%m-%d %H:%M:%S{part}" for part in (".250", "", ".5", ".25"))))


def test_excel_day_numbers(bench):
    bench.same(
        written(bench, lambda t: round((t - dt.datetime(1899, 12, 30)) / dt.timedelta(1), 8))
    )


@pytest.mark.parametrize(
    ("date", "clock", "time_format"),
    [("%Y%m%d", "%H%M%S", None), ("%Y/%m/%d", "%H:%M", None), ("%Y%m%d", "%H%M", "%Y%m%d %H%M")],
)
def test_date_and_time_in_two_columns(bench, date, clock, time_format):
    time = pl.col("time").dt.strftime(clock)
    frame = bench.clean.with_columns(
        date=pl.col("time").dt.strftime(date), time=time if ":" in clock else time.cast(int)
    )
    bench.same(bench.text(frame), time_format=time_format)
    bench.same(frame, time_format=time_format, columns={"time": ["date", "time"]})
    if time_format:
        bench.refused(bench.text(frame), "before 00:24", "records.time_format")


def test_typed_date_and_time_columns(bench):
    frame = bench.clean.with_columns(date=pl.col("time").dt.date(), time=pl.col("time").dt.time())
    bench.same(frame)
    bench.same(frame.to_pandas())


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M"])
def test_a_day_above_twelve_settles_the_order(bench, form):
    bench.same(written(bench, form))


def test_day_and_month_are_never_guessed(bench):
    text = "user,time,lon,lat\na,03/04/2024 08:05,120,30\n"
    bench.refused(text, "records.time_format", '"%d/%m/%Y %H:%M" (day first)')
    assert bench.read(text, time_format="%d/%m/%Y %H:%M").rows[0][1] == dt.datetime(
        2024, 4, 3, 8, 5
    )


@pytest.mark.parametrize("form", ["%d/%m/%y %H:%M", "%y%m%d%H%M", "%d-%b-%y %H.%M.%S.%f"])
def test_unusual_forms_need_time_format(bench, form):
    bench.refused(written(bench, form), "records.time_format")
    bench.same(written(bench, form), time_format=form)


def test_whole_hours_are_not_taken_for_unix_time(bench):
    text = "user,time,lon,lat\na,2018030108,120,30\n"
    bench.refused(text, "%Y%m%d%H")
    assert bench.read(text, time_format="%Y%m%d%H").rows[0][1] == dt.datetime(2018, 3, 1, 8)


@pytest.mark.parametrize("time_format", ["yyyy-MM-dd HH:mm:ss", "%Y-%m-%d", "%H:%M %Q", "%"])
def test_a_useless_time_format(bench, time_format):
    bench.refused(bench.text(), "records.time_format", time_format=time_format)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y%m%d", "%H:%M:%S"])
def test_half_a_time(bench, form):
    bench.refused(written(bench, form), "records.csv", "a time of day")


def test_times_that_excel_rounded(bench):
    bench.refused(written(bench, "2.01803E+13"), "Excel")


def test_one_file_among_many_in_an_unknown_format(bench):
    paths = [bench.write(bench.clean, f"{day}.csv") for day in range(9)]
    bench.write(written(bench, "%d/%m/%y %H:%M"), "4.csv")
    bench.refused(paths, "4.csv: no time", "00/00/00 00:00")


def test_a_wrong_time_column_shows_no_id(bench):
    bench.refused(bench.text(), "000000000000000", columns={"time": "user_id", "user": "time"})


def test_utc_without_an_offset(bench):
    def form(time):
        return time - dt.timedelta(hours=8)

    assert not bench.same(written(bench, form), timezone="UTC").source.naive_times
    assert not bench.same(written(bench, form, name="Time (UTC)")).source.naive_times
    bench.same(written(bench, str, name="Time (UTC+8)"))


@pytest.mark.parametrize("city", ["Europe/London", "America/St_Johns", "Australia/Lord_Howe"])
@pytest.mark.parametrize("count", [50, 40_000])
def test_daylight_saving_agrees_with_zoneinfo(city, count):
    dice = random.Random(count)
    stamps = [dice.randrange(1_704_067_200, 1_735_689_600) for _ in range(count)]
    local = [dt.datetime.fromtimestamp(s, ZoneInfo(city)).replace(tzinfo=None) for s in stamps]
    expected = [(time - EPOCH).total_seconds() for time in local]
    assert Clock(city, city).seconds([pl.Series(stamps)]).tolist() == expected


def test_calendar_digits_agree_with_datetime():
    dice = random.Random(2)
    times = sorted(
        EPOCH + dt.timedelta(seconds=dice.randrange(7 * 10**8, 4 * 10**9)) for _ in range(500)
    )
    digits = pl.Series([int(f"{time:%Y%m%d%H%M%S}") for time in times for _ in range(4)])
    expected = [(time - EPOCH).total_seconds() for time in times for _ in range(4)]
    assert Clock("UTC", "UTC").seconds([digits]).tolist() == expected


@pytest.mark.parametrize(
    "text",
    ["20180230080000", "20181301080000", "20180301250000", "20180301086100", "0", "-1", "NaN",
     "inf", "1970-01-01 08:00:00", "9999-12-31 23:59:59", "0000-00-00 00:00:00", "18-03-01 08:00"],
)  # fmt: skip
def test_impossible_times_and_placeholders(text):
    assert Clock("Asia/Shanghai", "UTC").seconds([pl.Series([text])]).tolist() == [NO_TIME]


def test_the_half_days_of_chinese_windows(bench):
    text = written(bench, "%Y/%m/%d %p %I:%M:%S")
    bench.same(text.replace("AM", "上午").replace("PM", "下午"))


def test_a_twelve_hour_clock_with_no_half_days(bench):
    bench.refused(written(bench, "%Y-%m-%d %I:%M:%S"), "records.csv", "AM and PM")


def test_dates_that_were_given_a_midnight(bench):
    bench.refused(written(bench, "%Y-%m-%d 00:00:00"), "records.csv", "dates alone")


def test_a_date_and_an_hour(bench):
    text = "user,date,hour,lon,lat\n" + "".join(f"a,20180301,{h},120,30\n" for h in range(24))
    bench.refused(text, '"%Y%m%d %H"')
    bench.refused(text, "before 00:24", time_format="%Y%m%d %H%M")
    found = bench.read(text, time_format="%Y%m%d %H")
    assert [row[1] for row in found.rows] == [dt.datetime(2018, 3, 1, h) for h in range(24)]


def test_the_rules_of_zones_are_those_of_tzdata():
    """Polars' own rules put Vancouver an hour off from autumn 2026."""
    with resources.files("tzdata").joinpath("zoneinfo/America/Vancouver").open("rb") as file:
        zone = ZoneInfo.from_file(file)
    stamps = range(1_767_225_600, 1_830_297_600, 86_400 // 5)
    local = [dt.datetime.fromtimestamp(s, zone).replace(tzinfo=None) for s in stamps]
    seconds = Clock("America/Vancouver", "UTC").seconds([pl.Series(stamps)])
    assert seconds.tolist() == [(time - EPOCH).total_seconds() for time in local]


def test_a_time_that_its_zone_skips_and_one_that_it_shows_twice():
    times = pl.Series(["2024-03-31 01:30:00", "2024-10-27 01:30:00"])
    first = (dt.datetime(2024, 10, 27, 0, 30) - EPOCH).total_seconds()
    assert Clock("UTC", "Europe/London").seconds([times]).tolist() == [NO_TIME, first]


def test_an_offset_that_changes_within_the_column():
    times = pl.Series(["2024-01-01T12:00:00+00:00", "2024-01-01T13:00:00+01:00", None])
    assert Clock("UTC", "UTC").seconds([times]).tolist() == [1704110400, 1704110400, NO_TIME]


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M", "%Y年%m月%d日 %H时%M分"])
def test_times_of_a_fixed_width_agree_with_strptime_also_when_damaged(form):
    dice, texts, expected = random.Random(3), [], []
    for i in range(2000):
        letters = list(spelt(EPOCH + dt.timedelta(seconds=dice.randrange(10**9, 2 * 10**9)), form))
        if i % 2:
            letters[dice.randrange(len(letters))] = dice.choice("0123456789xé")
        texts.append("".join(letters))
        try:
            time = dt.datetime.strptime(texts[-1], form)
        except ValueError:
            time = EPOCH
        expected.append((time - EPOCH).total_seconds() if 1990 <= time.year < 2100 else NO_TIME)
    found = Clock("UTC", "UTC", form).seconds([pl.Series(texts)])
    differ = [text for text, a, b in zip(texts, found, expected, strict=True) if a != b]
    assert [text for text in differ if not re.search(":60$| 24[:时]00", text)] == []


@pytest.mark.parametrize(
    ("footer", "hours_behind"),
    [({"org.apache.spark.version": "3.5.1"}, 8), ({"writer.time.zone": "PRC"}, 8), ({}, 0)],
)
def test_the_int96_times_of_spark_and_hive_are_utc(bench, footer, hours_behind):
    frame = bench.clean.with_columns(pl.col("time") - pl.duration(hours=hours_behind))
    path = bench.folder / "part-0.parquet"
    table = frame.to_arrow().replace_schema_metadata(footer)
    pq.write_table(table, path, use_deprecated_int96_timestamps=True)
    assert bench.same(path).source.naive_times  # so the rhythm of the day is still checked
    as_written = bench.read(path, timezone="Asia/Shanghai")
    assert sorted(row[1] for row in as_written.rows) == frame["time"].to_list()


def test_zone_names_in_any_letter_case(bench):
    bench.same(written(bench, lambda time: time - dt.timedelta(hours=8)), timezone="europe/LONDON")
