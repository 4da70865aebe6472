"""Turn a study's private figures into the only form that pages, files and the API are given."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import geopandas as gpd
import pandas as pd

from commute.clustering.join import Joined
from commute.columns import DOUBTS_ABOUT_PEOPLE
from commute.config.model import Privacy
from commute.errors import Doubt
from commute.geo.datum import WGS84
from commute.geo.geography import DISTRICTS
from commute.indicators.derived import Limits
from commute.indicators.doubts import doubts_about
from commute.indicators.measure import Measured, MeasuredZones
from commute.indicators.placing import Located
from commute.people.observed import Observed
from commute.privacy import summary as sections
from commute.privacy.grid import make_grid
from commute.privacy.individuals import list_people
from commute.privacy.noise import Noise
from commute.privacy.protect import rough_share
from commute.privacy.published import Level, Published
from commute.privacy.release import release
from commute.wording.words import Words


class Findings(NamedTuple):
    """All that the stages found. It is private."""

    observed: Observed
    located: Located
    joined: Joined
    measured: Measured
    stations: pd.DataFrame | None
    doubts: Sequence[Doubt]


def publish(
    found: Findings, noise: Noise, privacy: Privacy, limits: Limits, about: dict[str, Any]
) -> Published:
    """Protect every figure about people. `about` heads the summary, and names its language."""
    observed, located, joined, measured, stations, _ = found

    def level(zones: MeasuredZones) -> Level:
        table, flows = (release(each, noise, limits) for each in (zones.table, zones.flows))
        return Level(table, zones.zones.table, flows)

    levels = {name: level(zones) for name, zones in measured.levels.items()}
    districts = levels.pop(DISTRICTS)
    tables = {name: release(table, noise, limits) for name, table in measured.tables.items()}
    zones, weighted = located.districts.zones, "expanded_ratio" in districts.table
    grid = make_grid(located.people, observed.presence, zones.projection, noise, weighted=weighted)
    people = sections.people_section(observed.people, located, noise)
    summary = {**about, **sections.records_sections(observed.summary, noise), "people": people}
    for name, table in measured.sections.items():
        [row] = release(table, noise, limits).to_dict("records")
        summary[name] = {key: sections.plain(value) for key, value in row.items()}
    summary["clustering"] = sections.clustering_section(
        joined, located.people, districts.table, limits, noise
    )
    summary["privacy"] = privacy.model_dump() | sections.withheld_shares(
        people, districts.table, districts.od, grid
    )
    doubts = [*found.doubts, *doubts_about(districts.table, summary, limits, is_grid=zones.is_grid)]
    doubts = [_rounded(doubt, people["counted"] or 1, noise) for doubt in doubts]
    doubts.sort(key=lambda doubt: -doubt.gravity)
    say = Words(about["language"], noun="grid" if zones.is_grid else "district")
    summary["doubts"] = list(map(say.doubt, doubts))
    summary["doubt_details"] = [asdict(doubt) | {"gravity": int(doubt.gravity)} for doubt in doubts]
    return Published(
        *districts,
        centres=_with_points(tables.pop("centres")),
        grid=grid,
        summary=summary,
        doubts=doubts,
        levels=levels,
        areas=level(measured.areas) if measured.areas else None,
        core=located.core.zones if located.core else None,
        stations=None if stations is None else _with_points(stations),
        people=list_people(observed, privacy.people),
        **tables,
    )


def _rounded(doubt: Doubt, people: float, noise: Noise) -> Doubt:
    """Keep two digits of each share, and fewer where they would give the people behind it."""
    values = {
        name: float(f"{value:.2g}") if isinstance(value, float) and value < 1 else value
        for name, value in doubt.values.items()
    }
    if noise.is_on and doubt.key in DOUBTS_ABOUT_PEOPLE:
        values["share"] = rough_share(doubt.values["share"], people)
    return replace(doubt, values=values)


def _with_points(table: pd.DataFrame) -> gpd.GeoDataFrame:
    return gpd.GeoDataFrame(
        table, geometry=gpd.points_from_xy(table["lon"], table["lat"]), crs=WGS84
    )
