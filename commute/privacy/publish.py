"""Turn a study's private figures into the only form that pages, files and the API are given."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from commute.config import Privacy
from commute.errors import Doubt
from commute.findings import Measured, Observed, Published
from commute.geo.datum import WGS84
from commute.geo.zones import Zones
from commute.privacy.expanded import round_expanded
from commute.privacy.grid import make_grid
from commute.privacy.individuals import list_people
from commute.privacy.ledger import HOME, WORK, count_people
from commute.privacy.suppress import suppress
from commute.privacy.tables import NEAR_KM, district_table, flow_table, hides_share, merge_bands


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
    unseen = hidden[ledger.person_entry]
    districts = round_expanded(measured.districts, people, unseen, about["settings"]["balance"])
    districts = district_table(districts, people, ledger, hidden, min_count)
    grid = make_grid(people, observed.presence, zones.projection, min_count)
    mapped = grid.loc[grid["layer"] == "home", "people"].sum()
    in_hidden_count = hidden[ledger.of[HOME][home]] | hidden[ledger.of[WORK][work]]
    summary = {
        **about,
        **_without_small_days(observed.summary, min_count),
        **measured.summary,
        "city": _city(measured.summary["city"], people["km"].dropna(), min_count),
        "clustering": _clustering(measured.summary["clustering"], districts),
        "privacy": {
            "min_count": min_count,
            "people": privacy.people,
            "hidden_share": _share(in_hidden_count.sum(), len(people)),
            "pooled_share": _share(unseen[commutes].sum(), commutes.sum()),
            "unmapped_share": _share(people["home_x"].count() - mapped, len(people)),
        },
        "doubts": [asdict(doubt)[about["language"]] for doubt in doubts],
    }
    pseudonymous = privacy.people == "pseudonyms"
    return Published(
        districts=districts,
        zones=zones.table,
        od=flow_table(zones.table["district"], people, ledger, hidden, min_count),
        centres=_centres(measured.centres, min_count),
        distance_bands=merge_bands(measured.distance_bands, min_count),
        grid=grid,
        summary=summary,
        doubts=list(doubts),
        people=None
        if privacy.people == "none"
        else list_people(observed, pseudonymous=pseudonymous),
    )


def _share(part: int, whole: int) -> float:
    """Give a share in whole per cents, rounded up: more digits would spell out the count."""
    return float(-(-100 * part // whole) / 100) if whole else 0.0


def _centres(centres: pd.DataFrame, min_count: int) -> gpd.GeoDataFrame:
    shown = centres[centres["people"] >= min_count].reset_index(drop=True)
    points = gpd.points_from_xy(shown["lon"], shown["lat"])
    return gpd.GeoDataFrame(shown, geometry=points, crs=WGS84)


def _without_small_days(sections: dict[str, Any], min_count: int) -> dict[str, Any]:
    if "quality" not in sections:
        return sections
    days = [
        day | {"people": None} if 0 < day["people"] < min_count else day
        for day in sections["quality"]["days"]
    ]
    return sections | {"quality": sections["quality"] | {"days": days}}


def _city(city: dict[str, Any], km: pd.Series, min_count: int) -> dict[str, Any]:
    """Keep the city's tallies, and empty the means and shares of too few people."""
    if len(km) < min_count:
        return {name: value if name.endswith("commuters") else None for name, value in city.items()}
    if hides_share(np.array((km <= NEAR_KM).sum()), np.array(len(km)), min_count):
        return city | {"share_within_5km": None}
    return city


def _clustering(clustering: dict[str, Any], districts: pd.DataFrame) -> dict[str, Any]:
    """Measure the gap from the direct count on the shown ratios alone."""
    gap = (districts["ratio"] - districts["ratio_direct"]).abs().max()
    return clustering | {"largest_ratio_gap": None if pd.isna(gap) else float(gap)}
