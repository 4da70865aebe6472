"""Convert between WGS-84 and China's offset datums, or any EPSG system."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from commute.errors import InputError
from commute.geo.mainland import in_mainland_china
from commute.geo.repeats import without_repeats
from commute.support.arrays import Bools, Floats

if TYPE_CHECKING:
    import pyproj

__all__ = ["crs_named", "from_wgs84", "in_mainland_china", "to_wgs84"]

WGS84 = "EPSG:4326"
# West, south, east, north. Beyond this box, Chinese maps use WGS-84 unchanged.
OFFSET_BOX = (72.004, 0.8293, 137.8347, 55.8271)
KRASOVSKY_RADIUS_M = 6_378_245.0
KRASOVSKY_ECCENTRICITY_2 = 0.006693421622965943
BD09_SHIFT = (0.0065, 0.006)
CHUNK = 16_384  # points at a time, so that intermediate arrays stay in the processor's cache

# An offset is a few hundred metres, so single precision holds it to a millimetre, and its sines
# are several times as fast.
Singles = NDArray[np.float32]
Offset = Callable[[Floats, Floats], tuple[Singles, Singles]]
Step = Callable[[Floats, Floats], tuple[Floats, Floats]]


def to_wgs84(lon: ArrayLike, lat: ArrayLike, datum: str) -> tuple[Floats, Floats]:
    """Convert from `wgs84`, `gcj02`, `bd09` or `EPSG:n`.

    In a projected system `lon` is the easting and `lat` the northing, whatever its official
    axis order. A position that the system cannot hold comes back as NaN or infinity.

    >>> np.round(to_wgs84([116.410244], [39.916404], "gcj02"), 5).ravel().tolist()
    [116.404, 39.915]
    """
    steps = {"gcj02": (_gcj02_to_wgs84,), "bd09": (_bd09_to_gcj02, _gcj02_to_wgs84)}
    if datum in steps:
        return _convert(lon, lat, partial(_in_china, steps[datum]))
    return _reproject(lon, lat, WGS84 if datum == "wgs84" else datum, WGS84)


def from_wgs84(lon: ArrayLike, lat: ArrayLike, datum: str) -> tuple[Floats, Floats]:
    """Undo `to_wgs84`."""
    steps = {"gcj02": (_wgs84_to_gcj02,), "bd09": (_wgs84_to_gcj02, _gcj02_to_bd09)}
    if datum in steps:
        return _convert(lon, lat, partial(_in_china, steps[datum]))
    return _reproject(lon, lat, WGS84, WGS84 if datum == "wgs84" else datum)


def crs_named(name: str) -> pyproj.CRS:
    """Look up a system of map coordinates, such as `EPSG:4549`."""
    import pyproj

    try:
        crs = pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        crs = None
    if crs is None or not (crs.is_geographic or crs.is_projected):
        raise InputError(
            f"{name} is not a known system of map coordinates. "
            "Check the EPSG code that the config gives as datum or crs."
        )
    return crs


@cache
def _transformer(source: str, target: str) -> pyproj.Transformer:
    import pyproj

    return pyproj.Transformer.from_crs(crs_named(source), crs_named(target), always_xy=True)


def _reproject(x: ArrayLike, y: ArrayLike, source: str, target: str) -> tuple[Floats, Floats]:
    if source == target:
        return np.asarray(x, np.float64), np.asarray(y, np.float64)
    return _convert(x, y, _transformer(source, target).transform)


def _convert(x: ArrayLike, y: ArrayLike, step: Step) -> tuple[Floats, Floats]:
    """Convert each position about once: millions of records repeat a few thousand towers."""
    some_x, some_y, rows = without_repeats(
        *(np.asarray(axis, np.float64).ravel() for axis in (x, y))
    )
    new_x, new_y = np.atleast_1d(*step(some_x, some_y))
    return new_x[rows].reshape(np.shape(x)), new_y[rows].reshape(np.shape(y))


def _in_china(steps: Sequence[Step], lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """Apply the steps inside `OFFSET_BOX`, and leave other positions, such as (0, 0), alone."""
    new_lon, new_lat = lon.copy(), lat.copy()
    with np.errstate(all="ignore"):
        for start in range(0, lon.size, CHUNK):
            old_x, old_y = x, y = new_lon[start : start + CHUNK], new_lat[start : start + CHUNK]
            inside = _in_box(x, y)
            for step in steps:
                x, y = step(x, y)
            np.copyto(old_x, x, where=inside)
            np.copyto(old_y, y, where=inside)
    return new_lon, new_lat


def _in_box(lon: Floats, lat: Floats) -> Bools:
    west, south, east, north = OFFSET_BOX
    return (lon >= west) & (lon <= east) & (lat >= south) & (lat <= north)


def _wgs84_to_gcj02(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    east, north = _gcj02_offset(lon, lat)
    return lon + east, lat + north


def _gcj02_to_wgs84(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    return _remove(_gcj02_offset, lon, lat)


def _gcj02_to_bd09(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    east, north = _bd09_offset(lon, lat)
    return lon + east + BD09_SHIFT[0], lat + north + BD09_SHIFT[1]


def _bd09_to_gcj02(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    return _remove(_bd09_offset, lon - BD09_SHIFT[0], lat - BD09_SHIFT[1])


def _remove(offset: Offset, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """Find the position that an offset moves here. One round leaves metres, two centimetres."""
    east, north = offset(lon, lat)
    east, north = offset(lon - east, lat - north)
    return lon - east, lat - north


def _gcj02_offset(lon: Floats, lat: Floats) -> tuple[Singles, Singles]:
    """Give what GCJ-02 adds to a WGS-84 position, in degrees east and north."""
    x, y = (lon - 105).astype(np.float32), (lat - 35).astype(np.float32)
    turn_x, turn_y, root = np.pi * x, np.pi * y, np.sqrt(np.abs(x))
    shared = 0.1 * x * y + 40 / 3 * (np.sin(6 * turn_x) + np.sin(2 * turn_x))
    east_m = 300 + x + 2 * y + 0.1 * (x * x + root) + shared + _waves(turn_x, 100, 200)
    north_m = (
        -100 + 2 * x + 3 * y + 0.2 * (y * y + root) + shared + _waves(turn_y, 320 / 3, 640 / 3)
    )

    cos = np.cos((y + 35) * (np.pi / 180))
    flattening = 1 - KRASOVSKY_ECCENTRICITY_2 * (1 - cos * cos)
    degrees_per_m = np.sqrt(flattening) * (180 / np.pi / KRASOVSKY_RADIUS_M)
    east = east_m * degrees_per_m / cos
    return east, north_m * degrees_per_m * flattening * (1 / (1 - KRASOVSKY_ECCENTRICITY_2))


def _waves(turn: Singles, long_m: float, longest_m: float) -> Singles:
    short = 40 / 3 * np.sin(turn) + 80 / 3 * np.sin(turn * (1 / 3))
    waves: Singles = short + long_m * np.sin(turn * (1 / 12)) + longest_m * np.sin(turn * (1 / 30))
    return waves


def _bd09_offset(lon: Floats, lat: Floats) -> tuple[Singles, Singles]:
    """Give BD-09's tiny stretch and turn of a GCJ-02 position about (0, 0), in degrees."""
    x, y = lon.astype(np.float32), lat.astype(np.float32)
    frequency = np.pi * 3000 / 180
    stretch = 2e-5 * np.sin(y * frequency) / np.sqrt(x * x + y * y)
    turn = 3e-6 * np.cos(x * frequency)
    return x * stretch - y * turn, y * stretch + x * turn
