"""Write the clean CSV again in each form that users bring."""

import codecs
import gzip
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import geopandas as gpd
import numpy as np
import polars as pl
import shapely
import yaml
import zstandard

from commute.geo.datum import from_wgs84
from commute.simulate import city
from commute.simulate.files import TIME_FORMAT

SMALL_FILES = 2000
ZONES = 3000
_BLOCK_BYTES = 1 << 22
_TIME = pl.col("timestamp")
_UTC = _TIME - pl.duration(hours=8)


@dataclass(frozen=True)
class Form:
    """The config keys that differ from the clean study's, and how to unpack the file alone."""

    records: dict[str, Any] = field(default_factory=dict)
    others: dict[str, Any] = field(default_factory=dict)
    unpack: Callable[[], None] | None = None


def write_form(name: str, clean: Path, folder: Path) -> tuple[Path, float]:
    """Write a form of the study `clean`. Give its config, and the seconds to unpack it."""
    config = yaml.safe_load(clean.read_bytes())
    for section in ("records", "districts"):
        config[section]["path"] = str(clean.parent / config[section]["path"])
    config["census"] = str(clean.parent / config["census"])
    folder.mkdir()
    form = FORMS[name](Path(config["records"]["path"]), folder)
    config["records"] |= form.records
    (folder / "config.yaml").write_text(yaml.safe_dump(config | form.others), encoding="utf-8")
    if not form.unpack:
        return folder / "config.yaml", 0
    start = time.perf_counter()
    form.unpack()
    return folder / "config.yaml", time.perf_counter() - start


def _read(csv: Path) -> pl.DataFrame:
    return pl.read_csv(csv).with_columns(_TIME.str.to_datetime(TIME_FORMAT))


def _write(table: pl.DataFrame, folder: Path, **options: Any) -> dict[str, Any]:
    table.write_csv(folder / "records.csv", datetime_format=TIME_FORMAT, **options)
    return {"path": str(folder / "records.csv")}


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, _BLOCK_BYTES), b"")


def _drain(blocks: Iterator[bytes]) -> None:
    for _ in blocks:
        pass


def _compressed(suffix: str, opener: Callable[..., Any], csv: Path, folder: Path) -> Form:
    path = folder / f"records.csv.{suffix}"
    with csv.open("rb") as source, opener(path, "wb") as target:
        shutil.copyfileobj(source, target, _BLOCK_BYTES)
    return Form({"path": str(path)}, unpack=lambda: _drain(_blocks(opener(path, "rb"))))


def _zipped(csv: Path, folder: Path) -> Form:
    path = folder / "records.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(csv, csv.name)
    return Form(
        {"path": str(path)}, unpack=lambda: _drain(_blocks(zipfile.ZipFile(path).open(csv.name)))
    )


def _encoded(encoding: str, csv: Path, folder: Path) -> Form:
    table = _read(csv).with_columns(
        pl.col("trigger").replace({"passive": "被动", "active": "主动"})
    )
    table.columns = ["用户ID", "时间", "经度", "纬度", "事件类型"]
    utf8, path = Path(_write(table, folder)["path"]), folder / "encoded.csv"

    def recode(source: Path, old: str, new: str) -> Iterator[bytes]:
        return codecs.iterencode(codecs.iterdecode(_blocks(source.open("rb")), old), new)

    with path.open("wb") as file:
        file.writelines(recode(utf8, "utf-8", encoding))
    utf8.unlink()
    return Form({"path": str(path)}, unpack=lambda: _drain(recode(path, encoding, "utf-8")))


def _timed(time_text: pl.Expr, csv: Path, folder: Path, **keys: str) -> Form:
    return Form(_write(_read(csv).with_columns(timestamp=time_text), folder) | keys)


def _date_and_time(csv: Path, folder: Path) -> Form:
    date, clock = (_TIME.dt.strftime(part).cast(pl.Int32) for part in ("%Y%m%d", "%H%M%S"))
    table = _read(csv).with_columns(date=date, time=clock).drop("timestamp")
    return Form(_write(table, folder) | {"columns": {"time": ["date", "time"]}})


def _quoted(csv: Path, folder: Path) -> Form:
    return Form(_write(_read(csv), folder, quote_style="always", line_terminator="\r\n"))


