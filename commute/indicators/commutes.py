"""What is known of each person's commute. `commute.columns` turns each value into indicators."""

from typing import Any

import numpy as np
import pandas as pd

from commute.config.model import Cost
from commute.errors import InputError
from commute.geo.geography import Geography
from commute.indicators.distance import NEAR_KM, straight_km, within
from commute.indicators.placing import SIDES, Located
from commute.indicators.rail import rail_values
from commute.people.table import ANCHOR_COLUMNS
from commute.support.arrays import Floats, by_parts

MOST_UNROUTED = 0.98


def describe_commutes(located: Located, geography: Geography, prices: Cost | None) -> pd.DataFrame:
    """Give the table of people with a column for each value that the inputs allow."""
    people = located.people
    km = by_parts(straight_km, *(people[name].to_numpy() for name in ANCHOR_COLUMNS))
    km = np.where(people["commutes"] & people.get("has_distance", True), km, np.nan)
    values: dict[str, Any] = {"km": km, "within_5km": within(km, NEAR_KM)}
    if geography.roads is not None:
        road_km = _road_km(located, geography, km)
        values |= {"road_km": road_km, "within_5km_road": within(road_km, NEAR_KM)}
        if callable(geography.roads):
            values["unrouted"] = np.where(np.isnan(km), np.nan, np.isnan(road_km))
    if prices:
        minutes = np.asarray(people.get("commute_min", np.nan))
        values["cost"] = cost(np.fmax(values.get("road_km", km), km), minutes, prices)
    if geography.stations is not None:
        values |= rail_values(people, geography.stations)
    if located.core:
        values["works_in_core"] = located.core.works
    return people.assign(**values)


def cost(km: Floats, minutes: Floats, prices: Cost) -> Floats:
    """Give km × the price of a kilometre + hours × the price of an hour, one way.

    >>> cost(np.array([10.0, 4]), np.array([30, np.nan]), Cost(per_km=0.5, per_hour=30)).tolist()
    [20.0, nan]
    """
    parts = ((km, prices.per_km), (minutes / 60, prices.per_hour))
    return np.zeros(len(km)) + sum(amount * price for amount, price in parts if price)


def _road_km(located: Located, geography: Geography, km: Floats) -> Floats:
    if not callable(geography.roads):
        return km * (geography.roads or 1)
    wanted, road_km = ~np.isnan(km), np.full(len(km), np.nan)
    ends = (located.people.loc[wanted, [f"{s}_x", f"{s}_y"]].to_numpy() for s in SIDES)
    road_km[wanted] = geography.roads(located.districts.zones.projection, *ends)
    if wanted.any() and np.isnan(road_km[wanted]).mean() > MOST_UNROUTED:
        raise InputError(
            "roads: next to no commute has a route on this network. Check that roads.path covers "
            "this city, and that roads.datum is right."
        )
    return road_km
