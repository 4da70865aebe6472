"""Read coordinates as WGS-84 degrees."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from commute.errors import InputError
from commute.geo.datum import in_mainland_china, to_wgs84
from commute.reading.values import to_numbers

Degrees = NDArray[np.float64]

MAINLAND_SHARE = 0.2  # less is a border zone that the rough outline of the mainland clips


def _on_earth(lon: Degrees, lat: Degrees) -> NDArray[np.bool_]:
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def _is_given(lon: Degrees, lat: Degrees) -> NDArray[np.bool_]:
    """Operators write (0, 0) or (-1, -1) for an unknown position."""
    given: NDArray[np.bool_] = (lon != lat) | ((lon != 0) & (lon != -1))
    return given


def read_positions(x: pl.Series, y: pl.Series, datum: str) -> tuple[Degrees, Degrees]:
    """Convert coordinates. The longitude is NaN where they are unreadable, impossible or absent."""
    lon, lat = to_numbers(x).to_numpy(), to_numbers(y).to_numpy()
    valid = _is_given(lon, lat)
    if datum != "wgs84":
        valid &= np.isfinite(lon + lat) if datum.startswith("EPSG") else _on_earth(lon, lat)
        lon, lat = to_wgs84(np.where(valid, lon, 0), np.where(valid, lat, 0), datum)
    valid &= _on_earth(lon, lat)
    return lon if valid.all() else np.where(valid, lon, np.nan), lat


def check_positions(x: pl.Series, y: pl.Series, datum: str, name: object, section: str) -> None:
    """Stop when most coordinates are swapped, or are not degrees though the datum says so."""
    lon, lat = to_numbers(x).to_numpy(), to_numbers(y).to_numpy()
    given = np.isfinite(lon) & np.isfinite(lat) & _is_given(lon, lat)
    lon, lat = lon[given], lat[given]
    if datum.startswith("EPSG") or _on_earth(lon, lat).sum() >= len(lon) / 2:
        return
    if _on_earth(lat, lon).mean() > 0.5:
        raise InputError(
            f"{name}: most latitudes lie beyond 90, so longitude and latitude seem to be swapped. "
            f"Swap {section}.lon and {section}.lat."
        )
    raise InputError(
        f"{name}: the coordinates are not degrees. If they are projected, set records.datum to "
        f"their EPSG code. Otherwise check {section}.lon and {section}.lat."
    )


def needs_datum(lon: Degrees, lat: Degrees, weights: Degrees | None = None) -> bool:
    """Tell whether positions lie in mainland China, where no file shows its own datum."""
    weights = np.isfinite(lon + lat) * (1 if weights is None else weights)
    return bool(weights[in_mainland_china(lon, lat)].sum() > MAINLAND_SHARE * weights.sum())


def missing_datum(name: object, key: str) -> InputError:
    """Ask for the datum of a file that `needs_datum`. `key` is its place in the config."""
    return InputError(
        f"{name}: the positions lie in mainland China, where they are often offset by some 500 m, "
        f"whatever the file claims. Ask the supplier, and set {key}: gcj02 (from Amap, Tencent or "
        "DataV), bd09 (from Baidu), or wgs84 (from GPS, Tianditu, OpenStreetMap or a survey)."
    )
