"""Whole deliveries as operators make them, each of which must give the clean file's tables."""

import gzip
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import commute


def named(frame, header):
    return frame.set_axis(header.split(","), axis=1)


def stamped(frame, form):
    return frame.assign(timestamp=frame["timestamp"].dt.strftime(form))


def in_utc(frame):
    return frame.assign(timestamp=frame["timestamp"] - pd.Timedelta(hours=8))


def unix(frame, unit):
    since = in_utc(frame)["timestamp"] - pd.Timestamp(0)
    return frame.assign(timestamp=since // pd.Timedelta(1, unit))


def signalling_with_a_cell_table(frame, folder):
    cells = frame[["lon", "lat"]].drop_duplicates(ignore_index=True)
    cells = cells.assign(lac_id=16_789 + cells.index // 4, cell_id=67_567_924 + cells.index % 4)
    laci = cells["lac_id"].astype(str) + "-" + cells["cell_id"].astype(str)
    cells[["lon", "lat"]].assign(laci=laci).to_csv(folder / "cells.csv", index=False)
    records = unix(frame, "ms").merge(cells).rename(columns={"user_id": "imsi"})
    records[["timestamp", "imsi", "lac_id", "cell_id"]].to_csv(folder / "a.csv", index=False)
    return {"cells": f"{folder}/cells.csv"}


def chinese_headers_and_trigger_codes(frame, folder):
    calls = frame[::7].assign(lon=120.35, event=1)
    records = stamped(pd.concat([calls, frame.assign(event=13)]), "%Y%m%d%H%M%S")
    records = named(records, "Imsi,时间戳,基站经度,基站纬度,事件类型")
    text = "信令数据\r\n\r\n" + records.to_csv(index=False, lineterminator="\r\n")
    (folder / "a.csv").write_bytes(text.encode("gb18030"))
    return {"passive": [13]}


def unicode_text_from_excel(frame, folder):
    records = named(stamped(frame, "%Y/%m/%d %H:%M"), "用户ID,时间,经度,纬度")
    records.to_csv(folder / "a.txt", sep="\t", encoding="utf-16", index=False)


def gps_fixes_latitude_first(frame, folder):
    lon, lat = np.random.default_rng(0).normal(0, 1e-4, (2, len(frame)))
    fixes = frame.assign(lon=frame["lon"] + lon, lat=frame["lat"] + lat)
    fixes = stamped(in_utc(fixes), "%Y-%m-%dT%H:%M:%SZ").iloc[:, ::-1]
    named(fixes, "lat,lng,datetime,uid").to_csv(folder / "a.csv", index=False)


def stays(frame, folder):
    frame = frame.sort_values(["user_id", "timestamp"])
    place = frame[["user_id", "lon", "lat"]]
    stays = frame.groupby((place != place.shift()).any(axis=1).cumsum()).agg(
        pid=("user_id", "first"), stime=("timestamp", "min"), etime=("timestamp", "max"),
        longitude=("lon", "first"), latitude=("lat", "first"),
    )  # fmt: skip
    stays.to_csv(folder / "a.csv", index=False)


def headerless_hive_export_with_nulls(frame, folder):
    text = unix(frame, "s").to_csv(sep="|", header=False, index=False) + "x|\\N|\\N|\\N\n"
    (folder / "000000_0.zst").write_bytes(pa.compress(text.encode(), "zstd", asbytes=True))
    return {"columns": {"user": 1, "time": 2, "lon": 3, "lat": 4}}


def a_gzip_file_a_day_with_two_integer_columns(frame, folder):
    for date, day in frame.groupby(frame["timestamp"].dt.strftime("%Y%m%d")):
        day = day.assign(DATE=date, TIME=day["timestamp"].dt.strftime("%H%M%S").astype(int))
        text = day.drop(columns="timestamp").to_csv(index=False)
        (folder / f"{date}.csv.gz").write_bytes(gzip.compress(text.encode()))


def a_zip_with_semicolons_and_the_day_first(frame, folder):
    text = stamped(frame, "%d/%m/%Y %H:%M").to_csv(sep=";", decimal=",", index=False)
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("march.csv", text.encode("utf-8-sig"))
    return {"time_format": "%d/%m/%Y %H:%M"}


def partitioned_parquet_in_utc(frame, folder):
    frame = in_utc(frame).assign(dt=frame["timestamp"].dt.strftime("%Y%m%d"))
    frame.to_parquet(folder, partition_cols=["dt"])
    (folder / "_SUCCESS").touch()
    return {"timezone": "UTC"}


def a_workbook(frame, folder):
    frame.to_excel(folder / "a.xlsx", index=False, engine="xlsxwriter")


def ids_that_differ_only_as_text(frame, folder):
    ids = ["47", "047", "0047", *(f"4600012345678901234{digit}" for digit in range(9))]
    frame = frame.assign(user_id=frame["user_id"].str[-2:].astype(int).map(ids.__getitem__))
    frame.to_csv(folder / "a.csv", index=False)


def a_file_delivered_twice(frame, folder):
    for name in ("a.csv", "a (1).csv"):
        frame.to_csv(folder / name, index=False)


@pytest.mark.parametrize(
    "deliver",
    [
        signalling_with_a_cell_table,
        chinese_headers_and_trigger_codes,
        unicode_text_from_excel,
        gps_fixes_latitude_first,
        stays,
        headerless_hive_export_with_nulls,
        a_gzip_file_a_day_with_two_integer_columns,
        a_zip_with_semicolons_and_the_day_first,
        partitioned_parquet_in_utc,
        a_workbook,
        ids_that_differ_only_as_text,
        a_file_delivered_twice,
    ],
)
def test_a_delivery_gives_the_clean_tables(town, deliver):
    clean = commute.analyse(town.config())
    folder = town.folder / "delivery"
    folder.mkdir()
    settings = deliver(town.records, folder) or {}
    study = commute.analyse(town.config(records={"path": "delivery", **settings}))
    assert study.districts["home_users"].sum() == 12
    close = {"atol": 0.05} if deliver is gps_fixes_latitude_first else {"check_exact": True}
    for found, expected in ((study.districts, clean.districts), (study.od, clean.od)):
        # Stays show commute times, which hourly records with no trip in them do not.
        known = expected.dropna(axis=1, how="all").columns if deliver is stays else expected.columns
        pd.testing.assert_frame_equal(found[known], expected[known], **close)


def test_a_swapped_cell_table_is_the_file_that_is_blamed(town):
    town.config()
    cells = town.records[["lon", "lat"]].drop_duplicates().reset_index(names="cell")
    town.records.merge(cells).drop(columns=["lon", "lat"]).to_csv(town.folder / "a.csv")
    outlines = gpd.read_file(town.folder / "districts.geojson").set_index("name").translate(-70, 0)
    cells.assign(lon=cells["lat"], lat=cells["lon"] - 70).to_csv(town.folder / "masts.csv")
    config = {
        "timezone": "UTC",
        "records": {"path": town.folder / "a.csv", "cells": town.folder / "masts.csv"},
        "districts": {"path": outlines.to_frame("geometry")},
    }
    with pytest.raises(commute.InputError, match=r"masts\.csv: .* under records\.cells\.columns"):
        commute.analyse(config)
