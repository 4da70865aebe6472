"""Find the one polygon that holds each of many points."""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from commute.support.arrays import Bools, Floats, Ints, by_parts

# About 10 cm, the resolution of a record. Closes the hairline gaps that rounding and
# reprojection open between neighbours.
GAP_DEGREES = 1e-6
TILES_PER_POLYGON = 4  # along the side of a typical one, at least
BUSY_POINTS = 32  # in a tile: testing the tile as a whole then saves time
LATTICE = 50  # points along each side
_PART_POINTS = 1 << 20

Geometries = NDArray[Any]


class PolygonIndex:
    """Where several polygons hold a point, the smallest takes it, and of equal ones the first.

    Points are grouped into tiles, and the tree is searched once for each tile. That is several
    times as fast as making a geometry of every point. A tile inside a polygon needs no more tests.
    """

    def __init__(self, polygons: Geometries) -> None:
        # Rounded, so that the order of a ring's vertices cannot break a tie.
        self._rows = np.argsort(shapely.area(polygons).astype(np.float32), kind="stable")
        self._polygons = polygons[self._rows]
        self._tree = shapely.STRtree(self._polygons)
        bounds = shapely.bounds(polygons)
        self._low = bounds[:, :2].min(axis=0) - GAP_DEGREES
        self._high = bounds[:, 2:].max(axis=0) + GAP_DEGREES
        self._typical = float(np.median(bounds[:, 2:] - bounds[:, :2]))
        self._turn = threading.Lock()  # a prepared polygon serves one thread at a time

    def __reduce__(self) -> tuple[Any, ...]:
        return PolygonIndex, (self._polygons[self._rows.argsort()],)  # a lock cannot be copied

    def locate(self, lon: Floats, lat: Floats) -> Ints:
        """Give the row of each point's polygon, or -1."""
        with self._turn:
            shapely.prepare(self._polygons)
            return by_parts(self._locate, lon, lat, rows=_PART_POINTS)

    def _locate(self, lon: Floats, lat: Floats) -> Ints:
        (west, south), (east, north) = self._low, self._high
        near = np.flatnonzero((lon >= west) & (lon <= east) & (lat >= south) & (lat <= north))
        rows = np.full(len(lon), -1)
        lon, lat = lon[near], lat[near]
        tile_of, boxes = self._tiles(lon, lat)
        candidates, starts, holder = self._candidates(boxes, np.bincount(tile_of) >= BUSY_POINTS)
        rows[near] = holder[tile_of]
        first, end = starts[tile_of], starts[tile_of + 1]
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

    def _tiles(self, lon: Floats, lat: Floats) -> tuple[Ints, Geometries]:
        """Give each point's tile, and the tiles' outlines. More points get smaller tiles."""
        along = np.sqrt(len(lon) / len(self._polygons) / BUSY_POINTS)
        side = max(self._typical / max(along, TILES_PER_POLYGON), GAP_DEGREES)
        height = int((self._high[1] - self._low[1]) / side) + 1
        column = ((lon - self._low[0]) / side).astype(np.int64)
        row = ((lat - self._low[1]) / side).astype(np.int64)
        tile_of, tiles = pd.factorize(column * height + row)
        corners = self._low + np.column_stack(np.divmod(tiles, height)) * side
        return tile_of, shapely.box(*(corners - GAP_DEGREES).T, *(corners + side + GAP_DEGREES).T)

    def _candidates(self, boxes: Geometries, busy: Bools) -> tuple[Ints, Ints, Ints]:
        """List the polygons near each tile, smallest first, and where each tile's part starts.

        Give also the row of the polygon that takes all of a busy tile, or -1.
        """
        tile, polygon = self._tree.query(boxes)
        apart, tried = np.zeros(len(tile), bool), busy[tile]
        apart[tried] = shapely.disjoint(self._polygons[polygon[tried]], boxes[tile[tried]])
        order = np.lexsort((polygon, tile))
        order = order[~apart[order]]
        tile, polygon = tile[order], polygon[order]
        starts = np.searchsorted(tile, np.arange(len(boxes) + 1))
        touched = np.flatnonzero(busy & (np.diff(starts) > 0))
        smallest = polygon[starts[touched]]
        inside = shapely.contains_properly(self._polygons[smallest], boxes[touched])
        holder = np.full(len(boxes), -1)
        holder[touched[inside]] = self._rows[smallest[inside]]
        return polygon, starts, holder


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
