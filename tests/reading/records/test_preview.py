import datetime as dt
import gzip
import random

import geopandas as gpd
import polars as pl
import pyarrow.parquet as pq
import pytest

from commute.reading.files.finding import find_files
from commute.reading.records import preview
from commute.reading.records import stretches as runs


def test_parquet_in_many_pieces(bench, monkeypatch):
    monkeypatch.setattr(preview, "_PIECE_BYTES", 1000)
    monkeypatch.setattr(runs, "BATCH_ROWS", 4)
    path = bench.folder / "d[1].parquet"
    bench.clean.write_parquet(path, row_group_size=7)
    source = bench.same(path).source
    assert len(source.pieces) > 2
    assert (source.estimated_rows, source.simulated) == (90, False)


def test_parquet_says_that_it_is_simulated(bench):
    bench.clean.write_parquet(bench.folder / "a.parquet", metadata={"simulated": "true"})
    bench.clean[:0].write_parquet(bench.folder / "empty.parquet")
    assert bench.same(bench.folder).source.simulated


@pytest.mark.parametrize("hours", [0, 8, 5.5])
def test_times_with_a_zone(bench, hours):
    frame = bench.clean.to_pandas()
    zone = dt.timezone(dt.timedelta(hours=hours))
    frame["time"] = frame["time"].dt.tz_localize("Asia/Shanghai").dt.tz_convert(zone)
    frame.to_parquet(bench.folder / "a.parquet")
    assert not bench.same(frame).source.naive_times
    bench.same(bench.folder)


@pytest.mark.parametrize("by", [["date"], ["date", "user_id"], ["city", "date"]])
def test_partition_folders_supply_their_columns(bench, by):
    time = pl.col("time").dt
    frame = bench.clean.with_columns(date=time.date(), time=time.time(), city=pl.lit("杭州"))
    pq.write_to_dataset(frame.to_arrow(), bench.folder / "set", partition_cols=by)
    bench.write("", "set/_SUCCESS")
    bench.same(bench.folder / "set")


def test_a_cut_off_or_corrupt_parquet_file(bench):
    path = bench.folder / "a.parquet"
    bench.clean.write_parquet(path)
    data = path.read_bytes()
    for broken in (data[:-20], data[:4] + bytes(200) + data[204:]):
        bench.refused(bench.write(broken, "a.parquet"), "a.parquet", "cut off or corrupt")


def test_frames(bench, monkeypatch):
    monkeypatch.setattr(preview, "BATCH_ROWS", 40)
    frame = bench.clean.to_pandas()
    points = gpd.points_from_xy(frame["lon"], frame["lat"])
    for form in (
        bench.clean,
        bench.clean.lazy(),
        bench.clean.with_columns(extra=pl.concat_list("lon", "lat")),
        frame.set_index(["user_id", "time"]),
        frame.astype(str),
        frame.sample(frac=1, random_state=1).convert_dtypes(),
        gpd.GeoDataFrame(frame[["user_id", "time"]], geometry=points),
    ):
        assert len(bench.same(form).source.pieces) == 3
    bench.refused(frame[:0], "DataFrame", "no records")


@pytest.mark.parametrize("seed", range(5))
def test_any_split_into_files_of_any_form(bench, seed):
    dice = random.Random(seed)
    shuffled = bench.clean.sample(fraction=1, shuffle=True, seed=seed)
    edges = [0, *sorted(dice.choices(range(91), k=11)), 90]
    for i in range(12):
        part = shuffled[edges[i] : edges[i + 1]].select(dice.sample(shuffled.columns, 4))
        data = bench.text(part, separator=dice.choice(",;\t")).encode(
            dice.choice(["utf-8", "utf-16"])
        )
        if dice.random() < 0.3:
            part.write_parquet(bench.folder / f"{i}.parquet")
        else:
            bench.write(dice.choice([bytes, gzip.compress])(data), f"{i}.csv")
    bench.same(bench.folder)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_estimate_of_rows_is_close(bench, pack):
    frame = bench.clean.sample(30_000, with_replacement=True, seed=1)
    paths = [bench.write(pack(bench.text(frame).encode()), f"{i}.csv") for i in range(3)]
    tables = preview.preview_files(find_files(paths), {"lon", "lat"}, None)
    assert tables[0].rows == pytest.approx(90_000, rel=0.05)


def test_a_sample_reaches_beyond_the_first_person(bench):
    frame = bench.clean.sample(30_000, with_replacement=True, seed=1).sort("user_id")
    tables = preview.preview_files(find_files([bench.write(frame)]), {"lon", "lat"}, None)
    assert tables[0].sample["0"].n_unique() == 3
