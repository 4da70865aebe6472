"""The sections of the summary, without the figures of too few people."""

from typing import Any

import numpy as np
import pandas as pd

from commute.indicators.distance import NEAR_KM
from commute.indicators.ratio import TOO_FEW
from commute.privacy.ledger import (
    HOME,
    INFLOW,
    INTERNAL,
    JOBS,
    OUTFLOW,
    RESIDENTS,
    WORK,
    Ledger,
    is_small,
)
from commute.support.arrays import Bools

Section = dict[str, Any]


def without_small_days(sections: Section, min_count: int) -> Section:
    """Hide the people of a day when they are few: it could tell when one person was there."""
    if "quality" not in sections:
        return sections
    days = [
        day | {"people": None} if 0 < day["people"] < min_count else day
        for day in sections["quality"]["days"]
    ]
    return sections | {"quality": sections["quality"] | {"days": days}}


def city_section(
    city: Section, km: pd.Series, ledger: Ledger, hidden: Bools, min_count: int
) -> Section:
    """Empty the city's counts, means and shares of too few people."""
    users = [ledger.values[ledger.of[name][:-1]].sum() for name in (HOME, WORK)]
    flows = [INTERNAL, INFLOW, OUTFLOW]
    containment = {"resident_self_containment": RESIDENTS, "job_self_containment": JOBS}
    distances = [name for name in city if name.endswith(("km", "_m", "_commuting"))]
    near = np.array([(km <= NEAR_KM).sum(), (km > NEAR_KM).sum()])
    safe = dict(city)
    # The ledger leaves these totals out, so they must not be known while a part is hidden.
    if any(hidden[ledger.of[name]].any() for name in flows):
        safe |= dict.fromkeys(flows)
        safe |= {name: _coarse(city[name], city[of], min_count) for name, of in containment.items()}
    for counts, names in (
        ([city["commuters"]], ["commuters"]),
        (users, ["ratio", "balance"]),
        ([city[RESIDENTS], city[JOBS]], [RESIDENTS, JOBS, "commuter_ratio", "commuter_balance"]),
        ([city[name] for name in flows], [*flows, *containment]),
        ([near.sum()], distances),
        (near, ["share_within_5km"]),
    ):
        if is_small(np.array(counts), min_count).any():
            safe |= {name: TOO_FEW if name.endswith("balance") else None for name in names}
    return safe


def _coarse(share: float, whole: int, min_count: int) -> float | None:
    """Keep only the digits that stand for `min_count` people or more."""
    decimals = len(str(whole // min_count)) - 1
    return round(share, decimals) if decimals else None


def clustering_section(clustering: Section, districts: pd.DataFrame) -> Section:
    """Measure the gap from the direct count on the shown ratios alone."""
    gap = (districts["ratio"] - districts["ratio_direct"]).abs().max()
    return clustering | {"largest_ratio_gap": None if pd.isna(gap) else float(gap)}


def hidden_shares(
    ledger: Ledger, hidden: Bools, people: pd.DataFrame, grid: pd.DataFrame
) -> Section:
    """Say how much the reader does not see. Each share follows from what is published."""
    unseen = np.where(hidden, ledger.values, 0)
    in_hidden_counts = max(unseen[ledger.of[side]].sum() for side in (HOME, WORK))
    pooled = hidden[ledger.person_entry[people["commutes"].to_numpy()]]
    homes = people["home_x"].count()
    unmapped = homes - grid.loc[grid["layer"] == "home", "people"].sum()
    return {
        "hidden_share": float(in_hidden_counts / len(people)),
        "pooled_share": float(pooled.sum() / max(len(pooled), 1)),
        "unmapped_share": float(np.ceil(100 * unmapped / max(homes, 1)) / 100),
    }
