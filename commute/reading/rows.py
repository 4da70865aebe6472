"""Read the rows of a table in which every row matters, so that a bad one stops the run."""

import numpy as np
import polars as pl

from commute.errors import InputError
from commute.geo.datum import to_wgs84
from commute.reading.values import to_numbers
from commute.support.arrays import Bools, Floats


def refuse(wrong: Bools | pl.Series, name: object, cause: str) -> None:
    """Stop at the first wrong row. `cause` goes on from "row 7 of the data"."""
    if (rows := np.asarray(wrong)).any():
        raise InputError(f"{name}: row {rows.argmax() + 1} of the data {cause}")


def as_written(x: pl.Series, y: pl.Series, name: object, prefix: str = "") -> Floats:
    """Give rows of two coordinates, NaN where both are empty, 0 or -1."""
    x, y = (c.replace(["-", "—"], None) if c.dtype == pl.String else c for c in (x, y))
    east, north = to_numbers(x).to_numpy(), to_numbers(y).to_numpy()
    empty = (x.is_null() & y.is_null()).to_numpy() | ((east == north) & np.isin(east, (0, -1)))
    refuse(
        ~empty & ~np.isfinite(east + north),
        name,
        f"has a {prefix}lon or {prefix}lat that is not a number. Give both, or leave both empty.",
    )
    points = np.column_stack([east, north])
    points[empty] = np.nan
    return points


def in_degrees(
    points: Floats, datum: str | None, name: object, key: str, prefix: str = ""
) -> Floats:
    """Convert rows of coordinates to WGS-84. `key` is the table's section in the config."""
    x, y = points.T
    lon, lat = to_wgs84(x, y, datum or "wgs84")
    wrong = ~np.isnan(x) & ~((np.abs(lon) <= 180) & (np.abs(lat) <= 90))
    if wrong.any():
        refuse(
            wrong & (np.abs(x) <= 90) & (np.abs(y) <= 180),
            name,
            "has a latitude beyond 90, so longitude and latitude look swapped. "
            f"Swap {prefix}lon and {prefix}lat under {key}.columns.",
        )
        refuse(
            wrong,
            name,
            f"has a {prefix}lon and {prefix}lat that are not on earth. For coordinates in metres, "
            f"set {key}.datum to their EPSG code. Remove any row of totals.",
        )
    return np.column_stack([lon, lat])
