"""Read a network of roads, from an OpenStreetMap extract or from any layer of lines."""

from __future__ import annotations

from pathlib import Path

import geopandas as gpd
import shapely

from commute.config.model import Roads
from commute.errors import Doubt, Gravity, InputError
from commute.geo.projection import Projection
from commute.geo.routes import Network
from commute.reading.zones.crs import in_wgs84
from commute.reading.zones.layers import Layer

MOST_LINES = 3_000_000
MOST_VERTICES = 10_000_000
# Values of OpenStreetMap's `highway` that are no road today, or that nobody commutes on.
NO_ROADS = (
    "proposed", "planned", "construction", "abandoned", "disused", "razed", "no", "raceway",
)  # fmt: skip

_CLOSED = r'"access"=>"no"'
_OPEN_TO_SOME = r'"(?:foot|bicycle|bus|psv|motorcar|motor_vehicle|vehicle)"=>"(?!no")'


def read_roads(section: Roads, projection: Projection) -> tuple[Network, list[Doubt]]:
    """Read the roads of `section.path`, and join them into a network on the study's plane."""
    is_osm = isinstance(section.path, Path) and section.path.suffix.lower() in (".pbf", ".osm")
    name = "lines" if is_osm else section.layer
    layer = Layer(section.path, "roads", "Line", name, most_rows=MOST_LINES)
    table = layer.read()
    lines = shapely.get_parts(_usable(table).geometry.to_numpy())
    lines = lines[shapely.get_dimensions(lines) == 1]
    xy, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    if not len(xy):
        raise InputError(f"{layer}: holds no lines of roads. Check roads.path.")
    if len(xy) > MOST_VERTICES:
        raise InputError(
            f"{layer}: holds over {MOST_VERTICES:,} vertices, which is the limit. "
            "Cut the file down to the study area."
        )
    doubts = [Doubt("lost_roads", Gravity.CAUTION)] * bool(table.geometry.isna().any())
    if not is_osm:  # which is always in WGS-84
        # As points, since converting lines would add vertices, at which they might join.
        points, rough = in_wgs84(shapely.points(xy), table.crs, section.datum, str(layer), "roads")
        xy, doubts = shapely.get_coordinates(points), doubts + rough
    return Network.of_lines(projection.forward(*xy.T), line, str(layer)), doubts


def _usable(table: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """Of OpenStreetMap's lines, in whatever format, keep the roads and paths that people use."""
    if "highway" not in table or not {"waterway", "railway"} & set(table.columns):
        return table
    usable = ~table["highway"].fillna("").isin(["", *NO_ROADS])
    if "other_tags" in table:
        tags = table["other_tags"].fillna("").astype(object)
        usable &= ~tags.str.contains(_CLOSED) | tags.str.contains(_OPEN_TO_SOME)
    return table[usable]
