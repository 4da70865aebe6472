"""Write a published study."""

from collections.abc import Iterable
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from commute.config.model import Tiles
from commute.findings import Published
from commute.outputs import names
from commute.outputs.folder import replace_outputs
from commute.outputs.formats import csv_bytes, geopackage_bytes, json_bytes
from commute.outputs.html.shapes import middles
from commute.outputs.html.site import render_pages

GIS_GRID_LAYERS = ("home", "work", "peak")


def write_study(
    published: Published, folder: Path, tiles: Tiles | None = None, inputs: Iterable[Path] = ()
) -> list[Path]:
    """Make every file, and only then put them in place. `inputs` are never removed or replaced."""
    tables = {
        names.DISTRICTS: published.districts,
        names.FLOWS: published.od,
        names.CENTRES: pd.DataFrame(published.centres.drop(columns="geometry")),
        names.PEOPLE: published.people,
    }
    source = {"source": "simulated"} if published.summary["simulated"] else {}
    files = {name: page.encode() for name, page in render_pages(published, tiles).items()}
    files |= {
        name: csv_bytes(table.assign(**source))
        for name, table in tables.items()
        if table is not None
    }
    files[names.LAYERS] = geopackage_bytes(
        {name: (layer.assign(**source), kind) for name, layer, kind in _layers(published)}
    )
    files[names.SUMMARY] = json_bytes(published.summary)
    return replace_outputs(Path(folder), files, inputs)


def _layers(published: Published) -> list[tuple[str, gpd.GeoDataFrame, str]]:
    outlines = published.zones.geometry
    zones = gpd.GeoDataFrame(published.districts, geometry=outlines.to_numpy(), crs=outlines.crs)
    return [
        ("zones", zones, "MultiPolygon"),
        ("centres", published.centres, "Point"),
        ("grid", published.grid[published.grid["layer"].isin(GIS_GRID_LAYERS)], "Polygon"),
        ("flows", _flow_lines(published.od, published.zones), "LineString"),
    ]


def _flow_lines(od: pd.DataFrame, zones: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """Draw each flow between two different zones, from the middle of one to that of the other."""
    keys = pd.Index(zones["district"])
    ends = np.column_stack([keys.get_indexer(od[f"{side}_district"]) for side in ("home", "work")])
    between = (ends >= 0).all(axis=1) & (ends[:, 0] != ends[:, 1])
    lines = shapely.linestrings(middles(zones.geometry)[ends[between]])
    return gpd.GeoDataFrame(od[between], geometry=lines, crs=zones.crs)
