"""Zones and grid cells as a page draws them: in the datum of its tiles, simplified and packed."""

from collections.abc import Sequence
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from commute.geo.datum import from_wgs84
from commute.outputs.html.packing import pack
from commute.support.arrays import Floats

UNITS_PER_DEGREE = 100_000  # about a metre
MAX_VERTICES = 120_000  # about 500 kB of outlines
FINEST_TOLERANCE_DEG = 0.00003


def to_units(lon_lat: Floats, datum: str) -> NDArray[np.int64]:
    """Move WGS-84 positions to the page's datum, as whole numbers of longitude and latitude."""
    moved = np.column_stack(from_wgs84(lon_lat[:, 0], lon_lat[:, 1], datum))
    return np.rint(moved * UNITS_PER_DEGREE).astype(np.int64)


def lat_lon(lon_lat: Floats, datum: str) -> list[list[float]]:
    """Give WGS-84 positions as Leaflet takes them."""
    points: list[list[float]] = (to_units(lon_lat, datum)[:, ::-1] / UNITS_PER_DEGREE).tolist()
    return points


def middles(shapes: gpd.GeoSeries) -> Floats:
    """Give a point inside each shape: its centroid, unless that falls outside."""
    polygons = shapes.to_numpy()
    points = shapely.centroid(polygons)
    outside = ~shapely.intersects(polygons, points)
    points[outside] = shapely.point_on_surface(polygons[outside])
    return np.asarray(shapely.get_coordinates(points))


def box_around(lon_lat: Floats, people: Floats, share: float) -> Floats:
    """Give the corners of a box whose sides are the shortest spans that hold a share of people."""
    before = np.linspace(0, 1 - share, 21)
    shares = [before, np.minimum(before + share, 1)]
    ends = np.quantile(lon_lat, shares, axis=0, weights=people, method="inverted_cdf")
    return np.asarray(ends[:, (ends[1] - ends[0]).argmin(axis=0), [0, 1]])


def pack_outlines(shapes: gpd.GeoSeries, datum: str) -> dict[str, str]:
    """Pack the number of rings of each zone, the length of each ring, and their vertices."""
    parts, zone_of_part = shapely.get_parts(_simplified(shapes.to_numpy()), return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    vertices = to_units(shapely.get_coordinates(rings), datum)
    return {
        "rings": pack(np.bincount(zone_of_part[part_of_ring], minlength=len(shapes))),
        "lengths": pack(shapely.get_num_coordinates(rings)),
        "lon": pack(vertices[:, 0]),
        "lat": pack(vertices[:, 1]),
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
    """The published grid, ready to be packed for any of its layers."""

    def __init__(self, grid: gpd.GeoDataFrame, datum: str) -> None:
        self._datum = datum
        self._rows = grid.groupby("layer", observed=True).indices
        self._squares = grid.geometry.to_numpy()
        self._corners = shapely.get_coordinates(self._squares).reshape(-1, 5, 2)[:, :4]
        self._size_m = grid["size_m"].to_numpy(float)
        self.people: Floats = grid["people"].to_numpy(float)
        self.per_km2: Floats = grid["per_km2"].to_numpy(float)

    def rows(self, layers: Sequence[str]) -> NDArray[np.intp]:
        """Give the rows of the grid that belong to some layers."""
        return np.concatenate([self._rows.get(layer, np.empty(0, np.intp)) for layer in layers])

    def core(self, layers: Sequence[str], share: float) -> Floats | None:
        """Give the box that holds most of the people of some layers, or None with nobody."""
        rows = self.rows(layers)
        if not len(rows):
            return None
        corners = self._corners[rows].reshape(-1, 2)
        return box_around(corners, self.people[rows].repeat(4), share)

    def typical_size_m(self, layers: Sequence[str]) -> float:
        """Give the side of the cell of the median person of some layers."""
        rows = self.rows(layers)
        sizes, people = self._size_m[rows], self.people[rows]
        return float(np.quantile(sizes, 0.5, weights=people, method="inverted_cdf"))

    def pack(self, layers: Sequence[str]) -> dict[str, Any]:
        """Pack each distinct cell once, largest first, then each layer's cells and densities."""
        rows = self.rows(layers)
        lon, lat = self._corners[rows, 0].T
        keys = pd.DataFrame({"size": -self._size_m[rows], "lon": lon, "lat": lat})
        cell = np.empty(len(self._size_m), np.intp)
        cell[rows] = keys.groupby(list(keys)).ngroup()
        distinct = rows[np.unique(cell[rows], return_index=True)[1]]
        corners = to_units(self._corners[distinct].reshape(-1, 2), self._datum).reshape(-1, 4, 2)
        corners[:, 1:] -= corners[:, :1]
        frames = [own[np.argsort(cell[own])] for own in (self.rows([name]) for name in layers)]
        return {
            "sizes": pack(np.rint(self._size_m[distinct])),
            "parents": pack(_parents(self._squares[distinct])),
            "corners": [pack(column) for column in corners.reshape(-1, 8).T],
            "frames": [[pack(cell[own]), pack(_three_digits(self.per_km2[own]))] for own in frames],
        }


def _parents(squares: NDArray[Any]) -> NDArray[np.intp]:
    """Of nested squares, largest first, give the smallest one around each, or else -1.

    >>> _parents(shapely.box([0, 0, 0, 3], 0, [4, 2, 1, 4], [4, 2, 1, 1])).tolist()
    [-1, 0, 1, 0]
    """
    outer, inner = shapely.STRtree(shapely.centroid(squares)).query(squares, "contains")
    parents = np.full(len(squares), -1)
    np.maximum.at(parents, inner, np.where(outer < inner, outer, -1))
    return parents


def _three_digits(values: Floats) -> NDArray[np.int64]:
    """Count in numbers of three digits, from 100 as 0. Rounding down keeps a cell in its class.

    >>> _three_digits(np.array([100, 101, 1000, 99.99])).tolist()
    [0, 1, 900, -1]
    """
    nudged = values * (1 + 1e-9)
    exponent = np.floor(np.log10(nudged)) - 2
    return np.asarray(exponent * 900 + np.floor(nudged / 10**exponent) - 100, dtype=np.int64)
