"""From each person's anchors to all of a study's figures."""

from typing import Any

import numpy as np
import pandas as pd

from commute.clustering.join import Joined, join_improved
from commute.clustering.paper import join_paper
from commute.columns import CITY, ZONE
from commute.findings import Measured
from commute.geo.zones import LEAST_SHARE_INSIDE, Zones, check_overlap, nearly_all_outside
from commute.indicators.derived import Limits
from commute.indicators.distance import distance_bands
from commute.indicators.doubts import doubts_about
from commute.indicators.expansion import expansion_weights
from commute.indicators.figures import Table, figures_of
from commute.indicators.flows import count_by_zone
from commute.indicators.minimum import min_commute
from commute.indicators.placing import place_people
from commute.indicators.ratio import balance as flag
from commute.indicators.sets import Sets
from commute.people.observed import Observed
from commute.people.table import EXCLUDED, OUTSIDE, Status
from commute.privacy.release import release
from commute.support.arrays import Floats

_ZONES = ("home_zone", "work_zone", "commutes")


def measure(
    observed: Observed,
    zones: Zones,
    *,
    method: str = "improved",
    balance: Limits = (0.8, 1.2),
    residents: Floats | None = None,
) -> Measured:
    """Place people in zones, cluster their anchors, and work out every indicator."""
    people = place_people(observed.people, zones)
    share_outside = _share_outside(people, zones)
    if residents is not None:
        weights = expansion_weights(count_by_zone(people["home_zone"], len(zones)), residents)
        people["weight"] = weights[people["home_zone"]]
    joined = _join_paper(observed, people, zones) if method == "paper" else _join(people, zones)

    districts = release(_districts(people, zones, joined, residents), balance)
    gap = _gap_from_direct(districts, people, balance)
    doubts = doubts_about(
        districts, share_outside, is_grid=zones.is_grid, flags_differ=gap["flags_differing"] > 0
    )
    return Measured(
        people=people,
        districts=districts,
        centres=_centres(joined, zones),
        distance_bands=distance_bands(people.loc[people["commutes"], "km"].to_numpy()),
        summary={
            "people": _account(observed.people["status"], people),
            "city": _city(people.assign(weight=1.0), zones, balance),
            "clustering": {**joined.summary, **gap},
        },
        doubts=list(doubts),
    )


def _districts(
    people: pd.DataFrame, zones: Zones, joined: Joined, residents: Floats | None
) -> Table:
    sets = Sets.of_zones(len(zones), *(people[n].to_numpy() for n in _ZONES))
    figures = figures_of(people, sets, ZONE, weighted=residents is not None)
    figures |= figures_of(people.assign(weight=1.0), sets, ZONE, weighted=False)
    for name in ("home_users", "work_users"):
        figures[name] = figures[name].with_value(getattr(joined, name))
    keys, names = (zones.table[column].tolist() for column in ("district", "label"))
    labels = {
        "district": keys,
        "census_residents": residents,
        "name": None if keys == names else names,
    }
    return Table(
        ZONE, {name: label for name, label in labels.items() if label is not None}, figures
    )


def _city(people: pd.DataFrame, zones: Zones, limits: Limits) -> dict[str, Any]:
    home, work, commutes = (people[name].to_numpy() for name in _ZONES)
    sides = {"lives": home >= 0, "works": work >= 0, "stays": (home == work) & (home >= 0)}
    city = Sets.of(1, np.arange(len(people)), 0, commutes=commutes, **sides)
    figures = figures_of(people, city, CITY, weighted=False)
    mean, measured = figures["mean_commute_km"], people[people["km"].notna()]
    homes, jobs = (measured[[f"{side}_lon", f"{side}_lat"]] for side in ("home", "work"))
    km, grid_m = min_commute(homes, jobs, zones.projection) if len(homes) else (np.nan, None)
    figures["min_commute_km"] = mean.with_value(
        np.minimum(km, mean.value)
    )  # a grid may lengthen it
    figures["min_commute_grid_m"] = mean.with_value(grid_m)
    [row] = release(Table(CITY, {}, figures), limits).to_dict("records")
    return {name: None if pd.isna(value) else value for name, value in row.items()}


def _share_outside(people: pd.DataFrame, zones: Zones) -> float:
    """Give the share of people with neither anchor in a zone, and refuse nearly all."""
    share = float(((people["home_zone"] < 0) & (people["work_zone"] < 0)).mean())
    if share > 1 - LEAST_SHARE_INSIDE and not zones.is_grid:
        check_overlap(zones, people["home_lon"], people["home_lat"])
        raise nearly_all_outside()
    return share


def _join(people: pd.DataFrame, zones: Zones) -> Joined:
    homes, jobs = (people[[f"{side}_x", f"{side}_y"]].dropna() for side in ("home", "work"))
    return join_improved(homes.to_numpy(), jobs.to_numpy(), zones.locate, len(zones))


def _join_paper(observed: Observed, people: pd.DataFrame, zones: Zones) -> Joined:
    daily = observed.daily_anchors
    if daily is None:
        raise ValueError("method: paper needs the daily anchors")
    daily = daily[daily["user"].isin(people.index)]
    x, y = zones.projection.forward(daily["lon"], daily["lat"]).T
    return join_paper(daily.assign(x=x, y=y), zones.locate, len(zones))


def _gap_from_direct(
    districts: pd.DataFrame, people: pd.DataFrame, limits: Limits
) -> dict[str, Any]:
    """Say how far the join of clusters lies from counting people one by one."""
    home, work = (
        count_by_zone(people[f"{side}_zone"], len(districts)) for side in ("home", "work")
    )
    gap = (districts["ratio"] - districts["ratio_direct"]).abs().max()
    return {
        "largest_ratio_gap": None if np.isnan(gap) else float(gap),
        "flags_differing": int((districts["balance"] != flag(work, home, limits)).sum()),
    }


def _centres(joined: Joined, zones: Zones) -> pd.DataFrame:
    centres = joined.centres
    lon, lat = zones.projection.inverse(centres[["x", "y"]])
    names = pd.Index([*zones.table["district"], OUTSIDE], dtype="str")
    return centres[["kind", "people", "radius_m"]].assign(
        district=names[centres["zone"].to_numpy()], lon=lon, lat=lat
    )


def _account(status: pd.Series, people: pd.DataFrame) -> dict[str, Any]:
    """Account for everybody. An anchor that was never seen lies outside, like one beyond the zones.

    So on either side, the district table plus `outside` gives `counted`.
    """
    seen = status.value_counts()
    counts = {kind.value: int(seen.get(kind.value, 0)) for kind in Status}
    return {
        "seen": len(status),
        "counted": len(people),
        "excluded": {kind.value: counts[kind] for kind in EXCLUDED},
        "outside": {side: int((people[f"{side}_zone"] < 0).sum()) for side in ("home", "work")},
        "status": counts,
    }
