"""Read the districts: one valid WGS-84 polygon for each name or code."""

from collections.abc import Iterator
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from commute.config.model import Districts, is_frame
from commute.errors import Doubt, InputError
from commute.geo.datum import WGS84
from commute.geo.polygons import Geometries, overlapping_share, polygons_of
from commute.geo.projection import Projection
from commute.geo.zones import Zones
from commute.reading.files.whole import label
from commute.reading.zones import names as zone_names
from commute.reading.zones.crs import in_wgs84
from commute.reading.zones.layers import no_polygons, read_polygon_file
from commute.reading.zones.names import as_key, as_text
from commute.support import limits

MUCH_OVERLAP = 0.02  # of the zones' area; surveys that merely disagree on borders give less


def read_zones(districts: Districts, crs: str | None = None) -> tuple[Zones, list[Doubt]]:
    """Read the zones, sorted by key. Rows that share a key become one zone."""
    name, table = label(districts.path), _rows(districts)
    polygons = polygons_of(table.geometry.to_numpy())
    drawn = ~shapely.is_empty(polygons)
    if not drawn.any():
        raise no_polygons(name)
    columns = pd.DataFrame(table.drop(columns=table.geometry.name)).rename(columns=str)
    keys, labels = _keys_and_labels(columns, drawn, districts, name)
    if keys[drawn].nunique() > limits.ZONES:
        raise _too_many(name)

    polygons = polygons_of(in_wgs84(polygons[drawn], table.crs, districts.datum, name))
    merged = _merge(polygons, keys[drawn], labels[drawn])
    west, south, east, north = merged.bounds.to_numpy().T
    zones = Zones(merged, Projection.around(np.r_[west, east], np.r_[south, north], crs))
    doubts = [*_lost_zones(keys, drawn), *_overlaps(zones)]
    if districts.code is None:
        doubts += _namesakes(columns[drawn], keys[drawn])
    return zones, doubts


def _rows(districts: Districts) -> gpd.GeoDataFrame:
    source: Any = districts.path
    if not is_frame(source):
        source = read_polygon_file(source, districts.layer, districts.encoding)
    if not isinstance(source, gpd.GeoDataFrame) or source.active_geometry_name not in source:
        raise no_polygons(label(districts.path))
    if len(source) > limits.ZONE_ROWS:
        raise _too_many(label(districts.path))
    named_index = any(name and name not in source for name in source.index.names)
    return source.reset_index(drop=not named_index)


def _too_many(name: str) -> InputError:
    return InputError(
        f"{name}: holds over {limits.ZONES:,} zones or {limits.ZONE_ROWS:,} rows, which is the "
        "limit. Cut the file down to the study area, or use larger zones."
    )


def _keys_and_labels(
    columns: pd.DataFrame, drawn: np.typing.NDArray[np.bool_], districts: Districts, name: str
) -> tuple[pd.Series, pd.Series]:
    code = districts.code and zone_names.find_column(
        columns, districts.code, "districts.code", name
    )
    if districts.name:
        named: str | None = zone_names.find_column(columns, districts.name, "districts.name", name)
    else:
        named = zone_names.guess_name_column(columns[drawn])
    if not (key_column := code or named):
        raise zone_names.unnamed(columns, name)
    keys = as_text(columns[key_column]).map(as_key)
    if (blank := drawn & (keys == "")).any():
        raise InputError(
            f'{name}: polygon {blank.argmax() + 1} has nothing in the column "{key_column}". '
            f"Fill it in or remove the polygon, or set districts.{'code' if code else 'name'} "
            "to another column."
        )
    labels = as_text(columns[named or key_column]).map(as_key)
    return keys, labels.where(labels != "", keys)


def _merge(polygons: Geometries, keys: pd.Series, labels: pd.Series) -> gpd.GeoDataFrame:
    rows, names = keys.groupby(keys.to_numpy()).indices, labels.tolist()
    order = sorted(rows, key=zone_names.natural_order)
    parts = (polygons[rows[key]] for key in order)
    return gpd.GeoDataFrame(
        {"district": order, "label": [min(names[row] for row in rows[key]) for key in order]},
        geometry=[part[0] if len(part) == 1 else shapely.union_all(part) for part in parts],
        crs=WGS84,
    )


def _some(names: set[str]) -> str:
    return ", ".join(sorted(names)[:5]) + (", …" if len(names) > 5 else "")


def _lost_zones(keys: pd.Series, drawn: np.typing.NDArray[np.bool_]) -> Iterator[Doubt]:
    if lost := set(keys[~drawn]) - set(keys[drawn]) - {""}:
        yield Doubt("lost_zones", values={"lost": _some(lost)})


def _overlaps(zones: Zones) -> Iterator[Doubt]:
    if (share := overlapping_share(zones.table.geometry.to_numpy())) >= MUCH_OVERLAP:
        yield Doubt("overlapping_zones", values={"share": share})


def _namesakes(columns: pd.DataFrame, keys: pd.Series) -> Iterator[Doubt]:
    """Notice rows that were merged by name although their codes differ."""
    for column in zone_names.code_columns(columns) if keys.duplicated().any() else ():
        codes = as_text(columns[column]).groupby(keys).nunique()
        if merged := set(codes.index[codes > 1]):
            yield Doubt("merged_namesakes", values={"merged": _some(merged), "column": column})
            return
