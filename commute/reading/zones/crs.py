"""Bring district outlines to WGS-84, from the file's own CRS and the config's datum."""

from functools import partial

import numpy as np
import pyproj
import shapely

from commute.errors import InputError
from commute.geo.datum import WGS84, crs_named, in_mainland_china, to_wgs84
from commute.geo.polygons import Geometries
from commute.support.arrays import Floats

MAINLAND_SHARE = 0.2  # of the area; less is a border zone that the rough outline clips
SAME_CRS_DEGREES = 1e-4  # about 10 m
# A straight border bends under reprojection. Pieces this long stray from it by a few centimetres.
PIECE_DEGREES = 0.001
PIECE_UNITS = 500  # of a projected CRS


def in_wgs84(
    polygons: Geometries, declared: pyproj.CRS | None, datum: str | None, name: str
) -> Geometries:
    """Convert polygons. `declared` is what the file says, which never tells of China's offsets."""
    crs = _source_crs(shapely.total_bounds(polygons), declared, datum, name)
    if not crs.equals(WGS84, ignore_axis_order=True):
        if crs.is_projected:
            polygons = shapely.segmentize(polygons, _piece(polygons, PIECE_UNITS))
        polygons = shapely.transform(polygons, _to_degrees(crs).transform, interleaved=False)
    if not np.isfinite(shapely.get_coordinates(polygons)).all():
        raise InputError(
            f"{name}: the coordinates do not fit {crs.name}. Set districts.datum to the right "
            "EPSG code, and check that easting comes before northing."
        )
    if crs.is_projected:
        astride = np.ptp(shapely.bounds(polygons)[:, ::2], axis=1) > 180
        polygons[astride] = [_cut_at_180(polygon) for polygon in polygons[astride]]
    if datum is None and _mostly_in_mainland_china(polygons):
        raise InputError(
            f"{name}: the districts lie in mainland China, where a file that claims WGS-84 is "
            "often offset by some 500 m. Set districts.datum: gcj02 (from Amap, Tencent or "
            "DataV), bd09 (from Baidu), or wgs84 (from Tianditu, OpenStreetMap or a survey)."
        )
    if datum in ("gcj02", "bd09"):
        polygons = shapely.segmentize(polygons, _piece(polygons, PIECE_DEGREES))
        polygons = shapely.transform(polygons, partial(to_wgs84, datum=datum), interleaved=False)
    return polygons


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
    bounds: Floats, declared: pyproj.CRS | None, datum: str | None, name: str
) -> pyproj.CRS:
    """Believe the file, unless it says nothing, or says degrees by default as GeoJSON does."""
    stated = crs_named(datum) if datum and datum.startswith("EPSG:") else None
    if declared is not None and declared.is_projected:
        if stated is not None and stated.is_projected and not _agree(declared, stated, bounds):
            raise InputError(
                f"{name}: the file is in {declared.name}, but districts.datum says {datum}. "
                "Set districts.datum: wgs84 to trust the file, or correct the file's CRS."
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
            "Export the districts again with longitude first."
        )
    raise InputError(
        f"{name}: the coordinates are not degrees, and the file names no projected CRS. "
        "Set districts.datum to their EPSG code, or add the Shapefile's .prj."
    )


def _agree(one: pyproj.CRS, other: pyproj.CRS, bounds: Floats) -> bool:
    """Compare by effect, since a .prj spells a CRS in words of its own."""
    here, there = (_to_degrees(crs).transform(*bounds[:2]) for crs in (one, other))
    return bool(np.allclose(here, there, rtol=0, atol=SAME_CRS_DEGREES))


def _mostly_in_mainland_china(polygons: Geometries) -> bool:
    points = shapely.point_on_surface(polygons)
    inside = in_mainland_china(shapely.get_x(points), shapely.get_y(points))
    return bool(np.average(inside, weights=shapely.area(polygons)) >= MAINLAND_SHARE)
