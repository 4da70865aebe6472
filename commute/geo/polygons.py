"""Find the one polygon that holds each of many points."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from commute.support.arrays import Bools, Floats, Ints

# About 10 cm, the resolution of a record. Closes the hairline gaps that rounding and
# reprojection open between neighbours.
GAP_DEGREES = 1e-6
TILES_PER_POLYGON = 4  # along the side of a typical one
LATTICE = 50  # points along each side

Geometries = NDArray[Any]


class PolygonIndex:
    """Where several polygons hold a point, the smallest takes it, and of equal ones the first.

    Points are grouped into tiles, and the tree is searched once for each tile. That is several
    times as fast as making a geometry of every point.
    """

    def __init__(self, polygons: Geometries) -> None:
        # Rounded, so that the order of a ring's vertices cannot break a tie.
        self._rows = np.argsort(shapely.area(polygons).astype(np.float32), kind="stable")
        self._polygons = polygons[self._rows]
        self._tree = shapely.STRtree(self._polygons)
        bounds = shapely.bounds(polygons)
        self._low = bounds[:, :2].min(axis=0) - GAP_DEGREES
        self._high = bounds[:, 2:].max(axis=0) + GAP_DEGREES
        typical = float(np.median(bounds[:, 2:] - bounds[:, :2]))
        self._tile = max(typical / TILES_PER_POLYGON, GAP_DEGREES)

    def locate(self, lon: Floats, lat: Floats) -> Ints:
        """Give the row of each point's polygon, or -1."""
        shapely.prepare(self._polygons)
        (west, south), (east, north) = self._low, self._high
        near = np.flatnonzero((lon >= west) & (lon <= east) & (lat >= south) & (lat <= north))
        rows = np.full(len(lon), -1)
        lon, lat = lon[near], lat[near]
        candidates, first, end = self._candidates(lon, lat)
        for test in (shapely.intersects_xy, _almost_touches):
            waiting = np.flatnonzero((rows[near] < 0) & (first < end))
            turn = first[waiting]
            while len(waiting):
                polygon = candidates[turn]
                hit = test(self._polygons[polygon], lon[waiting], lat[waiting])
                rows[near[waiting[hit]]] = self._rows[polygon[hit]]
                more = ~hit & (turn + 1 < end[waiting])
                waiting, turn = waiting[more], turn[more] + 1
        return rows

    def _candidates(self, lon: Floats, lat: Floats) -> tuple[Ints, Ints, Ints]:
        """List the polygons near each tile, smallest first, and each point's part of the list."""
        height = int((self._high[1] - self._low[1]) / self._tile) + 1
        column = ((lon - self._low[0]) / self._tile).astype(np.int64)
        row = ((lat - self._low[1]) / self._tile).astype(np.int64)
        tile_of, tiles = pd.factorize(column * height + row)
        corners = self._low + np.column_stack(np.divmod(tiles, height)) * self._tile
        boxes = shapely.box(*(corners - GAP_DEGREES).T, *(corners + self._tile + GAP_DEGREES).T)
        tile, polygon = self._tree.query(boxes)
        order = np.lexsort((polygon, tile))
        starts = np.searchsorted(tile[order], np.arange(len(tiles) + 1))
        return polygon[order], starts[tile_of], starts[tile_of + 1]


def _almost_touches(polygons: Geometries, lon: Floats, lat: Floats) -> Bools:
    return np.asarray(shapely.dwithin(polygons, shapely.points(lon, lat), GAP_DEGREES))


def points_in(polygons: Geometries, lon: Floats, lat: Floats) -> Iterator[Ints]:
    """Give the rows of the points in each of some polygons, which may overlap."""
    shapely.prepare(polygons)
    order = lon.argsort()
    rising = lon[order]
    for polygon, (west, south, east, north) in zip(polygons, shapely.bounds(polygons), strict=True):
        rows = order[rising.searchsorted(west) : rising.searchsorted(east, "right")]
        rows = rows[(lat[rows] >= south) & (lat[rows] <= north)]
        yield np.sort(rows[shapely.intersects_xy(polygon, lon[rows], lat[rows])])


def polygons_of(geometries: Geometries) -> Geometries:
    """Mend geometries and keep only their areas. One with no area becomes an empty polygon."""
    flat = shapely.force_2d(geometries)
    kinds = shapely.GeometryType
    sound = np.isin(shapely.get_type_id(flat), (kinds.POLYGON, kinds.MULTIPOLYGON))
    for row in np.flatnonzero(~(sound & shapely.is_valid(flat))):
        # `structure` joins parts that overlap, where the default would cut the overlap out.
        mended = shapely.make_valid(flat[row], method="structure", keep_collapsed=False)
        areas = [part for part in shapely.get_parts(mended) if part.area > 0]
        flat[row] = shapely.union_all(areas) if areas else shapely.Polygon()
    return np.asarray(flat)


def overlapping_share(polygons: Geometries) -> float:
    """Estimate the share of the covered area that several polygons cover, on a lattice."""
    west, south, east, north = shapely.total_bounds(polygons)
    steps = (np.arange(LATTICE) + 0.5) / LATTICE
    x, y = np.meshgrid(west + steps * (east - west), south + steps * (north - south))
    lattice = shapely.STRtree(shapely.points(x.ravel(), y.ravel()))
    layers = np.bincount(lattice.query(polygons, predicate="contains")[1])
    return float((layers > 1).sum() / max(1, (layers > 0).sum()))
