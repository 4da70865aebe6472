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
    Mask,
)
from commute.privacy.suppress import is_small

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
    city: Section, km: pd.Series, ledger: Ledger, hidden: Mask, min_count: int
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


def hidden_shares(people: pd.DataFrame, ledger: Ledger, hidden: Mask, mapped: int) -> Section:
    """Say how much the reader does not see. `mapped` counts the people on the map of homes."""
    at_home = hidden[ledger.of[HOME][people["home_zone"]]]
    at_work = hidden[ledger.of[WORK][people["work_zone"]]]
    pooled = hidden[ledger.person_entry][people["commutes"]]
    homes = people["home_x"].count()
    return {
        "hidden_share": _share((at_home | at_work).sum(), len(people)),
        "pooled_share": _share(pooled.sum(), len(pooled)),
        "unmapped_share": _share(homes - mapped, homes),
    }


def _share(part: int, whole: int) -> float:
    """Give a share in whole per cents, rounded up so that 0 means nobody."""
    return float(-(-100 * part // whole) / 100) if whole else 0.0
