"""Zones and grid cells as a page draws them: in the datum of its tiles, simplified and packed."""

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from commute.columns import EXPANDED
from commute.geo.datum import from_wgs84
from commute.outputs.html.packing import pack
from commute.support.arrays import Floats

UNITS_PER_DEGREE = 100_000  # about a metre
MAX_VERTICES = 60_000  # of one level: about 250 kB of outlines
FINEST_TOLERANCE_DEG = 0.00003


def to_units(lon_lat: Floats, datum: str) -> NDArray[np.int64]:
    """Move WGS-84 positions to the page's datum, as whole numbers of longitude and latitude."""
    moved = np.column_stack(from_wgs84(lon_lat[:, 0], lon_lat[:, 1], datum))
    return np.rint(moved * UNITS_PER_DEGREE).astype(np.int64)


def lat_lon(lon_lat: Floats, datum: str) -> list[list[float]]:
    """Give WGS-84 positions as Leaflet takes them."""
    points: list[list[float]] = (to_units(lon_lat, datum)[:, ::-1] / UNITS_PER_DEGREE).tolist()
    return points


def pack_points(lon_lat: Floats, datum: str) -> dict[str, str]:
    """Pack WGS-84 positions."""
    lon, lat = to_units(lon_lat, datum).T
    return {"lon": pack(lon), "lat": pack(lat)}


def pack_outlines(shapes: gpd.GeoSeries, datum: str) -> dict[str, str]:
    """Pack the number of rings of each zone, the length of each ring, and their vertices."""
    parts, zone_of_part = shapely.get_parts(_simplified(shapes.to_numpy()), return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    return {
        "rings": pack(np.bincount(zone_of_part[part_of_ring], minlength=len(shapes))),
        "lengths": pack(shapely.get_num_coordinates(rings)),
        **pack_points(shapely.get_coordinates(rings), datum),
    }


def _simplified(polygons: NDArray[Any]) -> NDArray[Any]:
    """Simplify no more than is needed to fit the budget. A zone that collapses keeps its box."""
    budget = MAX_VERTICES + 5 * len(polygons)
    tolerance = FINEST_TOLERANCE_DEG
    while shapely.get_num_coordinates(polygons).sum() > budget:
        simple = shapely.simplify(polygons, tolerance, preserve_topology=False)
        polygons = np.where(shapely.is_empty(simple), shapely.envelope(polygons), simple)
        tolerance *= 2
    return polygons


class Cells:
    """The published grid. `squares` holds each distinct cell once, largest first."""

    def __init__(self, grid: gpd.GeoDataFrame, datum: str) -> None:
        self._rows = grid.groupby("layer", observed=True).indices
        self._size_m = grid["size_m"].to_numpy(float)
        people = grid.get(EXPANDED + "people", grid["people"]).fillna(grid["people"])
        self._people = people.to_numpy(float)
        self._hectares = np.rint(100 * self._people / grid["per_km2"].to_numpy(float))
        polygons = grid.geometry.to_numpy()
        corners = shapely.get_coordinates(polygons).reshape(-1, 5, 2)[:, :4]
        keys = pd.DataFrame(
            {"size": -self._size_m, "lon": corners[:, 0, 0], "lat": corners[:, 0, 1]}
        )
        self._cell = keys.groupby(list(keys)).ngroup().to_numpy()
        distinct = np.unique(self._cell, return_index=True)[1]
        units = to_units(corners[distinct].reshape(-1, 2), datum).reshape(-1, 4, 2)
        units[:, 1:] -= units[:, :1]
        self.squares = {
            "sizes": pack(np.rint(self._size_m[distinct])),
            "parents": pack(_parents(polygons[distinct])),
            "corners": [pack(column) for column in units.reshape(-1, 8).T],
        }

    def typical_size_m(self, layer: str) -> float:
        """Give the side of the cell of a layer's median person."""
        sizes, people = (values[self._rows[layer]] for values in (self._size_m, self._people))
        return float(np.quantile(sizes, 0.5, weights=people, method="inverted_cdf"))

    def pack(self, layer: str) -> list[str]:
        """Pack a layer's cells, their people, and the area over which those are spread."""
        rows = self._rows.get(layer, np.empty(0, np.intp))
        rows = rows[np.argsort(self._cell[rows])]
        return [
            pack(np.rint(values[rows])) for values in (self._cell, self._people, self._hectares)
        ]


def _parents(squares: NDArray[Any]) -> NDArray[np.intp]:
    """Of nested squares, largest first, give the smallest one around each, or else -1.

    >>> _parents(shapely.box([0, 0, 0, 3], 0, [4, 2, 1, 4], [4, 2, 1, 1])).tolist()
    [-1, 0, 1, 0]
    """
    outer, inner = shapely.STRtree(shapely.centroid(squares)).query(squares, "contains")
    parents = np.full(len(squares), -1)
    np.maximum.at(parents, inner, np.where(outer < inner, outer, -1))
    return parents
