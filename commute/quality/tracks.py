"""What the checks ask of tracks: whose a row is, where it lies, and how far from another."""

import numpy as np
from numpy.typing import NDArray

from commute.reading.records.rows import MICRODEGREES, Tracks
from commute.support.arrays import Floats, Ints

MICRODEGREE_M = 0.111195


def person_of(tracks: Tracks, rows: Ints) -> Ints:
    """Give the number of the person whom each row belongs to."""
    return np.searchsorted(tracks.starts, rows, side="right") - 1


def position_of(tracks: Tracks, rows: Ints | slice) -> Ints:
    """Give each row's exact position as one number."""
    return np.asarray((tracks.lon[rows].astype(np.int64) << 32) + tracks.lat[rows])


def apart_m(tracks: Tracks, a: Ints | slice, b: Ints | slice) -> NDArray[np.float32]:
    """Give the distances between pairs of rows."""
    lat = tracks.lat[a]
    east = (tracks.lon[a] - tracks.lon[b]).astype(np.float32)
    east *= np.cos(lat.astype(np.float32) * np.float32(np.pi / 180 / MICRODEGREES))
    north = (lat - tracks.lat[b]).astype(np.float32)
    return np.asarray(np.sqrt(east * east + north * north) * MICRODEGREE_M, np.float32)


def square_of(lon: NDArray[np.int32], lat: NDArray[np.int32], size_m: float) -> Ints:
    """Number the squares of a fixed grid of degrees, which are `size_m` from south to north."""
    size = round(size_m / MICRODEGREE_M)
    return np.asarray(((lon // size).astype(np.int64) << 32) + lat // size)


def east_scale(lat: NDArray[np.int32]) -> Floats:
    """Give the length of a degree of longitude at each latitude, in degrees of latitude."""
    return np.asarray(np.cos(np.radians(lat / MICRODEGREES)))
