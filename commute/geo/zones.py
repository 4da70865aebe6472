"""The zones of a study: districts, or the cells of a square grid."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from commute.errors import InputError
from commute.geo.datum import WGS84
from commute.geo.polygons import PolygonIndex
from commute.geo.projection import FAR_M, Projection
from commute.support import limits
from commute.support.arrays import Floats, Ints

LEAST_SHARE_INSIDE = 0.02  # below this, nearly everything lies outside the zones
NEARBY_DEGREES = 0.5  # about the longest daily commute

GRID_SIZES_M = (500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
GRID_CELLS = 3000  # the most that a map stays readable with
FULL_CELL_ANCHORS = 50  # fewer give a ratio that is mostly chance
FULL_CELL_SHARE = 0.85  # of anchors, which a grid of a suitable size has in full cells

# Given the square of each anchor, it gives the anchors and the people of each square, with noise.
Tally = Callable[[Ints], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Zones:
    """`table` has `district` (the key), `label` (the name to show) and WGS-84 polygons."""

    table: gpd.GeoDataFrame
    projection: Projection
    is_grid: ClassVar[bool] = False

    def __len__(self) -> int:
        return len(self.table)

    def locate(self, xy: ArrayLike) -> Ints:
        """Give the row of the one zone that holds each projected position, or -1.

        On a border or in an overlap, the smaller zone takes it.
        """
        # Borders are straight in degrees. Rounding undoes the error of projecting there and back.
        lon, lat = np.round(self.projection.inverse(xy), 9)
        return self._index.locate(lon, lat)

    def locate_degrees(self, lon: Floats, lat: Floats, xy: Floats) -> Ints:
        """Do as `locate`, and faster, for positions that are known in degrees too."""
        return self._index.locate(lon, lat)

    @cached_property
    def _index(self) -> PolygonIndex:
        return PolygonIndex(self.table.geometry.to_numpy())


@dataclass(frozen=True, eq=False)
class Grid(Zones):
    """Squares of the projected plane. Each holds its western and its southern edge."""

    size_m: float
    cells: Ints  # their `cell_numbers`, in rising order
    is_grid: ClassVar[bool] = True

    def locate(self, xy: ArrayLike) -> Ints:
        xy = np.asarray(xy, np.float64).reshape(-1, 2)
        numbers = cell_numbers(np.nan_to_num(xy, nan=FAR_M), self.size_m)
        rows = np.searchsorted(self.cells, numbers).clip(max=len(self.cells) - 1)
        return np.where(self.cells[rows] == numbers, rows, -1)

    def locate_degrees(self, lon: Floats, lat: Floats, xy: Floats) -> Ints:
        return self.locate(xy)


def cell_numbers(xy: Floats, size_m: float) -> Ints:
    """Number the square that holds each position, from west to east and then south to north."""
    column, row = np.floor(xy / size_m).astype(np.int64).T
    return np.asarray((row << 32) + column)


def grid_zones(
    xy: Floats, tally: Tally, size_m: float | None, min_count: int, projection: Projection, key: str
) -> Grid:
    """Lay a square grid over people's anchors, of a size that suits them unless one is given.

    Only squares in which `min_count` people live or work become zones, since one drawn around a
    lone home would give it away. The people of the others count as outside. `key` is the config's.
    """
    least = 2 * min_count - 1  # anchors, of which a person has two at most
    for size in [size_m] if size_m else GRID_SIZES_M:
        square, numbers = pd.factorize(cell_numbers(xy, size), sort=True)
        anchors, people = tally(square)
        full = max(2 * least, min(FULL_CELL_ANCHORS, anchors.sum() / 10))
        mostly_full = anchors[anchors >= full].sum() >= FULL_CELL_SHARE * anchors.sum()
        if mostly_full and (people > min_count - 1).sum() <= GRID_CELLS:
            break
    kept = people > min_count - 1
    if not (size_m or kept.any()):
        kept = people == people.max()
    if not kept.any():
        raise InputError(
            f"No cell of a {size:g} m grid holds enough people to be shown. "
            f"Raise {key}.grid_m, or lower privacy.min_count."
        )
    if kept.sum() > limits.ZONES:
        raise InputError(
            f"A {size:g} m grid has over {limits.ZONES:,} occupied cells, which is the limit. "
            f"Raise {key}.grid_m."
        )
    corners = np.empty((len(numbers), 2))
    corners[square] = np.floor(xy / size) * size
    return Grid(_squares(corners[kept], size, projection), projection, size, numbers[kept])


def _squares(corners: Floats, size_m: float, projection: Projection) -> gpd.GeoDataFrame:
    """Name each cell by its south-western corner in kilometres, such as `E225 N3350.5`."""
    names = [f"E{x:.10g} N{y:.10g}" for x, y in (corners / 1000).tolist()]
    squares = shapely.transform(
        shapely.box(*corners.T, *(corners + size_m).T),
        lambda xy: np.column_stack(projection.inverse(xy)),
    )
    return gpd.GeoDataFrame({"district": names, "label": names}, geometry=squares, crs=WGS84)


def check_overlap(
    zones: Zones,
    lon: ArrayLike,
    lat: ArrayLike,
    name: str = "The table",
    section: str = "anchors.columns",
) -> None:
    """Refuse a sample of positions that are swapped, or that belong to some other region.

    The first rows of a file may all come from a few people just beyond the border, so
    positions near the zones pass. Whether anyone is inside is known only after the pass.
    `name` is the file that holds the positions, and `section` the config key of its columns.
    """
    lon, lat = np.asarray(lon, np.float64), np.asarray(lat, np.float64)
    known = np.isfinite(lon) & np.isfinite(lat)
    lon, lat = lon[known], lat[known]
    west, south, east, north = zones.table.total_bounds + NEARBY_DEGREES * np.array([-1, -1, 1, 1])

    def share_near(x: Floats, y: Floats) -> float:
        return float(np.mean((x >= west) & (x <= east) & (y >= south) & (y <= north)))

    if not len(lon) or share_near(lon, lat) >= LEAST_SHARE_INSIDE:
        return
    if share_near(lat, lon) >= LEAST_SHARE_INSIDE:
        raise InputError(
            f"{name}: longitude and latitude look swapped. The positions lie outside the "
            f"districts, and inside them once swapped. Swap lon and lat under {section}, unless "
            "it is the districts file that has latitude first."
        )
    raise nearly_all_outside()


def nearly_all_outside() -> InputError:
    """Make the refusal of positions and districts that do not belong together."""
    return InputError(
        "Nearly all positions lie outside every district. Check that districts.path covers the "
        "same area, that both datum keys are right, and that longitude and latitude (or easting "
        "and northing) are not swapped."
    )
