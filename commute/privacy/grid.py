"""Map cells that grow until they hold enough people."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from commute.geo.datum import WGS84
from commute.geo.projection import FAR_M, Projection
from commute.people.observed import PEAK_FRAME
from commute.support.arrays import Floats, Ints

FINEST_M = 500  # a phone is typically some 250 m from its tower
DOUBLINGS = 8  # to 128 km
MOST_CELLS = 40_000  # of one layer, which keeps its map under 3 MB
MOST_HOURLY_CELLS = 8_000  # 24 of these layers share a map
LAYERS = (*(f"{hour:02}" for hour in range(PEAK_FRAME)), "peak", "home", "work")
_ROUNDING = 0.01  # of a person, lost when their weight is shared between places
_ORIGIN = 1 << 20  # in finest cells: makes every column and row positive
_BITS = 24  # of a row or column, so that a cell's number is exact as a float


def make_grid(
    people: pd.DataFrame, presence: pd.DataFrame | None, projection: Projection, min_count: int
) -> gpd.GeoDataFrame:
    """Give the cells of every layer, the largest first."""
    layers = [
        (LAYERS.index(side), _finest_cells(people[[f"{side}_x", f"{side}_y"]].to_numpy()), 1.0)
        for side in ("home", "work")
    ]
    if presence is not None:
        row, places = pd.factorize(presence["lon"].to_numpy() + 1j * presence["lat"].to_numpy())
        keys = _finest_cells(projection.forward(places.real, places.imag))[row]
        layers.append((presence["frame"].to_numpy(), keys, presence["people"].to_numpy()))
    layer, keys, weight = np.hstack([np.broadcast_arrays(*part) for part in layers])
    mapped = keys > 0
    row, cells = pd.factorize(keys[mapped].astype(np.int64))
    slot = row * len(LAYERS) + layer[mapped].astype(np.int64)
    counts = np.bincount(slot, weight[mapped], len(cells) * len(LAYERS)).reshape(-1, len(LAYERS))
    return _draw(_fit_budget(cells, counts.astype(np.float64), min_count), projection)


def _finest_cells(xy: Floats) -> Ints:
    """Number the cell of each position, or give 0 where it is unknown or off the plane."""
    known = (np.abs(xy) < FAR_M).all(axis=1, keepdims=True)
    column, row = (np.where(known, xy // FINEST_M + _ORIGIN, 0)).astype(np.int64).T
    return np.asarray((row << _BITS) + column)


def _fit_budget(cells: Ints, counts: Floats, min_count: int) -> pd.DataFrame:
    """Ask more people of a cell in the layers that would otherwise have too many cells."""
    most = np.where(np.arange(len(LAYERS)) < PEAK_FRAME, MOST_HOURLY_CELLS, MOST_CELLS)
    enough = np.full(len(LAYERS), float(min_count))
    while True:
        grown = _grow(cells, counts, enough, min_count)
        over = np.bincount(grown["layer"], minlength=len(LAYERS)) > most
        over &= enough < counts.sum(axis=0)
        if not over.any():
            return grown
        enough[over] *= 2


def _grow(cells: Ints, counts: Floats, enough: Floats, min_count: int) -> pd.DataFrame:
    """Keep the cells that hold enough, and hand the people of the rest to the cell around them."""
    found, covered_km2 = [], np.zeros_like(counts)
    for level in range(DOUBLINGS + 1):
        fine = (1 << level) - 1
        parent, cells = pd.factorize(cells & ~(fine << _BITS | fine))
        counts, covered_km2 = (
            _sum_rows(part, parent, len(cells)) for part in (counts, covered_km2)
        )
        size_m = FINEST_M << level
        kept = counts >= (enough if level < DOUBLINGS else min_count) - _ROUNDING
        row, layer = kept.nonzero()
        area_km2 = (size_m / 1000) ** 2
        found.append(
            {
                "layer": layer,
                "size_m": np.full(len(row), size_m),
                "cell": cells[row],
                "people": np.rint(counts[kept]).astype(np.int64),
                "own_km2": area_km2 - covered_km2[kept],
            }
        )
        counts[kept], covered_km2[kept] = 0, area_km2
    return pd.DataFrame({name: np.concatenate([part[name] for part in found]) for name in found[0]})


def _sum_rows(table: Floats, row: Ints, n_rows: int) -> Floats:
    width = table.shape[1]
    slots = (row[:, None] * width + np.arange(width)).ravel()
    return np.bincount(slots, table.ravel(), n_rows * width).reshape(-1, width).astype(np.float64)


def _draw(cells: pd.DataFrame, projection: Projection) -> gpd.GeoDataFrame:
    cells = cells.iloc[np.lexsort((cells["cell"], -cells["size_m"], cells["layer"]))]
    size_m = cells["size_m"].to_numpy()
    square, distinct = pd.factorize(cells["cell"].to_numpy() + 1j * size_m)
    y, x = (np.array(np.divmod(distinct.real, 1 << _BITS)) - _ORIGIN) * FINEST_M
    ring = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    corners = np.column_stack([x, y])[:, None] + ring * distinct.imag[:, None, None]
    lon_lat = np.column_stack(projection.inverse(corners)).reshape(-1, len(ring), 2)
    drawable = np.asarray(np.isfinite(lon_lat).all(axis=(1, 2)))
    table = {
        "layer": pd.array(LAYERS, dtype="str")[cells["layer"].to_numpy()],
        "people": cells["people"].to_numpy(),
        "size_m": size_m,
        "per_km2": (cells["people"] / cells["own_km2"]).to_numpy(),
    }
    squares = shapely.polygons(np.nan_to_num(lon_lat))[square]
    grid = gpd.GeoDataFrame(table, geometry=squares, crs=WGS84)
    return grid[drawable[square]].reset_index(drop=True)
