"""Write a published study."""

from collections.abc import Iterable
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from commute.config.model import Tiles
from commute.outputs import names
from commute.outputs.content.extent import middles
from commute.outputs.folder import replace_outputs
from commute.outputs.formats import csv_bytes, geopackage_bytes, json_bytes
from commute.outputs.html.site import render_pages
from commute.privacy.published import Published

GIS_GRID_LAYERS = ("home", "work", "jobs", "unserved", "peak")


def write_study(
    published: Published, folder: Path, tiles: Tiles | None = None, inputs: Iterable[Path] = ()
) -> list[Path]:
    """Make every file, and only then put them in place. `inputs` are never removed or replaced."""
    pages = {name: page.encode() for name, page in render_pages(published, tiles).items()}
    return replace_outputs(Path(folder), pages | data_files(published), inputs)


def data_files(published: Published) -> dict[str, bytes]:
    """Give the tables, the layers and the summary, by their paths in the folder."""
    tables = {
        names.DISTRICTS: published.districts,
        names.FLOWS: published.od,
        names.CENTRES: pd.DataFrame(published.centres.drop(columns="geometry")),
        names.PEOPLE: published.people,
        **{name: getattr(published, field) for field, name in names.TABLES.items()},
    }
    for name, level in published.levels.items():
        tables |= zip(names.of_level(name), (level.table, level.od), strict=True)
    if published.areas:
        tables |= {names.AREAS: published.areas.table, names.AREA_FLOWS: published.areas.od}
    source = {"source": "simulated"} if published.summary["simulated"] else {}
    files = {
        name: csv_bytes(table.assign(**source))
        for name, table in tables.items()
        if table is not None
    }
    files[names.LAYERS] = geopackage_bytes(
        {name: (layer.assign(**source), kind) for name, layer, kind in _layers(published)}
    )
    files[names.SUMMARY] = json_bytes(published.summary)
    return files


def _layers(published: Published) -> list[tuple[str, gpd.GeoDataFrame, str]]:
    layers = [
        ("zones", _with_outlines(published.districts, published.zones), "MultiPolygon"),
        ("centres", published.centres, "Point"),
        ("grid", published.grid[published.grid["layer"].isin(GIS_GRID_LAYERS)], "Polygon"),
        ("flows", _flow_lines(published.od, published.zones), "LineString"),
    ]
    for name, level in published.levels.items():
        layers.append((f"zones_{name}", _with_outlines(level.table, level.zones), "MultiPolygon"))
        layers.append((f"flows_{name}", _flow_lines(level.od, level.zones), "LineString"))
    if areas := published.areas:
        layers.append(("areas", _with_outlines(areas.table, areas.zones), "MultiPolygon"))
    if published.core is not None:
        layers.append(("core", published.core.rename(columns={"label": "name"}), "MultiPolygon"))
    if published.stations is not None:
        layers.append(("stations", published.stations, "Point"))
    return layers


def _with_outlines(table: pd.DataFrame, zones: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    return gpd.GeoDataFrame(table, geometry=zones.geometry.to_numpy(), crs=zones.crs)


def _flow_lines(od: pd.DataFrame, zones: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """Draw each flow between two different zones, from the middle of one to that of the other."""
    keys = pd.Index(zones["district"])
    ends = np.column_stack([keys.get_indexer(od[f"{side}_district"]) for side in ("home", "work")])
    between = (ends >= 0).all(axis=1) & (ends[:, 0] != ends[:, 1])
    lines = shapely.linestrings(middles(zones.geometry)[ends[between]])
    return gpd.GeoDataFrame(od[between], geometry=lines, crs=zones.crs)
