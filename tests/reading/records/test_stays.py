import polars as pl

from commute.reading.records import stays

HEAD = "pid,stime,etime,lon,lat\n"


def clock_times(rows):
    return [f"{row[1]:%d %H:%M:%S}" for row in rows]


def test_a_stay_is_one_record_and_is_seen_in_each_of_its_hours(bench):
    found = bench.read(HEAD + "a,2018-03-01 22:40,2018-03-02 01:10,120,30\n")
    assert found.tally.read == 1
    assert clock_times(found.rows) == ["01 22:40:00"]
    assert clock_times(found.fillers) == [
        "01 23:00:00",
        "02 00:00:00",
        "02 01:00:00",
        "02 01:09:59",
    ]


def test_the_end_is_excluded(bench):
    found = bench.read(HEAD + "a,2018-03-01 23:00:00,2018-03-01 24:00:00,120,30\n")
    assert clock_times(found.fillers) == ["01 23:59:59"]


def test_times_of_day_with_one_date_pass_midnight(bench):
    found = bench.read("pid,date,stime,etime,lon,lat\na,20180301,233000,1500,120,30\n")
    assert clock_times(found.fillers) == ["02 00:00:00", "02 00:14:59"]


def test_open_reversed_and_endless_stays(bench):
    ends = ["", "2018-03-01 08:00", "2018-02-01 08:00", "2028-03-01 08:00"]
    found = bench.read(
        HEAD + "".join(f"a,2018-03-01 08:00,{end},120,30\n" for end in ends), max_invalid=1
    )
    assert (len(found.rows), found.fillers, found.tally.dropped) == (2, [], {"bad_time": 2})


def test_long_stays_come_in_several_batches(bench, monkeypatch):
    frame = bench.clean.with_columns(end=pl.col("time") + pl.duration(hours=5))
    whole = bench.same(frame)
    monkeypatch.setattr(stays, "_MOST_ROWS", 50)
    parts = bench.same(frame)
    assert parts.fillers == whole.fillers
    assert max(len(batch.rows.user) for batch in parts.source.pieces[0].batches()) <= 57


def test_unreadable_ends(bench):
    bench.refused(bench.clean.with_columns(end=pl.lit("later")), "records.columns.end")


def test_the_estimate_of_rows_includes_the_hours_filled_in(bench):
    found = bench.same(bench.clean.with_columns(end=pl.col("time") + pl.duration(hours=5)))
    assert found.source.estimated_rows == len(found.rows) + len(found.fillers)
