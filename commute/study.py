"""The result of a study, as the Python API gives it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commute.outputs.names import SUMMARY

if TYPE_CHECKING:
    import folium
    import geopandas as gpd
    import pandas as pd

    from commute.config.model import Tiles
    from commute.privacy.published import Level, Published


@dataclass(frozen=True, repr=False)
class Study:
    """A finished study. It holds only what has passed the privacy step; a hidden figure is NA."""

    published: Published
    output: Path
    tiles: Tiles | None = None
    inputs: tuple[Path, ...] = ()
    keep: Path | None = None

    @property
    def districts(self) -> pd.DataFrame:
        """The table of `district_ratios.csv`."""
        return self.published.districts

    @property
    def zones(self) -> gpd.GeoDataFrame:
        """The outlines of the districts, row for row."""
        return self.published.zones

    @property
    def od(self) -> pd.DataFrame:
        """The flows of `od.csv`."""
        return self.published.od

    @property
    def centres(self) -> gpd.GeoDataFrame:
        """The residential and employment centres."""
        return self.published.centres

    @property
    def levels(self) -> dict[str, Level]:
        """Each further level's `table`, `zones` and `od`, by its name."""
        return self.published.levels

    @property
    def areas(self) -> pd.DataFrame | None:
        """The table of `areas.csv`, or None without `areas`."""
        return self.published.areas.table if self.published.areas else None

    @property
    def area_flows(self) -> pd.DataFrame | None:
        """The table of `area_flows.csv`, or None without `areas`."""
        return self.published.areas.od if self.published.areas else None

    @property
    def summary(self) -> dict[str, Any]:
        """The content of `summary.json`."""
        return self.published.summary

    @property
    def people(self) -> pd.DataFrame | None:
        """The table of `people.csv`, or None unless `privacy.people` asks for it."""
        return self.published.people

    @cached_property
    def maps(self) -> dict[str, folium.Map]:
        """The folium maps, by name."""
        from commute.outputs.html.site import make_maps

        return make_maps(self.published, self.tiles)

    def write(self, folder: str | os.PathLike[str] | None = None) -> list[Path]:
        """Write every output to a folder, by default the config's, and give the paths."""
        from commute.outputs.files import write_study
        from commute.outputs.folder import check_private_apart

        target = Path(folder or self.output).expanduser()
        if self.keep:
            check_private_apart(self.keep, target)
        return write_study(self.published, target, self.tiles, self.inputs)

    def __repr__(self) -> str:
        simulated = " (simulated data)" if self.summary["simulated"] else ""
        return f"<Study of {len(self.districts)} districts{simulated}>"

    def _repr_html_(self) -> str:
        from commute.outputs.html.site import notebook_html

        return notebook_html(self.published, self.tiles)


def read_study(output: str | os.PathLike[str]) -> Study:
    """Open a study from its output folder. It has every table, and every map but the hourly one."""
    from commute.outputs.stored import read_published

    folder = Path(output).expanduser()
    return Study(read_published(folder, people=True), folder, inputs=(folder / SUMMARY,))
