"""A study as pages, files and the Python API are given it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from commute.errors import Doubt


class Level(NamedTuple):
    """Some zones: their indicators, their outlines row for row, and their flows."""

    table: pd.DataFrame
    # `district` (the key), `label` (the name to show) and WGS-84 polygons.
    zones: gpd.GeoDataFrame
    od: pd.DataFrame


@dataclass(frozen=True)
class Published:
    """A study after the privacy step. A hidden figure is NA. `commute.columns` has the columns."""

    # The first level, as in `Level`.
    districts: pd.DataFrame
    zones: gpd.GeoDataFrame
    od: pd.DataFrame
    centres: gpd.GeoDataFrame
    # The map's squares as WGS-84 polygons, by `layer`: home, work, jobs, unserved, peak, or an
    # hour "00"-"23". A large square may lie under smaller ones, and then counts only the people
    # that they do not.
    grid: gpd.GeoDataFrame
    # The content of `summary.json`.
    summary: dict[str, Any]
    doubts: list[Doubt]  # the gravest first
    levels: dict[str, Level] = field(default_factory=dict)
    areas: Level | None = None  # whose `od` is the table of `area_flows.csv`
    core: gpd.GeoDataFrame | None = None  # its districts and areas
    stations: gpd.GeoDataFrame | None = None  # `name`, `line`, `planned` and a point
    lines: pd.DataFrame | None = None
    centre_flows: pd.DataFrame | None = None  # where each employment centre's workers live
    distance_bands: pd.DataFrame | None = None
    time_bands: pd.DataFrame | None = None
    departures: pd.DataFrame | None = None
    people: pd.DataFrame | None = None
