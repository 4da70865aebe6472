"""The plane, in metres, on which a study clusters people and lays its grids."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from commute.errors import InputError
from commute.geo.datum import crs_named, from_wgs84, to_wgs84
from commute.support.arrays import Floats

UTM_REACH_DEGREES = 6  # from the zone's meridian, where lengths are at most 0.5% too long
UTM_LATITUDE = 80
SCALE_ERROR = 0.02  # the most by which a CRS that the config names may distort lengths
FAR_M = 4e7  # stands for positions on the other side of the earth, which UTM cannot hold


@dataclass(frozen=True)
class Projection:
    """A projected CRS. `name` is an EPSG code or a PROJ string; x is east and y is north."""

    name: str

    @classmethod
    def around(cls, lon: ArrayLike, lat: ArrayLike, crs: str | None = None) -> Projection:
        """Take `crs` if it suits these positions. Without one, choose by their extent.

        A city gets its UTM zone, and a wider region an azimuthal equidistant projection.

        >>> Projection.around([120.1, 120.3], [30.2, 30.4]).name
        'EPSG:32651'
        """
        lon, lat = np.asarray(lon, np.float64).ravel(), np.asarray(lat, np.float64).ravel()
        known = np.isfinite(lon) & np.isfinite(lat)
        lon, lat = lon[known], lat[known]
        if np.ptp(lon % 360) < np.ptp(lon) - 1:  # astride the 180th meridian
            lon = lon % 360
        # Leave out the strays at either end, such as a phone on holiday.
        (west, south), (east, north) = np.percentile([lon, lat], [1, 99], axis=1, method="nearest")
        middle_lon, middle_lat = ((west + east) / 2 + 180) % 360 - 180, (south + north) / 2
        if crs is not None:
            _check_suits(crs, middle_lon, middle_lat)
            return cls(crs)
        zone = int((middle_lon + 180) // 6) + 1
        reach = abs(middle_lon - (6 * zone - 183)) + (east - west) / 2
        if reach <= UTM_REACH_DEGREES and abs(middle_lat) <= UTM_LATITUDE:
            return cls(f"EPSG:{(32600 if middle_lat >= 0 else 32700) + zone}")
        return cls(f"+proj=aeqd +lon_0={middle_lon:.0f} +lat_0={middle_lat:.0f} +datum=WGS84")

    def forward(self, lon: ArrayLike, lat: ArrayLike) -> Floats:
        """Turn WGS-84 degrees into rows of x and y. NaN stays NaN."""
        xy = np.column_stack(from_wgs84(lon, lat, self.name)).clip(-FAR_M, FAR_M)
        xy[np.ravel(np.isnan(np.add(lon, lat)))] = np.nan
        return xy

    def inverse(self, xy: ArrayLike) -> tuple[Floats, Floats]:
        """Turn rows of x and y into WGS-84 longitudes and latitudes."""
        x, y = np.asarray(xy, np.float64).reshape(-1, 2).T
        return to_wgs84(x, y, self.name)


def _check_suits(name: str, lon: float, lat: float) -> None:
    import pyproj

    remedy = "Name a local projected CRS in metres, or remove crs to have one chosen."
    crs = crs_named(name) if name.startswith("EPSG:") else None
    if crs is None or not crs.is_projected or crs.axis_info[0].unit_conversion_factor != 1:
        raise InputError(f"crs: {name} does not measure in metres. {remedy}")
    step_m = 1000
    lons, lats, _ = pyproj.Geod(ellps="WGS84").fwd(
        [lon] * 3, [lat] * 3, [0, 0, 90], [0, step_m, step_m]
    )
    xy = Projection(name).forward(lons, lats)
    scales = np.linalg.norm(xy[1:] - xy[0], axis=1) / step_m
    if not (np.abs(scales - 1) <= SCALE_ERROR).all():
        raise InputError(
            f"crs: {name} distorts lengths in the study area by over {SCALE_ERROR:.0%}. {remedy}"
        )
