"""Bring shapes to WGS-84, from the file's own CRS and the config's datum."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyproj
import shapely
from pyproj.aoi import AreaOfInterest

from commute.errors import Doubt, InputError
from commute.geo.datum import WGS84, crs_named, to_wgs84
from commute.geo.polygons import Geometries
from commute.reading.positions import missing_datum, needs_datum
from commute.support.arrays import Floats

EQUATOR_RADIUS_M = 6_378_137
SAME_CRS_DEGREES = 1e-4  # about 10 m
# A straight border bends under reprojection. Pieces this long stray from it by a few centimetres.
PIECE_DEGREES = 0.001
PIECE_UNITS = 500  # of a projected CRS


def in_wgs84(
    shapes: Geometries, declared: pyproj.CRS | None, datum: str | None, name: str, key: str
) -> tuple[Geometries, list[Doubt]]:
    """Convert shapes. `declared` is what the file says, which never tells of China's offsets."""
    crs = _source_crs(shapely.total_bounds(shapes), declared, datum, name, key)
    if not crs.equals(WGS84, ignore_axis_order=True):
        if crs.is_projected:
            shapes = shapely.segmentize(shapes, _piece(shapes, PIECE_UNITS))
        shapes = shapely.transform(shapes, _to_degrees(crs).transform, interleaved=False)
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise InputError(
            f"{name}: the coordinates do not fit {crs.name}. Set {key}.datum to the right "
            "EPSG code, and check that easting comes before northing."
        )
    if crs.is_projected:
        for row in np.flatnonzero(np.ptp(shapely.bounds(shapes)[:, ::2], axis=1) > 180):
            shapes[row] = _cut_at_180(shapes[row])
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes)).T
    areas = shapely.area(shapes)
    if datum is None and needs_datum(lon, lat, areas if areas.all() else None):
        raise missing_datum(name, f"{key}.datum")
    if datum in ("gcj02", "bd09"):
        shapes = shapely.segmentize(shapes, _piece(shapes, PIECE_DEGREES))
        shapes = shapely.transform(shapes, partial(to_wgs84, datum=datum), interleaved=False)
    return shapes, list(rough_shift(crs, lon, lat, key))


def rough_shift(
    crs: pyproj.CRS | str | None, lon: Floats, lat: Floats, key: str
) -> Iterator[Doubt]:
    """Doubt a local datum, such as Beijing 1954, whose shift PROJ does not know at this place.

    A datum on the ellipsoid of GPS, such as CGCS2000, needs no shift. `crs` may be a `datum`.
    """
    if not isinstance(crs, pyproj.CRS):
        if not (crs and crs.startswith("EPSG") and np.isfinite(lon).any()):
            return
        crs = crs_named(crs)
    if crs.ellipsoid and crs.ellipsoid.semi_major_metre != EQUATOR_RADIUS_M:
        here: Any = AreaOfInterest(*[float(np.nanmedian(axis)) for axis in (lon, lat)] * 2)
        try:
            pyproj.Transformer.from_crs(crs, WGS84, area_of_interest=here, allow_ballpark=False)
        except pyproj.exceptions.ProjError:
            yield Doubt("rough_shift", values={"crs": crs.name, "section": key})


def _cut_at_180(polygon: shapely.Geometry) -> shapely.Geometry:
    """Part a polygon that crosses the 180th meridian, and in degrees would circle the earth."""
    whole = shapely.transform(polygon, lambda lon, lat: (lon % 360, lat), interleaved=False)
    west, east = (shapely.clip_by_rect(whole, lon, -90, lon + 180, 90) for lon in (0, 180))
    east = shapely.transform(east, lambda lon, lat: (lon - 360, lat), interleaved=False)
    return shapely.multipolygons(shapely.get_parts([west, east]))


def _piece(polygons: Geometries, length: float) -> float:
    """Lengthen the pieces of a very large file, so that they add at most 200,000 vertices."""
    return max(length, float(shapely.length(polygons).sum()) / 200_000)


def _to_degrees(crs: pyproj.CRS) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(crs, WGS84, always_xy=True)


def _source_crs(
    bounds: Floats, declared: pyproj.CRS | None, datum: str | None, name: str, key: str
) -> pyproj.CRS:
    """Believe the file, unless it says nothing, or says degrees by default as GeoJSON does."""
    stated = crs_named(datum) if datum and datum.startswith("EPSG:") else None
    if declared is not None and declared.is_projected:
        if stated is not None and stated.is_projected and not _agree(declared, stated, bounds):
            raise InputError(
                f"{name}: the file is in {declared.name}, but {key}.datum says {datum}. "
                f"Set {key}.datum: wgs84 to trust the file, or correct the file's CRS."
            )
        return declared
    across, up = np.abs(bounds).reshape(2, 2).max(axis=0)
    if across <= 180.001 and up <= 90:
        known = (crs for crs in (stated, declared) if crs is not None and crs.is_geographic)
        return next(known, crs_named(WGS84))
    if stated is not None and stated.is_projected:
        return stated
    if across <= 90 and up <= 180:
        raise InputError(
            f"{name}: longitude and latitude look swapped, since latitudes exceed 90. "
            "Export the file again with longitude first."
        )
    raise InputError(
        f"{name}: the coordinates are not degrees, and the file names no projected CRS. "
        f"Set {key}.datum to their EPSG code, or add the Shapefile's .prj."
    )


def _agree(one: pyproj.CRS, other: pyproj.CRS, bounds: Floats) -> bool:
    """Compare by effect, since a .prj spells a CRS in words of its own."""
    here, there = (_to_degrees(crs).transform(*bounds[:2]) for crs in (one, other))
    return bool(np.allclose(here, there, rtol=0, atol=SAME_CRS_DEGREES))
