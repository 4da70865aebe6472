"""What passes between the halves of a study: observed, then measured, then published."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from commute.errors import Doubt


@dataclass(frozen=True)
class Measured:
    """The study's figures, small counts included. Private: no writer takes it."""

    # The counted people: the table of people, `home_x`, `home_y`, `work_x`, `work_y`
    # in projected metres, `home_zone` and `work_zone` (a row of `districts`, or -1 for outside),
    # `commutes`, and `km` (NaN unless both anchors were seen). Someone with no workplace away
    # from home has home as `work_x`, `work_y` and `work_zone`. With a census, also `weight`.
    people: pd.DataFrame
    # One row a zone, with the columns of `district_ratios.csv`.
    districts: pd.DataFrame
    # `kind` (residential or employment), `people`, `radius_m`, `district`, `lon`, `lat`.
    centres: pd.DataFrame
    # `from_km`, `to_km` (NaN for the last band), `commuters`.
    distance_bands: pd.DataFrame
    # The `people`, `city` and `clustering` sections of the summary.
    summary: dict[str, Any]
    doubts: list[Doubt] = field(default_factory=list)


@dataclass(frozen=True)
class Published:
    """A study after the privacy step, which alone makes one. A hidden figure is NA."""

    districts: pd.DataFrame
    # `district` (the key), `label` (the name to show) and WGS-84 polygons, row for row.
    zones: gpd.GeoDataFrame
    # `home_district`, `work_district`, `commuters`, `mean_km`.
    od: pd.DataFrame
    centres: gpd.GeoDataFrame
    distance_bands: pd.DataFrame
    # `layer` (home, work, peak, or an hour "00"-"23"), `people`, `size_m`, `per_km2`, and the
    # cell as a WGS-84 polygon. A large cell may lie under smaller ones, and then counts only
    # the people that they do not.
    grid: gpd.GeoDataFrame
    # The content of `summary.json`.
    summary: dict[str, Any]
    doubts: list[Doubt]
    people: pd.DataFrame | None = None
