"""What in the published figures should make a reader doubt them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from commute.errors import Doubt, Gravity
from commute.indicators.derived import Limits
from commute.indicators.ratio import TOO_FEW
from commute.people.table import COMMUTING

MUCH_OUTSIDE = 0.1  # of the commuters have neither anchor in a zone
MUCH_UNROUTED = 0.02
FEW_PEOPLE = 500  # give the city's mean commute to no better than a tenth or so
MOSTLY = 2 / 3  # of the zones
_FEWEST_ZONES = 3


def doubts_about(
    districts: pd.DataFrame, summary: dict[str, Any], limits: Limits, *, is_grid: bool
) -> Iterator[Doubt]:
    """Give the doubts. They rest on published figures alone, and so give nothing away."""
    city, people = summary["city"], summary["people"]
    yield from _too_thin(districts, people["counted"] or 0, limits)
    commuters = sum(people["status"][status] or 0 for status in COMMUTING)
    if commuters - (city["commuters"] or 0) >= max(
        MUCH_OUTSIDE * commuters, summary["privacy"]["min_count"]
    ):
        yield Doubt("sparse_squares" if is_grid else "beyond_districts", Gravity.NOTE)
    if summary["clustering"]["flags_differing"] and summary["method"] == "paper":
        yield Doubt("flags_differ", Gravity.GRAVE)
    if (city.get("unrouted_share") or 0) >= MUCH_UNROUTED:
        yield Doubt("unrouted", values={"share": city["unrouted_share"]})
    if city.get("mean_commute_cost", 0) is None and city["mean_commute_km"] is not None:
        yield Doubt("cost_needs_times", Gravity.NOTE)


def _too_thin(districts: pd.DataFrame, counted: float, limits: Limits) -> Iterator[Doubt]:
    """Notice a study whose zones hold too few people to be shown or to be sure of."""
    prefix = "expanded_" if "expanded_ratio" in districts else ""
    peopled = districts[~districts[["home_users", "work_users"]].fillna(1).eq(0).all(axis=1)]
    hidden = (peopled[f"{prefix}balance"] == TOO_FEW).to_numpy()
    low, high = (peopled[f"{prefix}ratio_{end}"].to_numpy()[:, None] for end in ("low", "high"))
    unsure = ((low < limits) & (high > limits)).any(axis=1)
    few_people = counted < FEW_PEOPLE
    if (hidden | unsure).any() and (
        few_people or (len(peopled) >= _FEWEST_ZONES and np.mean(hidden | unsure) >= MOSTLY)
    ):
        shares = {"hidden": float(hidden.mean()), "share": float(np.mean(hidden | unsure))}
        yield Doubt("few_people" if few_people else "small_zones", Gravity.GRAVE, shares)
