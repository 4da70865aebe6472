"""Turn a study's private figures into the only form that pages, files and the API are given."""

from collections.abc import Sequence
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from commute.config.model import Privacy
from commute.errors import Doubt
from commute.findings import Measured, Published
from commute.geo.datum import WGS84
from commute.geo.zones import Zones
from commute.people.observed import Observed
from commute.privacy.expanded import round_expanded
from commute.privacy.grid import make_grid
from commute.privacy.individuals import list_people
from commute.privacy.ledger import count_people
from commute.privacy.summary import (
    city_section,
    clustering_section,
    hidden_shares,
    without_small_days,
)
from commute.privacy.suppress import suppress
from commute.privacy.tables import district_table, flow_table, merge_bands
from commute.wording.words import Words


def publish(
    observed: Observed,
    measured: Measured,
    zones: Zones,
    privacy: Privacy,
    about: dict[str, Any],
    doubts: Sequence[Doubt],
) -> Published:
    """Hide what describes fewer than `privacy.min_count` people. `about` heads the summary."""
    people, min_count = measured.people, privacy.min_count
    home, work, commutes = (people[n].to_numpy() for n in ("home_zone", "work_zone", "commutes"))
    ledger = count_people(home.astype(np.int64), work.astype(np.int64), commutes, len(zones))
    hidden = suppress(ledger, min_count)
    limits = about["settings"]["balance"]
    districts = round_expanded(measured.districts, people, ledger, hidden, limits)
    districts = district_table(districts, people, ledger, hidden, min_count)
    grid = make_grid(people, observed.presence, zones.projection, min_count)
    summary = {
        **about,
        **without_small_days(observed.summary, min_count),
        "people": measured.summary["people"],
        "city": city_section(measured.summary["city"], people["km"], ledger, hidden, min_count),
        "clustering": clustering_section(measured.summary["clustering"], districts),
        "privacy": privacy.model_dump() | hidden_shares(ledger, hidden, people, grid),
        "doubts": [Words(about["language"]).doubt(doubt) for doubt in doubts],
    }
    return Published(
        districts=districts,
        zones=zones.table,
        od=flow_table(zones.table["district"], people, ledger, hidden, min_count),
        centres=_centres(measured.centres, min_count),
        distance_bands=merge_bands(measured.distance_bands, min_count),
        grid=grid,
        summary=summary,
        doubts=list(doubts),
        people=list_people(observed, privacy.people),
    )


def _centres(centres: pd.DataFrame, min_count: int) -> gpd.GeoDataFrame:
    shown = centres[centres["people"] >= min_count].reset_index(drop=True)
    points = gpd.points_from_xy(shown["lon"], shown["lat"])
    return gpd.GeoDataFrame(shown, geometry=points, crs=WGS84)
