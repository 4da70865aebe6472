"""Stays are known by how their lengths fit the gaps between them, and not by headers."""

import datetime as dt
import random

import polars as pl
import pytest

from commute.reading.files import lines

START = pl.col("start")
MINUTES = pl.col("minutes")
END = START + pl.duration(minutes=MINUTES)


def diaries(people=4, each=15):
    """Stays of 1 to 11 hours, with trips of 10 to 50 minutes between them."""
    dice, rows = random.Random(0), []
    for person in range(people):
        time = dt.datetime(2018, 3, 12) + dt.timedelta(minutes=dice.randrange(50))
        for _ in range(each):
            minutes = 15 * dice.randrange(4, 44)
            rows.append((f"p{person}", time, 120 + dice.randrange(9) / 77, 30.123, minutes))
            time += dt.timedelta(minutes=minutes + dice.randrange(10, 50))
    return pl.DataFrame(rows, ["user", "start", "lon", "lat", "minutes"], orient="row")


STAYS = diaries()


def with_column(stays, **column):
    return stays.with_columns(**column).drop("minutes")


def assert_stays(found, stays=STAYS):
    lasts = stays.select("user", last=END - pl.duration(seconds=1)).rows()
    assert found.kinds["STAY_START"] == found.kinds["STAY_END"] == len(stays)
    assert set(lasts) <= {row[:2] for row in found.fillers}
    assert found.doubts == ""


def assert_points(found, unused):
    assert found.fillers == []
    assert f"not used: {unused}." in found.doubts


@pytest.mark.parametrize("name", ["leaving_datetime", "bis", "离站"])
def test_a_second_time_is_an_end_whatever_its_name(bench, name):
    assert_stays(bench.read(bench.text(with_column(STAYS, **{name: END}))))


def test_of_two_times_with_unknown_names_the_earlier_is_the_start(bench):
    frame = with_column(STAYS, bis=END).rename({"start": "von"})
    assert_stays(bench.read(bench.text(frame[:, ::-1])))


def test_a_start_and_an_end_go_before_a_timestamp(bench):
    found = bench.read(with_column(STAYS, end=END, timestamp=dt.datetime(2018, 4, 1)))
    assert found.kinds["STAY_END"] == len(STAYS)


@pytest.mark.parametrize("name", ["duration", "t2"])
@pytest.mark.parametrize(
    "length",
    [
        MINUTES, MINUTES * 60, MINUTES * 60_000, MINUTES / 60, MINUTES / 1440,
        pl.format("{}:{}:00", MINUTES // 60, (MINUTES % 60).cast(str).str.zfill(2)),
    ],
)  # fmt: skip
def test_the_unit_of_a_duration_shows_in_the_gaps(bench, name, length):
    assert_stays(bench.read(bench.text(with_column(STAYS, **{name: length}))))


def test_durations_as_pandas_holds_and_writes_them(bench):
    frame = with_column(STAYS, length=pl.duration(minutes=MINUTES)).to_pandas()
    assert_stays(bench.read(frame))
    assert_stays(bench.read(frame.to_csv(index=False)))


def test_the_gaps_are_believed_before_the_header(bench):
    assert_stays(bench.read(with_column(STAYS, duration_s=MINUTES)))


def test_the_first_people_are_followed_through_a_file_in_order_of_time(bench, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr("commute.reading.records.stretches.BATCH_ROWS", 800)
    stays = diaries(people=1500, each=3).sort("start")
    assert_stays(bench.read(bench.text(with_column(stays, dwell=MINUTES))), stays)


def test_without_gaps_the_header_gives_the_unit_or_the_run_asks(bench):
    stays = diaries(people=30, each=1)
    for header in ("dwell_min", "Duration (minutes)", "停留时长(分钟)", "durationMin"):
        assert_stays(bench.read(with_column(stays, **{header: MINUTES})), stays)
    frame = with_column(stays, length_h=MINUTES / 60)
    assert_stays(bench.read(frame, columns={"duration": "length_h"}), stays)
    bench.refused(with_column(stays, dwell=MINUTES), 'the unit of "dwell"', "duration_min")


def test_a_date_with_two_times_of_day(bench):
    clocks = {"start": START.dt.strftime("%H%M%S"), "out": END.dt.strftime("%H%M%S")}
    assert_stays(bench.read(bench.text(with_column(STAYS, date=START.dt.date(), **clocks))))


def test_an_end_with_a_date_of_its_own(bench):
    head = "pid,start_date,start_time,end_date,end_time,lon,lat\n"
    found = bench.read(head + "a,2018-03-01,08:00,2018-03-03,09:00,120,30\n")
    assert found.fillers[-1][1] == dt.datetime(2018, 3, 3, 8, 59, 59)


@pytest.mark.parametrize(
    "loaded",
    [pl.lit(dt.datetime(2018, 4, 1)), START + pl.duration(hours=8), START - pl.duration(hours=1)],
)
def test_a_time_of_loading_or_on_another_clock_is_no_end(bench, loaded):
    assert_points(bench.read(with_column(STAYS, loaded=loaded)), "loaded")


def test_the_lengths_of_calls_do_not_make_stays(bench):
    seconds = MINUTES.shuffle(0) // 2
    assert_points(bench.read(with_column(STAYS, duration=seconds)), "duration")
    assert_points(bench.read(with_column(STAYS, end=START + pl.duration(seconds=seconds))), "end")


def test_numbers_that_happen_to_fit_a_beat_are_no_durations(bench):
    """Each person's records are 141 minutes apart."""
    dice = random.Random(0)
    heights = pl.Series("height", [dice.randrange(110, 140) for _ in range(90)])
    assert_points(bench.same(bench.clean.with_columns(heights, code=140)), "height, code")


def test_stays_are_filled_whatever_event_began_them(bench):
    found = bench.read(with_column(STAYS, end=END, event=pl.lit("attach")))
    assert found.kinds["STAY_END"] == len(STAYS)


@pytest.mark.parametrize("mark", [",", ".", " "])
def test_seconds_with_thousands_separators(bench, mark):
    grouped = pl.Series([f"{60 * minutes:,}".replace(",", mark) for minutes in STAYS["minutes"]])
    assert_stays(bench.read(bench.text(with_column(STAYS, t2=grouped))))


def test_hours_to_three_decimals_have_no_thousands_separator(bench):
    assert_stays(bench.read(bench.text(with_column(STAYS, t2=MINUTES / 60), float_precision=3)))


def test_a_part_of_the_stays_in_any_order(bench):
    stays = diaries(people=40, each=40).sample(300, shuffle=True, seed=0)
    assert_stays(bench.read(with_column(stays, t2=MINUTES)), stays)


def test_a_dwell_that_fits_no_unit_is_not_ignored(bench):
    bench.refused(with_column(STAYS, dwell=MINUTES // 10), 'the unit of "dwell"')
