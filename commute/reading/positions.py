"""Read coordinates as WGS-84 degrees."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from commute.errors import InputError
from commute.geo.datum import in_mainland_china, to_wgs84
from commute.reading.values import distinct, to_numbers, to_text

Degrees = NDArray[np.float64]

MAINLAND_SHARE = 0.2  # less is a border zone that the rough outline of the mainland clips


def _on_earth(lon: Degrees, lat: Degrees) -> NDArray[np.bool_]:
    return (np.abs(lon) <= 180) & (np.abs(lat) <= 90)


def _is_given(lon: Degrees, lat: Degrees) -> NDArray[np.bool_]:
    """Operators write (0, 0) or (-1, -1) for an unknown position."""
    given: NDArray[np.bool_] = (lon != lat) | ((lon != 0) & (lon != -1))
    return given


def coordinates(columns: Sequence[pl.Series]) -> tuple[pl.Series, pl.Series]:
    """Give the x and the y of two columns, or of one that holds both.

    That one may hold geohashes, pairs such as `120.1,30.2`, or shapes as WKT or WKB. An area
    stands for its middle.

    >>> x, y = coordinates([pl.Series(["POINT (120 30)", "120.5, 30.5", "s000", "nowhere"])])
    >>> x.round(2).to_list(), y.round(2).to_list()
    ([120.0, 120.5, 0.18, nan], [30.0, 30.5, 0.09, nan])
    """
    if len(columns) == 2:
        return to_numbers(columns[0]), to_numbers(columns[1])
    values, at = distinct(columns[0])
    if values.dtype == pl.Binary and values.bin.contains(b"\0").any():
        values = values.bin.encode("hex")
    text, found = to_text(values).fill_null(""), np.full((2, len(values)), np.nan)
    for pattern, read in _FORMS.items():
        if (fits := text.str.contains(pattern)).any():
            found[:, fits.to_numpy()] = read(text.filter(fits))
    return pl.Series(found[0, at]), pl.Series(found[1, at])


def holds_positions(values: pl.Series, header: str) -> bool:
    """Tell a column that holds both coordinates. Many a code looks like a geohash."""
    text = to_text(values.drop_nulls().head(100))
    return (
        "geohash" in header.lower() or text.str.contains(f"{SHAPES}|{_PAIR}").sum() > len(text) / 2
    )


def _of_geohashes(text: pl.Series) -> tuple[Degrees, Degrees]:
    """Each letter holds 5 bits, which by turns halve the range of longitude and of latitude."""
    letters = text.str.to_lowercase().to_numpy().astype("S12").view(np.uint8).reshape(-1, 12)
    digits = np.searchsorted(np.frombuffer(_GEOHASH.encode(), np.uint8), letters)
    middle = np.zeros((2, len(text)))
    for bit in range(5 * int(letters.any(axis=0).sum())):
        side = (digits[:, bit // 5] >> 4 - bit % 5 & 1) - 0.5
        middle[bit % 2] += side * (letters[:, bit // 5] > 0) * 180 / 2 ** ((bit + 1) // 2)
    return middle[0], middle[1]


def _of_pairs(text: pl.Series) -> tuple[Degrees, Degrees]:
    x, y = (text.str.extract(_PAIR, group).cast(pl.Float64).to_numpy() for group in (1, 2))
    return x, y


def _of_shapes(read: Any, text: pl.Series) -> tuple[Degrees, Degrees]:
    shapes = read(text.str.replace(r"^SRID=\d+;", "").to_numpy(), on_invalid="ignore")
    x, y, _, _ = shapely.bounds(shapely.centroid(shapes)).T  # NaN for an empty shape
    return x, y


SHAPES = r"(?i)^(SRID=\d+;)?(MULTI)?(POINT|POLYGON) ?Z? ?\("
_GEOHASH = "0123456789bcdefghjkmnpqrstuvwxyz"
_PAIR = r"^[(\[]?(-?[0-9]+\.[0-9]+)\s*[,;_ ]\s*(-?[0-9]+\.[0-9]+)[)\]]?$"
_FORMS: dict[str, Callable[[pl.Series], tuple[Degrees, Degrees]]] = {
    f"^[{_GEOHASH}{_GEOHASH.upper()}]{{4,12}}$": _of_geohashes,
    _PAIR: _of_pairs,
    SHAPES: partial(_of_shapes, shapely.from_wkt),
    r"^0[01]([0-9a-fA-F]{2}){20,}$": partial(_of_shapes, shapely.from_wkb),
}


def read_positions(x: pl.Series, y: pl.Series, datum: str) -> tuple[Degrees, Degrees]:
    """Convert coordinates. The longitude is NaN where they are unreadable, impossible or absent."""
    lon, lat = to_numbers(x).to_numpy(), to_numbers(y).to_numpy()
    valid = _is_given(lon, lat) if (lon == lat).any() else np.ones(len(lon), bool)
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