def _cells(csv: Path, folder: Path) -> Form:
    """The records name a cell in two columns, and the cell table has `LAC-CI`."""
    table = _read(csv)
    number = pl.int_range(pl.len())
    towers = table.select("lon", "lat").unique(maintain_order=True)
    towers = towers.with_columns(lac_id=22_000 + number // 200, cell_id=10_000 + number)
    laci = pl.format("{}-{}", "lac_id", "cell_id").alias("laci")
    towers.select(laci, "lon", "lat").write_csv(folder / "cells.csv")
    table = table.join(towers, on=["lon", "lat"], maintain_order="left").drop("lon", "lat")
    cells = {"path": str(folder / "cells.csv"), "columns": {"cell": "laci"}}
    return Form(
        _write(table, folder) | {"columns": {"cell": ["lac_id", "cell_id"]}, "cells": cells}
    )


def _stays(csv: Path, folder: Path) -> Form:
    """A row for each run of passive records at one tower, until the next or for an hour more."""
    table = _read(csv).filter(pl.col("trigger") == "passive").sort("user_id", maintain_order=True)
    after_gap = _TIME.diff() > pl.duration(hours=3)
    moved = pl.any_horizontal(
        pl.col("user_id", "lon", "lat").ne(pl.col("user_id", "lon", "lat").shift())
    )
    following = pl.when(pl.col("user_id") == pl.col("user_id").shift(-1)).then(_TIME.shift(-1))
    until = pl.min_horizontal(following, _TIME + pl.duration(hours=1), _TIME.max())
    stays = (
        table.with_columns(stay=(after_gap | moved).fill_null(True).cum_sum(), until=until)
        .group_by("stay")
        .agg(pl.first("user_id", "lon", "lat"), stime=_TIME.first(), etime=pl.last("until"))
    )
    columns = {"time": "stime", "end": "etime"}
    return Form(_write(stays.sort("stime", "stay").drop("stay"), folder) | {"columns": columns})


def _fixes(csv: Path, folder: Path) -> Form:
    """Every position moved by some 20 m, so that hardly any two are equal."""
    table = _read(csv)
    lon, lat = np.random.default_rng(0).normal(0, 2e-4, (2, len(table)))
    table = table.with_columns(pl.col("lon") + lon, pl.col("lat") + lat)
    return Form(_write(table, folder, float_precision=6))


def _shifted(datum: str, csv: Path, folder: Path) -> Form:
    table = _read(csv)
    lon, lat = from_wgs84(table["lon"].to_numpy(), table["lat"].to_numpy(), datum)
    table = table.with_columns(lon=lon, lat=lat)
    return Form(_write(table, folder, float_precision=6) | {"datum": datum})


def _parquet(csv: Path, folder: Path) -> Form:
    _read(csv).write_parquet(folder / "records.parquet")
    return Form({"path": str(folder / "records.parquet")})


def _small_files(csv: Path, folder: Path) -> Form:
    table = _read(csv)
    for i, part in enumerate(table.iter_slices(-(-len(table) // SMALL_FILES))):
        part.write_csv(folder / f"part-{i:04}.csv", datetime_format=TIME_FORMAT)
    return Form({"path": str(folder / "part-*.csv")})


def _frame(library: str, csv: Path, folder: Path) -> Form:
    path = folder / f"{library}.arrow"
    _read(csv).write_ipc(path, compat_level=pl.CompatLevel.oldest())
    return Form({"path": str(path)})


def _zones(_csv: Path, folder: Path) -> Form:
    """Zones like traffic zones: small where many live, and together covering the city."""
    seeds = np.random.default_rng(0).choice(city.home_plots().points, ZONES, replace=False)
    outline = city.districts().union_all()
    points = shapely.multipoints(np.column_stack(city.to_degrees(seeds)))
    cells = shapely.get_parts(shapely.voronoi_polygons(points, extend_to=outline))
    names = [f"Zone {i:04}" for i in range(len(cells))]
    zones = gpd.GeoDataFrame(
        {"name": names}, geometry=shapely.intersection(cells, outline), crs=4326
    )
    zones.to_file(folder / "zones.geojson")
    districts = {"path": str(folder / "zones.geojson"), "name": "name", "datum": "wgs84"}
    return Form(others={"districts": districts, "census": None})


FORMS: dict[str, Callable[[Path, Path], Form]] = {
    "clean CSV": lambda _csv, _folder: Form(),
    "gzip": partial(_compressed, "gz", partial(gzip.open, compresslevel=1)),
    "zstd": partial(_compressed, "zst", zstandard.open),
    "zip": _zipped,
    "GB18030": partial(_encoded, "gb18030"),
    "UTF-16": partial(_encoded, "utf-16"),
    "quoted, CRLF": _quoted,
    "time 2024-03-18T00:05:00Z": partial(_timed, _UTC.dt.strftime("%Y-%m-%dT%H:%M:%SZ")),
    "time 2024-03-18T08:05:00+08:00": partial(_timed, _TIME.dt.strftime("%Y-%m-%dT%H:%M:%S+08:00")),
    "time 2024/3/18 8:05": partial(_timed, _TIME.dt.strftime("%Y/%-m/%-d %-H:%M")),
    "time 20240318080500": partial(_timed, _TIME.dt.strftime("%Y%m%d%H%M%S")),
    "time 202403180805": partial(_timed, _TIME.dt.strftime("%Y%m%d%H%M")),
    "time 20240318 08:05:00.250": partial(_timed, _TIME.dt.strftime("%Y%m%d %H:%M:%S.250")),
    "time 18/03/2024 08:05:00": partial(
        _timed, _TIME.dt.strftime("%d/%m/%Y %H:%M:%S"), time_format="%d/%m/%Y %H:%M:%S"
    ),
    "time in Unix seconds": partial(_timed, _UTC.dt.epoch("s")),
    "time in fractional Unix seconds": partial(_timed, _UTC.dt.epoch("s") + 0.25),
    "time in Unix milliseconds": partial(_timed, _UTC.dt.epoch("ms")),
    "time in two integer columns": _date_and_time,
    "cell table": _cells,
    "stays": _stays,
    "GPS fixes": _fixes,
    "GCJ-02": partial(_shifted, "gcj02"),
    "BD-09": partial(_shifted, "bd09"),
    "Parquet": _parquet,
    f"{SMALL_FILES:,} files": _small_files,
    "pandas DataFrame": partial(_frame, "pandas"),
    "Polars DataFrame": partial(_frame, "polars"),
    "method: paper": lambda _csv, _folder: Form(others={"method": "paper"}),
    f"{ZONES:,} zones": _zones,
}
