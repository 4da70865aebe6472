"""Map cells that grow until they hold enough people."""

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from commute.columns import SQUARE
from commute.geo.datum import WGS84
from commute.geo.projection import FAR_M, Projection
from commute.indicators.figures import Figure, Table
from commute.people.observed import PEAK_FRAME
from commute.privacy.noise import Noise
from commute.privacy.release import release
from commute.support.arrays import Floats, Ints

FINEST_M = 500  # a phone is typically some 250 m from its tower
DOUBLINGS = 8  # to 128 km
MOST_CELLS = 40_000  # of one layer, which keeps its map under 3 MB
MOST_HOURLY_CELLS = 8_000  # 24 of these layers share a map
LAYERS = (*(f"{hour:02}" for hour in range(PEAK_FRAME)), "peak", "home", "work", "jobs", "unserved")
_ROUNDING = 0.01  # of a person, lost when their weight is shared between places
_ORIGIN = 1 << 20  # in finest cells: makes every column and row positive
_BITS = 24  # of a row or column, so that a cell's number is exact as a float
_COUNT, _KEY, _WEIGHT, _SQUARES, _COVERED_KM2 = range(5)  # what is summed in each square


def make_grid(
    people: pd.DataFrame,
    presence: pd.DataFrame | None,
    projection: Projection,
    noise: Noise,
    *,
    weighted: bool,
) -> gpd.GeoDataFrame:
    """Give the squares of every layer, the largest first. Hours and the peak have no weights."""
    count, key, weight = (people[name].to_numpy(np.float64) for name in ("count", "key", "weight"))
    sums = [count, key, weight, weight**2 / count]
    homes, days = (_finest_cells(people[[f"{s}_x", f"{s}_y"]].to_numpy()) for s in ("home", "work"))
    layers = {
        "home": (homes, sums),
        "work": (days, sums),
        "jobs": (days * people["commutes"].to_numpy(), sums),
        "unserved": (homes * np.asarray(people.get("rail", 1) == 0), sums),
    }
    if presence is not None:
        row, places = pd.factorize(presence["lon"].to_numpy() + 1j * presence["lat"].to_numpy())
        cells = _finest_cells(projection.forward(places.real, places.imag))[row]
        count, key = (presence[name].to_numpy(np.float64) for name in ("people", "key"))
        for frame, rows in presence.groupby("frame").indices.items():
            layers[LAYERS[frame]] = (
                cells[rows],
                [each[rows] for each in (count, key, count, count)],
            )
    found = [_fit_budget(name, *layers[name], noise) for name in LAYERS if name in layers]
    layer, size_m, cells, totals = map(np.concatenate, zip(*found, strict=True))

    count, key, weight, squares, covered_km2 = totals.T
    own_km2 = (size_m / 1000) ** 2 - covered_km2
    hourly = np.isin(layer, LAYERS[: PEAK_FRAME + 1])
    count = np.where(hourly, count.round(6).round(), count)
    counted = Figure.of_count(count, key)
    figures = {"people": counted}
    if weighted:
        figures["expanded_people"] = counted.expand(np.where(hourly, 0, weight), squares)
    table = release(Table(SQUARE, {"layer": layer, "size_m": size_m}, figures), noise, (0, 0))
    shown = table["people"].astype(float)
    if weighted:
        table["expanded_people"] = table["expanded_people"].mask(hourly)
        shown = table["expanded_people"].astype(float).fillna(shown)
    table.insert(3, "per_km2", shown / own_km2)
    return _draw(table, cells, projection)


def _finest_cells(xy: Floats) -> Ints:
    """Number the cell of each position, or give 0 where it is unknown or off the plane."""
    known = (np.abs(xy) < FAR_M).all(axis=1, keepdims=True)
    column, row = (np.where(known, xy // FINEST_M + _ORIGIN, 0)).astype(np.int64).T
    return np.asarray((row << _BITS) + column)


def _fit_budget(
    layer: str, cells: Ints, sums: list[Floats], noise: Noise
) -> tuple[Any, Ints, Ints, Floats]:
    """Ask more people of a square if the layer would otherwise have too many."""
    most = MOST_HOURLY_CELLS if LAYERS.index(layer) < PEAK_FRAME else MOST_CELLS
    mapped = cells > 0
    row, cells = pd.factorize(cells[mapped])
    totals = _sum_rows([*(each[mapped] for each in sums), np.zeros(len(row))], row, len(cells))
    enough = noise.min_count
    while True:
        size_m, kept, theirs = _grow(cells, totals, enough, noise)
        if len(kept) <= most or enough >= totals[:, _COUNT].sum():
            order = np.lexsort((kept, -size_m))
            return np.full(len(kept), layer), size_m[order], kept[order], theirs[order]
        enough *= 2


def _grow(cells: Ints, totals: Floats, enough: int, noise: Noise) -> tuple[Ints, Ints, Floats]:
    """Keep the squares that hold enough, and hand the people of the rest to the one around them."""
    found = []
    for level in range(DOUBLINGS + 1):
        fine, size_m = (1 << level) - 1, FINEST_M << level
        parent, cells = pd.factorize(cells & ~(fine << _BITS | fine))
        totals = _sum_rows(list(totals.T), parent, len(cells))
        least = enough if level < DOUBLINGS else noise.min_count
        kept = noise.count(totals[:, _COUNT], totals[:, _KEY]) >= least - _ROUNDING
        found.append((np.full(kept.sum(), size_m), cells[kept], totals[kept]))
        totals[kept] = 0
        totals[kept, _COVERED_KM2] = (size_m / 1000) ** 2
    sizes, cells, totals = map(np.concatenate, zip(*found, strict=True))
    return sizes, cells, totals


def _sum_rows(columns: list[Floats], row: Ints, n_rows: int) -> Floats:
    return np.column_stack([np.bincount(row, column, n_rows) for column in columns]).astype(
        np.float64
    )


def _draw(table: pd.DataFrame, cells: Ints, projection: Projection) -> gpd.GeoDataFrame:
    size_m = table["size_m"].to_numpy()
    square, distinct = pd.factorize(cells + 1j * size_m)
    y, x = (np.array(np.divmod(distinct.real, 1 << _BITS)) - _ORIGIN) * FINEST_M
    ring = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    corners = np.column_stack([x, y])[:, None] + ring * distinct.imag[:, None, None]
    lon_lat = np.column_stack(projection.inverse(corners)).reshape(-1, len(ring), 2)
    drawable = np.asarray(np.isfinite(lon_lat).all(axis=(1, 2)))
    squares = shapely.polygons(np.nan_to_num(lon_lat))[square]
    grid = gpd.GeoDataFrame(table, geometry=squares, crs=WGS84)
    return grid[drawable[square]].reset_index(drop=True)
