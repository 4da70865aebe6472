"""Read a set of zones: one valid WGS-84 polygon for each name or code."""

from collections.abc import Iterator

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from commute.config.model import Districts
from commute.errors import Doubt, Gravity, InputError
from commute.geo.datum import WGS84
from commute.geo.polygons import Geometries, overlapping_share, polygons_of
from commute.geo.projection import Projection
from commute.geo.zones import Zones
from commute.reading.files.headers import Header
from commute.reading.finder import Finder
from commute.reading.zones import names as zone_names
from commute.reading.zones.crs import in_wgs84
from commute.reading.zones.layers import Layer
from commute.reading.zones.names import as_key, as_text, some
from commute.support import limits
from commute.support.arrays import Bools

MUCH_OVERLAP = 0.02  # of the zones' area; surveys that merely disagree on borders give less
INSIDE_SHARE = 0.5  # of a zone's area in larger zones; a sliver or an exclave gives less
OUTLINE_SHARE = 0.95  # of a zone's area in smaller ones, when it only outlines them


def read_zones(
    section: Districts, crs: str | None = None, *, key: str = "districts", may_overlap: bool = False
) -> tuple[Zones, list[Doubt]]:
    """Read the zones, sorted by key. Rows that share a key become one zone.

    `key` is the name of the section in the config, for messages.
    """
    layer = Layer(section.path, key, "Polygon", section.layer, section.encoding)
    table = layer.read()
    polygons = polygons_of(table.geometry.to_numpy())
    drawn = ~shapely.is_empty(polygons)
    if not drawn.any():
        raise layer.no_shapes()
    columns = pd.DataFrame(table.drop(columns=table.geometry.name)).rename(columns=str)
    columns = columns.loc[:, ~columns.columns.duplicated()]
    keys, labels = _keys_and_labels(columns, drawn, section, layer)
    if keys[drawn].nunique() > limits.ZONES:
        raise InputError(
            f"{layer}: holds over {limits.ZONES:,} zones, which is the limit. Cut the file down to "
            "the study area, or use larger zones."
        )

    polygons, doubts = in_wgs84(polygons[drawn], table.crs, section.datum, str(layer), key)
    merged = _merge(polygons_of(polygons), keys[drawn], labels[drawn])
    west, south, east, north = merged.bounds.to_numpy().T
    zones = Zones(merged, Projection.around(np.r_[west, east], np.r_[south, north], crs))
    if lost := set(keys[~drawn]) - set(keys[drawn]) - {""}:
        doubts.append(Doubt("lost_zones", values={"lost": some(lost), "section": key}))
    if not may_overlap:
        doubts += _overlaps(merged, layer)
    if section.code is None:
        doubts += _namesakes(columns[drawn], keys[drawn], key)
    return zones, doubts


def _keys_and_labels(
    columns: pd.DataFrame, drawn: Bools, section: Districts, layer: Layer
) -> tuple[pd.Series, pd.Series]:
    given = {"code": section.code, "name": section.name}
    finder = Finder(Header(tuple(columns)), layer, layer.key, given=given)
    code, named = (next((columns.columns[i] for i in finder.named(role)), None) for role in given)
    named = named or zone_names.guess_name_column(columns[drawn])
    if not (key_column := code or named):
        raise InputError(
            f"{layer}: cannot tell which column names the zones. Set {layer.key}.name. "
            f"The columns are: {', '.join(columns.columns[:40]) or 'none, so add one of names'}."
        )
    keys, labels = (as_text(columns[each]).map(as_key) for each in (key_column, named or code))
    if (blank := drawn & (keys == "")).any():
        raise InputError(
            f'{layer}: polygon {blank.argmax() + 1} has nothing in the column "{key_column}". '
            f"Fill it in or remove the polygon, or set {layer.key}.{'code' if code else 'name'} "
            "to another column."
        )
    if (keys + labels).str.contains("\ufffd").any():
        raise layer.wrong_encoding()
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


def _overlaps(zones: gpd.GeoDataFrame, layer: Layer) -> Iterator[Doubt]:
    """Stop at a zone inside larger ones, since it would take their people. Doubt other overlaps."""
    polygons, labels = zones.geometry.to_numpy(), zones["label"].to_numpy()
    middles = shapely.STRtree(shapely.point_on_surface(polygons))
    outer, inner = middles.query(polygons, predicate="intersects")
    rank = np.argsort(np.argsort(shapely.area(polygons), kind="stable"))
    outer, inner = np.compress(rank[inner] < rank[outer], [outer, inner], axis=1)

    def share_in(row: int, others: Geometries) -> float:
        shared = shapely.intersection(polygons[row], shapely.union_all(others))
        return float(shared.area / polygons[row].area)

    outlines = [
        row for row in set(outer) if share_in(row, polygons[inner[outer == row]]) > OUTLINE_SHARE
    ]
    hosts = np.setdiff1d(np.arange(len(zones)), outlines)
    for host, row in sorted(zip(outer, inner, strict=True)):
        if host not in outlines:
            larger = polygons[hosts[rank[hosts] > rank[row]]]
            if share_in(row, larger[shapely.intersects(polygons[row], larger)]) > INSIDE_SHARE:
                raise InputError(
                    f'{layer}: "{labels[row]}" lies inside "{labels[host]}", and would take people '
                    f"away from it. Move it to a file of its own under `areas`, which may overlap "
                    f'anything. If it is an enclave, cut it out of "{labels[host]}".'
                )
    if outlines:
        values = {"outlines": some(labels[outlines]), "section": layer.key}
        yield Doubt("outline_zones", Gravity.CAUTION, values)
    if (share := overlapping_share(polygons[hosts])) >= MUCH_OVERLAP:
        yield Doubt("overlapping_zones", values={"share": share, "section": layer.key})


def _namesakes(columns: pd.DataFrame, keys: pd.Series, key: str) -> Iterator[Doubt]:
    """Notice rows that were merged by name although their codes differ."""
    for column in zone_names.code_columns(columns) if keys.duplicated().any() else ():
        codes = as_text(columns[column]).groupby(keys).nunique()
        if merged := set(codes.index[codes > 1]):
            values = {"merged": some(merged), "column": column, "section": key}
            yield Doubt("merged_namesakes", values=values)
            return
