"""Damaged records and configs end in a result or in `InputError`, and never in anything else.

COMMUTE_FUZZ sets the number of seeds for a longer run.
"""

import datetime as dt
import os
import random
from contextlib import suppress

import polars as pl
import pytest

from commute.config.load import load_config
from commute.errors import InputError
from commute.reading.records.roles import ROLES
from tests.reading.spelling import spelt

SEEDS = range(int(os.environ.get("COMMUTE_FUZZ", "3")))
TRIES = 40
BITS = [
    *",;|\t\x01 \"'\n\r\0=.-:/+#%{}[]&*!", "", '""', "\ufeff", "\x1a", "\\N", "NaN", "inf", "1e999",
    "-1", "0", "9" * 25, "１２", "٣", "年", "下午", "Z", "+25:99", "24:00:00", "POINT (", "é", "😀",
]  # fmt: skip
TIMES = [
    "%Y-%m-%d %H:%M:%S", "%Y%m%d%H%M%S", "%d/%m/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%S.%f+08:00",
    "%H%M%S", "%Y%m%d", "%H:%M", "%y%m%d%H%M", "%d %b %Y %H:%M", "%Y年%m月%d日 %H时%M分",
]  # fmt: skip
CONFIG = """title: 北京
timezone: Asia/Shanghai
records:
  path: [a.csv, b/*.gz]
  datum: EPSG:4549
  columns: {user: 1, time: [date, clock], duration: dwell}
  passive: [13]
  encoding: gbk
districts: {grid_m: 500}
period: {from: 2018-03-01, to: 20180331, exclude: [2018/3/5]}
windows: {work: "09:00-17:00", sleep: 23:00-06:00}
balance: [0.8, 1.2]
privacy: {min_count: 10}
"""


def damage(dice, text, times):
    for _ in range(times):
        at = dice.randrange(min(len(text), dice.choice([60, 10**6])) + 1)
        text = text[:at] + dice.choice(BITS) + text[at + dice.choice([0, 0, 1, 3, 30]) :]
    return text


def some_column(dice, times):
    form, scale = dice.choice(TIMES), dice.choice([0.01, 1, 60, 1e9, 1e18, -1])
    later, bit = dt.timedelta(minutes=dice.choice([0, 100, -9, 10**6])), dice.choice(BITS)
    makers = [
        lambda time: spelt(time + later, form),
        lambda time: str(dice.randrange(200) * scale),
        lambda time: dice.choice(BITS),
        lambda time: bit,
        lambda time: dice.choice(["periodic", "call", "wtkdu3t", "POINT (120 30)", "1.5,2.5"]),
    ]
    return pl.Series(list(map(dice.choice(makers), times)))


@pytest.mark.parametrize("seed", SEEDS)
def test_separators_and_stray_bytes(bench, seed):
    dice = random.Random(seed)
    for _ in range(TRIES):
        rows = bench.clean[: dice.choice([1, 3, 90])]
        text = bench.text(rows, separator=dice.choice(",;|\t "), include_header=dice.random() < 0.9)
        encoding = dice.choice(["utf-8", "utf-8", "gb18030", "utf-16"])
        with suppress(InputError):
            found = bench.read(damage(dice, text, dice.randrange(1, 8)).encode(encoding))
            assert len(found.rows) <= len(rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_headers_and_columns(bench, seed):
    dice = random.Random(seed)
    for _ in range(TRIES):
        frame = bench.clean[: dice.choice([1, 4, 90])]
        for _ in range(dice.randrange(1, 4)):
            name = dice.choice([dice.choice(list(ROLES)), "end", "duration", "date", "other"])
            frame = frame.with_columns(some_column(dice, frame["time"]).alias("new"))
            frame = (
                frame.drop(name, strict=False).rename({"new": name}) if name != "time" else frame
            )
        if dice.random() < 0.3:
            frame = frame.drop(dice.choice(frame.columns))
        roles = dice.sample(
            ["user", "time", "end", "duration", "lon", "trigger"], dice.randrange(2)
        )
        columns = {role: dice.choice(frame.columns) for role in roles}
        with suppress(InputError):
            found = bench.read(dice.choice([frame, bench.text(frame)]), columns=columns)
            assert len(found.rows) <= len(frame)


@pytest.mark.parametrize("seed", SEEDS)
def test_times_and_their_formats(bench, seed):
    dice = random.Random(seed)
    for _ in range(TRIES):
        form = dice.choice(TIMES)
        times = [damage(dice, spelt(t, form), dice.random() < 0.15) for t in bench.clean["time"]]
        dice.shuffle(times)
        time_format = dice.choice([None, form, damage(dice, form, 1)])
        with suppress(InputError):
            found = bench.read(
                bench.clean.with_columns(time=pl.Series(times)), time_format=time_format
            )
            assert all(1989 <= row[1].year <= 2100 for row in found.rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_configs(bench, seed):
    dice = random.Random(seed)
    assert load_config(bench.write(CONFIG, "commute.yaml")).title == "北京"
    for _ in range(3 * TRIES):
        data = damage(dice, CONFIG, dice.randrange(1, 4)).encode(dice.choice(["utf-8", "gb18030"]))
        with suppress(InputError):
            assert load_config(bench.write(data, "commute.yaml")).records.path
