"""Read rail stations, from a table of coordinates or a layer of points."""

import numpy as np
import pandas as pd
import polars as pl
import shapely

from commute.config.model import Stations
from commute.errors import Doubt
from commute.reading.files.headers import plain
from commute.reading.files.whole import label, read_table
from commute.reading.finder import COORDINATES, Finder, known_headers
from commute.reading.positions import missing_datum, needs_datum
from commute.reading.rows import as_written, in_degrees, refuse
from commute.reading.zones.crs import in_wgs84, rough_shift
from commute.reading.zones.layers import Layer, is_layer
from commute.support import limits
from commute.support.arrays import Bools, Floats

_USUAL = COORDINATES | {
    "shape": ["wkt geom geometry thegeom shape point"],
    "name": ["name station stationname stopname 站名 名称 站点名称 车站名称 站点 车站"],
    "line": ["line lines linename route routename 线路 线路名称 所属线路"],
    "planned": ["planned isplanned 规划 是否规划", "status 状态 建设状态 运营状态"],
    "open": ["open isopen operating 是否开通 是否运营"],
}
_YES, _NO = r"true|t|yes|y|1|1\.0|是", r"false|f|no|n|0|0\.0|否"
_PLANNED = r"planned|proposed|future|(under )?construction|规划中?|在建|建设中|未开通"
_OPEN = r"open|existing|operating|operational|active|现状|既有|已?(运营|开通|建成)中?"
_NO_POSITION = "has no position. Fill it in, or remove the row."

_Read = tuple[Finder, pl.DataFrame, Floats, list[Doubt]]


def read_stations(section: Stations) -> tuple[pd.DataFrame, list[Doubt]]:
    """Give `lon`, `lat` (WGS-84), `name`, `line` and `planned`. Text that is not given is empty.

    A planned interchange, as with the line `4|7`, has a row for each of its lines.
    """
    finder, table, points, doubts = _of_table(section) or _of_layer(section)
    stations = pd.DataFrame(points, columns=["lon", "lat"])
    for role in ("name", "line"):
        found = finder.find(role)
        stations[role] = "" if found is None else table[:, found].fill_null("").to_list()
    stations["planned"] = planned = _planned(finder, table)
    stations["line"] = (
        stations["line"].str.split(r"\s*[|;；、]\s*").where(planned, stations["line"])
    )
    return stations.explode("line", ignore_index=True).astype({"line": "str"}), doubts


def _columns(source: object, section: Stations) -> tuple[Finder, pl.DataFrame]:
    given = section.columns.model_dump()
    header, table = read_table(source, known_headers(_USUAL, given), limits.ZONE_ROWS)
    return Finder(header, label(section.path), "stations.columns", _USUAL, given), table


def _of_table(section: Stations) -> _Read | None:
    """Read columns of coordinates, or give None where the positions are shapes."""
    if is_layer(section.path):
        return None
    finder, table = _columns(section.path, section)
    if finder.find("lon") is None and finder.candidates("shape"):
        return None
    name = finder.name
    written = as_written(table[:, finder.need("lon")], table[:, finder.need("lat")], name)
    refuse(np.isnan(written[:, 0]), name, _NO_POSITION)
    points = in_degrees(written, section.datum, name, "stations")
    if section.datum is None and needs_datum(*points.T):
        raise missing_datum(name, "stations.datum")
    return (
        finder,
        table,
        points,
        [*rough_shift(section.datum, points[:, 0], points[:, 1], "stations")],
    )


def _of_layer(section: Stations) -> _Read:
    """Read a layer's points. The lines that a KML draws between them are left out."""
    layer = Layer(section.path, "stations", "Point", section.layer, section.encoding)
    table = layer.read()
    refuse((table.geometry.isna() | table.is_empty).to_numpy(), layer, _NO_POSITION)
    table = table[shapely.get_dimensions(table.geometry.to_numpy()) == 0]
    if table.empty:
        raise layer.no_shapes()
    points = shapely.centroid(table.geometry.to_numpy())
    points, doubts = in_wgs84(points, table.crs, section.datum, str(layer), "stations")
    # The shapes stay, as text, so that a row with no other value is not taken for an empty one.
    return *_columns(table.to_wkt(), section), shapely.get_coordinates(points), doubts


def _planned(finder: Finder, table: pl.DataFrame) -> Bools:
    """An empty cell is a station that is open."""
    for role, planned, running in (("planned", _YES, _NO), ("open", _NO, _YES)):
        if (found := finder.find(role)) is not None:
            words = table[:, found].fill_null("").str.to_lowercase()
            if plain(finder.header.names[found]) in _USUAL["planned"][1].split() and not (
                finder.named(role)
            ):
                planned = running = "open"  # a status of 1 may mean either
            is_open = words.str.contains(f"^({running}|{_OPEN}|)$")
            refuse(
                ~is_open & ~words.str.contains(f"^({planned}|{_PLANNED})$"),
                finder.name,
                "does not say plainly whether the station is planned. Add a column `planned` of "
                "true and false, or name one in stations.columns.planned.",
            )
            return ~is_open.to_numpy()
    return np.zeros(len(table), bool)
