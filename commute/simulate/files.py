"""Write a simulated study to a folder: records, truth, the city's layout and a config."""

from __future__ import annotations

import datetime as dt
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

import polars as pl
import pyarrow.parquet as pq

from commute.errors import InputError
from commute.outputs.folder import Output
from commute.simulate import city, layout, metro
from commute.simulate.people import make_people
from commute.simulate.phones import Signalling, signalling
from commute.simulate.records import FIRST_DAY, as_stays, in_time_order, in_user_order
from commute.support import limits
from commute.support.progress import Progress, silent

MAX_PEOPLE = 20_000_000
SPEEDS = (0.5, 3)
YEARS = (2001, 2080)
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"

_BYTES_A_ROW = {"csv": 90, "parquet": 6}
_BYTES_A_PERSON = 120
_LICENCE = city.OUTLINES.with_suffix(".LICENSE")
_BESIDE_RECORDS = (
    "truth.csv", "census.csv", city.OUTLINES.name, _LICENCE.name,
    "subdistricts.geojson", "areas.geojson", "stations.csv", "config.yaml",
)  # fmt: skip
_CONFIG = """\
# Simulated records of {people:,} people over {days} days from {start}, with seed {seed}.
title: Simulated Hangzhou
simulated: true
timezone: Asia/Shanghai
records: {{path: {records}, datum: wgs84}}
districts: {{path: districts.geojson, name: name, datum: wgs84}}
census: census.csv
# All that follows is simulated too: the outlines, the choice of core, the metro and the prices.
levels:
  subdistricts: {{path: subdistricts.geojson, code: code, name: name, datum: wgs84}}
areas: {{path: areas.geojson, name: name, datum: wgs84}}
core: [{core}]
stations: {{path: stations.csv, datum: wgs84}}
roads: {{detour: 1.3}}
cost: {{per_km: 0.5, per_hour: 30, currency: CNY}}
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
    stays: bool = False,
    network: str | Signalling | None = None,
    speed: float = 1,
    start: dt.date = FIRST_DAY,
) -> Path:
    """Write a simulated study into `folder`, and give the path of its config.

    Parquet is sorted by user, and CSV by time. Stays are always sorted by user.
    The network is `gsm` for records and `lte` for stays, unless another is given.
    An earlier simulation in the folder is replaced, unless one of its files has been changed.
    """
    _check_settings(people=people, days=days, seed=seed, speed=speed, start=start)
    network = signalling(network or ("lte" if stays else "gsm"))
    folder, records = Path(folder), f"records.{form}"
    order, write = (in_time_order, _write_csv) if form == "csv" else (in_user_order, _write_parquet)
    order, rows_a_day = (as_stays, 10) if stays else (order, network.most_records_a_day)
    output = Output(folder, "simulate")
    output.check([records, *_BESIDE_RECORDS])
    with output.replacing() as draft:
        _check_space(folder, people * (days * rows_a_day * _BYTES_A_ROW[form] + _BYTES_A_PERSON))
        truth = make_people(people, seed, speed=speed)
        write(order(truth, days, seed, progress, network=network, start=start), draft / records)
        pl.from_pandas(truth).write_csv(draft / "truth.csv")
        _write_city(draft)
        config = _CONFIG.format(
            people=people,
            days=days,
            start=start,
            seed=seed,
            records=records,
            core=", ".join(layout.CORE),
        )
        (draft / "config.yaml").write_text(config, encoding="utf-8")
    return folder / "config.yaml"


def _check_settings(*, people: int, days: int, seed: int, speed: float, start: dt.date) -> None:
    for name, value, (least, most) in (
        ("people", people, (1, MAX_PEOPLE)),
        ("days", days, (1, limits.SPAN_DAYS)),
        ("speed", speed, SPEEDS),
    ):
        if not least <= value <= most:
            raise InputError(
                f"--{name}: expected a number from {least} to {most:,}, found {value}."
            )
    if not YEARS[0] <= start.year <= YEARS[1]:
        raise InputError(f"--start: expected a date from {YEARS[0]} to {YEARS[1]}, found {start}.")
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
        column_encoding={
            name: "DELTA_BINARY_PACKED" for name in first.column_names if "time" in name
        },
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
    for name, zones in (("subdistricts", layout.subdistricts()), ("areas", layout.areas())):
        zones.to_file(folder / f"{name}.geojson", COORDINATE_PRECISION=6)
    pl.from_pandas(metro.stations()).write_csv(folder / "stations.csv")
