"""Commute distances. All are straight lines, and NaN where an anchor was never seen."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from commute.support.arrays import Floats

EQUATOR_RADIUS_KM = 6378.137  # of WGS-84
ECCENTRICITY_2 = 0.00669437999014
NEAR_KM = 5
BAND_EDGES_KM = (0, 1, 2, 3, 5, 7.5, 10, 15, 20, 30)
# About a millimetre. Multiples of a power of two add up exactly, and so alike in any order.
STEP_KM = 2.0**-20


def earth_xyz_km(lon: ArrayLike, lat: ArrayLike) -> Floats:
    """Place WGS-84 positions in space, as rows of x, y and z from the earth's centre."""
    east, north = np.radians(np.asarray(lon)), np.radians(np.asarray(lat))
    height = np.sin(north)
    radius = EQUATOR_RADIUS_KM / np.sqrt(1 - ECCENTRICITY_2 * height**2)
    ring = radius * np.cos(north)
    return np.column_stack(
        [ring * np.cos(east), ring * np.sin(east), radius * (1 - ECCENTRICITY_2) * height]
    )


def straight_km(
    home_lon: ArrayLike, home_lat: ArrayLike, work_lon: ArrayLike, work_lat: ArrayLike
) -> Floats:
    """Give |home - work| in space. Up to 100 km it is within about a metre of the geodesic.

    >>> straight_km([120.0], [30.0], [120.0], [30.1]).round(3).tolist()
    [11.085]
    """
    gap = earth_xyz_km(home_lon, home_lat) - earth_xyz_km(work_lon, work_lat)
    return np.asarray(np.round(np.linalg.norm(gap, axis=1) / STEP_KM) * STEP_KM)


def distance_bands(km: ArrayLike) -> pd.DataFrame:
    """Count the commuters with from_km < distance <= to_km. The first band includes zero.

    >>> distance_bands([0.4, 1, 5, 80]).query("commuters > 0")
       from_km  to_km  commuters
    0      0.0    1.0          2
    3      3.0    5.0          1
    9     30.0    NaN          1
    """
    km = np.asarray(km, np.float64)
    band = np.searchsorted(BAND_EDGES_KM[1:], km[~np.isnan(km)])
    return pd.DataFrame(
        {
            "from_km": BAND_EDGES_KM,
            "to_km": [*BAND_EDGES_KM[1:], np.nan],
            "commuters": np.bincount(band, minlength=len(BAND_EDGES_KM)),
        }
    )
