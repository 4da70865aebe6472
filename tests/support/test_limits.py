"""The limits on the config and on the pass. Those on files are tried beside their readers."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest


def with_device(town, n_records):
    """Give the config of the town and of one more id, which has this many records."""
    step = np.arange(n_records)
    start = np.datetime64(town.records["timestamp"].min(), "ms")
    device = pl.DataFrame(
        {
            "timestamp": start + (step * (14 * 86_400_000 / n_records)).astype("timedelta64[ms]"),
            "lon": 120.05 + step // 100 % 3 * 0.001,
        }
    ).select(pl.lit("device").alias("user_id"), "timestamp", "lon", lat=30.25)
    device.write_parquet(town.folder / "device.parquet")
    return town.config(records={"path": ["records.csv", "device.parquet"]})


def test_a_device_with_ten_million_records_stays_within_the_memory_bound(town, run_capped):
    result = run_capped("run", with_device(town, 10_000_000), most_gb=1.5)
    assert result.returncode == 0
    table = pd.read_csv(town.folder / "output" / "district_ratios.csv", index_col="district")
    assert table["resident_commuters"].to_dict() == {"Dock": 0, "Mill": 4, "Park": 4, "Quay": 2}


def test_a_device_past_the_limit_is_refused(town, run_capped):
    result = run_capped("run", with_device(town, 26_000_000))
    assert result.returncode == 2
    assert "One id has over 25,000,000 records" in result.stderr


def test_too_long_a_span_is_refused(town, run_capped):
    later = town.records.assign(timestamp=town.records["timestamp"] - dt.timedelta(days=4000))
    result = run_capped("run", town.config(pd.concat([town.records, later])))
    assert result.returncode == 2
    assert "the limit is 3,660" in result.stderr


def test_an_oversized_config_is_refused_unread(tmp_path, run_capped):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(4 << 30)
    result = run_capped("run", tmp_path / "huge.yaml", most_gb=0.3, most_cpu_s=10)
    assert result.returncode == 2
    assert "1 MB" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)),
        "title: " + "[" * 100_000,
    ],
    ids=["aliases", "nesting"],
)
def test_a_small_config_that_expands_is_refused(tmp_path, run_capped, text):
    (tmp_path / "small.yaml").write_text(text)
    result = run_capped("run", tmp_path / "small.yaml", most_gb=0.3, most_cpu_s=10)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
