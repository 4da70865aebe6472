"""Stays whose start, end or length is written in a less usual way."""

import datetime as dt
import random

import polars as pl
import pytest

START, END = pl.col("a"), pl.col("b")
MINUTES = (END - START).dt.total_minutes()


@pytest.fixture(scope="module")
def stays():
    dice, rows = random.Random(1), []
    for person in range(10):
        for day in range(10):
            midnight = dt.datetime(2024, 3, 4 + day)
            at = [
                midnight + dt.timedelta(minutes=60 * h + dice.randrange(40))
                for h in (9, 17, 18, 32)
            ]
            rows += [(f"p{person}", 0.15, 50.05, *at[:2]), (f"p{person}", 0.05, 50.05, *at[2:])]
    return pl.DataFrame(rows, ["uid", "lon", "lat", "a", "b"], orient="row")


def read(bench, stays, **columns):
    return bench.read(bench.write(stays.select("uid", "lon", "lat", **columns)))


@pytest.mark.parametrize(
    "columns",
    [
        {"arrived": START, "time": END},
        {"leave_time": END, "dwell_min": MINUTES},
        {"time": END, "q": MINUTES},
        {"time": START, "until": END.dt.strftime("%H:%M")},
        {"start_time": START, "end_time": END.dt.strftime("%H:%M:%S")},
        {"time": START, "q": pl.format("PT{}H{}M", MINUTES // 60, MINUTES % 60)},
        {"time": START, "q": pl.format("{}小时{}分", MINUTES // 60, MINUTES % 60)},
        {"time": START, "duration": pl.format("{} min", MINUTES)},
        {"first": START, "last": END, "loaded": pl.lit("2024-04-01 03:00:00")},
    ],
)
def test_each_form_gives_the_same_stays(bench, stays, columns):
    found = read(bench, stays, **columns)
    assert [row[:2] for row in found.rows] == stays.select("uid", "a").rows()
    assert found.source.estimated_rows > 8 * len(stays)  # a row for each hour
    lasts = stays.select("uid", END - dt.timedelta(seconds=1)).rows()
    assert set(lasts) <= {row[:2] for row in found.fillers}


@pytest.mark.parametrize("other", [START.shift(), START.diff().dt.total_seconds()])
def test_the_row_before_makes_no_stay(bench, stays, other):
    assert read(bench, stays, time=START, q=other.over("uid")).fillers == []


def test_a_column_of_weights_is_doubted(bench, stays):
    assert "unused_weight" in read(bench, stays, time=START, weight=pl.lit(3.5)).doubt_keys
