"""Commute distances. All are straight lines, and NaN where an anchor was never seen."""

import numpy as np
from numpy.typing import ArrayLike

from commute.support.arrays import Floats, by_parts

EQUATOR_RADIUS_KM = 6378.137  # of WGS-84
ECCENTRICITY_2 = 0.00669437999014
NEAR_KM = 5
RADIUS_SHARE = 0.9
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


def within(km: Floats, limit_km: float) -> Floats:
    """Give 1 for a distance up to the limit, 0 for a longer one, and NaN for an unknown one.

    >>> within(np.array([1, 5, 5.1, np.nan]), 5).tolist()
    [1.0, 1.0, 0.0, nan]
    """
    return np.where(np.isnan(km), np.nan, km <= limit_km)


def radius_km(xy: Floats, weight: Floats) -> float:
    """Give the long semi-axis of the ellipse that covers 90% of some positions, in metres.

    The ellipse has the centre and the shape of their mean and covariance.

    >>> cross = np.array([[-9000.0, 0], [9000, 0], [0, -2000], [0, 2000]])
    >>> round(radius_km(cross, np.ones(4)), 3)
    9.0
    """
    offsets = xy - np.average(xy, axis=0, weights=weight)
    del xy
    covariance = (offsets.T * weight) @ offsets / weight.sum()
    inverse = np.linalg.pinv(covariance, rtol=1e-9, hermitian=True)
    squares = by_parts(lambda part: ((part @ inverse) * part).sum(axis=1), offsets)
    del offsets
    reach = np.quantile(squares, RADIUS_SHARE, weights=weight, method="inverted_cdf")
    return float(np.sqrt(reach * np.linalg.eigvalsh(covariance)[-1]) / 1000)
