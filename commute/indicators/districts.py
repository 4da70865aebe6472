"""The columns of `district_ratios.csv`, and the same figures for the whole city."""

from typing import Any

import numpy as np
import pandas as pd

from commute.geo.projection import Projection
from commute.indicators import distance, flows
from commute.indicators.expansion import expanded_count, expansion_weights, sampling_rate
from commute.indicators.flows import Counts
from commute.indicators.minimum import excess_commuting, min_commute
from commute.indicators.ratio import balance, ratio, ratio_interval
from commute.support.arrays import Floats, Ints

Columns = dict[str, Any]
Limits = tuple[float, float]
_DISTANCES = (distance.mean_km, distance.median_km, distance.share_within_5km)


def district_columns(
    people: pd.DataFrame, home_users: Ints, work_users: Ints, limits: Limits
) -> Columns:
    """Give every indicator of each zone. The users come from the join of clusters to zones."""
    n_zones, commuters = len(home_users), people[people["commutes"]]
    direct, commuting = (Counts.of(*_zones(group), n_zones) for group in (people, commuters))
    low, high = ratio_interval(work_users, home_users, direct.crossing)
    commuter_low, commuter_high = ratio_interval(commuting.work, commuting.home, commuting.crossing)
    return {
        **_user_columns(home_users, work_users, limits),
        "ratio_direct": ratio(direct.work, direct.home),
        **_commuter_columns(commuting.home, commuting.work, limits),
        "ratio_low": low,
        "ratio_high": high,
        "commuter_ratio_low": commuter_low,
        "commuter_ratio_high": commuter_high,
        **_flow_columns(commuting),
        **{
            f"{side}_{indicator.__name__}": indicator(commuters["km"], zone, n_zones)
            for side, zone in zip(("resident", "job"), _zones(commuters), strict=True)
            for indicator in _DISTANCES
        },
    }


def census_columns(people: pd.DataFrame, residents: Floats, limits: Limits) -> Columns:
    """Give the counts again with each person weighted by the census, and their ratios."""
    home_users = flows.count_by_zone(people["home_zone"], len(residents))
    weights = expansion_weights(home_users, residents)

    def expand(group: pd.DataFrame) -> tuple[Floats, Floats]:
        home, work = _zones(group)
        return expanded_count(home, home, weights), expanded_count(work, home, weights)

    expanded = {
        **_user_columns(*expand(people), limits),
        **_commuter_columns(*expand(people[people["commutes"]]), limits),
    }
    return {
        "census_residents": residents.astype(np.int64),
        "sampling_rate": sampling_rate(home_users, residents),
        **{f"expanded_{name}": column for name, column in expanded.items()},
    }


def city_figures(people: pd.DataFrame, projection: Projection, limits: Limits) -> Columns:
    """Give the `city` section of the summary. A figure that does not exist is None.

    Distances are those of all commuters. The other figures come from the districts' totals.
    """
    commuters = people[people["commutes"]]
    everyone, commuting = _totals(people), _totals(commuters)
    city = np.zeros(len(commuters), np.int64)
    mean, median, near = (of(commuters["km"], city, 1) for of in _DISTANCES)
    figures = {
        "commuters": len(commuters),
        "mean_commute_km": mean,
        "median_commute_km": median,
        "share_within_5km": near,
        **_minimum_figures(commuters[commuters["km"].notna()], mean, projection),
        "ratio": ratio(everyone.work, everyone.home),
        "balance": balance(everyone.work, everyone.home, limits),
        **_commuter_columns(commuting.home, commuting.work, limits),
        **_flow_columns(commuting),
    }
    values = {name: np.asarray(figure).item() for name, figure in figures.items()}
    return {name: None if pd.isna(value) else value for name, value in values.items()}


def _zones(people: pd.DataFrame) -> tuple[Ints, Ints]:
    return people["home_zone"].to_numpy(), people["work_zone"].to_numpy()


def _totals(people: pd.DataFrame) -> Counts:
    home, work = _zones(people)
    return Counts((home >= 0).sum(), (work >= 0).sum(), ((home == work) & (home >= 0)).sum())


def _user_columns(home: Ints | Floats, work: Ints | Floats, limits: Limits) -> Columns:
    return {
        "home_users": home,
        "work_users": work,
        "ratio": ratio(work, home),
        "balance": balance(work, home, limits),
    }


def _commuter_columns(home: Ints | Floats, work: Ints | Floats, limits: Limits) -> Columns:
    return {
        "resident_commuters": home,
        "commuter_jobs": work,
        "commuter_ratio": ratio(work, home),
        "commuter_balance": balance(work, home, limits),
    }


def _flow_columns(commuters: Counts) -> Columns:
    return {
        "internal_commuters": commuters.both,
        "inflow": flows.inflow(commuters.work, commuters.both),
        "outflow": flows.outflow(commuters.home, commuters.both),
        "resident_self_containment": flows.self_containment(commuters.both, commuters.home),
        "job_self_containment": flows.self_containment(commuters.both, commuters.work),
    }


def _minimum_figures(commuters: pd.DataFrame, mean_km: Floats, projection: Projection) -> Columns:
    if commuters.empty:
        return dict.fromkeys(("min_commute_km", "excess_commuting", "min_commute_grid_m"))
    homes, jobs = (commuters[[f"{side}_lon", f"{side}_lat"]] for side in ("home", "work"))
    least = min_commute(homes, jobs, projection)
    min_km = np.minimum(least.km, mean_km)  # snapping to a grid may lengthen the best matching
    return {
        "min_commute_km": min_km,
        "excess_commuting": excess_commuting(mean_km, min_km),
        "min_commute_grid_m": least.grid_m,
    }
