"""Write a simulated study to a folder: records, truth, outlines, census and config."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

import polars as pl
import pyarrow.parquet as pq

from commute.errors import InputError
from commute.outputs.folder import Output
from commute.simulate import city
from commute.simulate.people import make_people
from commute.simulate.records import in_time_order, in_user_order
from commute.support import limits
from commute.support.progress import Progress, silent

MAX_PEOPLE = 20_000_000
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"

_BYTES_A_PERSON_DAY = {"csv": 2200, "parquet": 140}
_BYTES_A_PERSON = 80
_LICENCE = city.OUTLINES.with_suffix(".LICENSE")
_BESIDE_RECORDS = ("truth.csv", "census.csv", city.OUTLINES.name, _LICENCE.name, "config.yaml")
_CONFIG = """\
# Simulated records of {people:,} people over {days} days, from seed {seed}.
title: Simulated Hangzhou
simulated: true
timezone: Asia/Shanghai
records: {{path: {records}, datum: wgs84}}
districts: {{path: districts.geojson, name: name, datum: wgs84}}
census: census.csv
output: output
"""


def simulate(
    folder: Path | str,
    *,
    people: int,
    days: int,
    seed: int,
    form: Literal["parquet", "csv"] = "parquet",
    progress: Progress = silent,
) -> Path:
    """Write a simulated study into `folder`, and give the path of its config.

    Parquet is sorted by user, and CSV by time.
    An earlier simulation in the folder is replaced, unless one of its files has been changed.
    """
    _check_sizes(people=people, days=days, seed=seed)
    folder, records = Path(folder), f"records.{form}"
    order, write = (in_time_order, _write_csv) if form == "csv" else (in_user_order, _write_parquet)
    output = Output(folder, "simulate")
    output.check([records, *_BESIDE_RECORDS])
    with output.replacing() as draft:
        _check_space(folder, people * (days * _BYTES_A_PERSON_DAY[form] + _BYTES_A_PERSON))
        truth = make_people(people, seed)
        write(order(truth, days, seed, progress), draft / records)
        pl.from_pandas(truth).write_csv(draft / "truth.csv")
        _write_city(draft)
        config = _CONFIG.format(people=people, days=days, seed=seed, records=records)
        (draft / "config.yaml").write_text(config, encoding="utf-8")
    return folder / "config.yaml"


def _check_sizes(*, people: int, days: int, seed: int) -> None:
    for name, value, most in (("people", people, MAX_PEOPLE), ("days", days, limits.SPAN_DAYS)):
        if not 1 <= value <= most:
            raise InputError(f"--{name}: expected a number from 1 to {most:,}, found {value}.")
    if seed < 0:
        raise InputError(f"--seed: expected 0 or more, found {seed}.")


def _check_space(folder: Path, needed_bytes: int) -> None:
    if (free_bytes := shutil.disk_usage(folder).free) < needed_bytes:
        raise InputError(
            f"{folder}: the simulation needs {needed_bytes / 1e9:,.1f} GB, and "
            f"{free_bytes / 1e9:,.1f} GB is free. Choose another folder, or fewer people or days."
        )


def _write_csv(frames: Iterator[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for i, frame in enumerate(frames):
            frame.write_csv(file, include_header=i == 0, datetime_format=TIME_FORMAT)


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    tables = (frame.to_arrow(compat_level=pl.CompatLevel.oldest()) for frame in frames)
    first = next(tables)
    with pq.ParquetWriter(
        path,
        first.schema,
        compression="zstd",
        use_dictionary=["user_id", "lon", "lat", "trigger"],
        column_encoding={"timestamp": "DELTA_BINARY_PACKED"},
        store_schema=False,
    ) as writer:
        writer.add_key_value_metadata({"simulated": "true"})
        for table in chain([first], tables):
            writer.write_table(table)


def _write_city(folder: Path) -> None:
    census = {"district": list(city.CENSUS_2020), "residents": list(city.CENSUS_2020.values())}
    pl.DataFrame(census).write_csv(folder / "census.csv", include_bom=True)
    for source in (city.OUTLINES, _LICENCE):
        shutil.copyfile(source, folder / source.name)
